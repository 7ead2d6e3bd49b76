import streamlit as st

from playground.ui import class_controls, host, shown
from playground.ui.form import AS_A_SWITCH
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
    view = None
    if not workspace().is_learner:
        # Each window keeps its own view, so that the projector's can stay on Join.
        view = st.segmented_control(
            "View", VIEWS, default="Join", key="class-view", persist_state="session", **AS_A_SWITCH
        )
(VIEWS[view] if view else class_controls.for_learners)(room)
