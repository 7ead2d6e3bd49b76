from playground.ui import class_controls, host, shown
from playground.ui.form import switch
from playground.ui.workspace import workspace

VIEWS = {
    "Join": class_controls.joining,
    "Learners": class_controls.learners,
    "Challenge": class_controls.challenge,
    "Results": class_controls.downloads,
}

room = host.room()
assert room  # app.py lists this page only in a class
with shown.heading("Class"):
    is_teacher = not workspace().is_learner
    view = VIEWS[switch("View", "class-view", list(VIEWS))] if is_teacher else None
(view or class_controls.for_learners)(room)
