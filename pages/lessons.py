import streamlit as st

from playground.ui import lesson, shown
from playground.ui.components import plain
from playground.ui.workspace import workspace

with shown.heading("Lessons"):
    chosen, faults = lesson.choose()
for fault in [] if workspace().is_learner else faults:
    st.warning(plain(str(fault)))

runs = lesson.runs_of(chosen)
left, right = st.columns([1, 1.2], gap="large")
with left:
    lesson.ask_and_run(chosen, runs)
with right:
    lesson.watch(chosen, runs)
with left:
    lesson.outcome(chosen, runs)
