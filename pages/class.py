import streamlit as st

from playground.ui.server import resources
from playground.ui.state.user_state import workspace
from playground.ui.views.classroom import controls
from playground.ui.widgets import run_picker
from playground.ui.widgets.controls import AS_A_SWITCH

VIEWS = {
    "Join": controls.joining,
    "Learners": controls.learners,
    "Challenge": controls.challenge,
    "Results": controls.downloads,
}

room = resources.room()
assert room  # app.py lists this page only in a class
with run_picker.heading("Class"):
    view = None
    if not workspace().is_learner:
        # Each window keeps its own view, so that the projector's can stay on Join.
        view = st.segmented_control(
            "View", VIEWS, default="Join", key="class-view", persist_state="session", **AS_A_SWITCH
        )
(VIEWS[view] if view else controls.for_learners)(room)
