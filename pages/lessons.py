import streamlit as st

from playground.ui.state.user_state import workspace
from playground.ui.views import lessons
from playground.ui.widgets import run_picker
from playground.ui.widgets.components import plain

with run_picker.heading("Lessons"):
    chosen, faults = lessons.choose()
for fault in [] if workspace().is_learner else faults:
    st.warning(plain(str(fault)))

runs = lessons.runs_of(chosen)
left, right = st.columns([1, 1.2], gap="large")
with left:
    lessons.ask_and_run(chosen, runs)
with right:
    lessons.watch(chosen, runs)
with left:
    lessons.outcome(chosen, runs)
