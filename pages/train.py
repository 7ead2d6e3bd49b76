import streamlit as st

from playground.data.catalog import data_set
from playground.ui import controls, draft, editor, settings, shown, watching
from playground.ui.downloading import offer_download
from playground.ui.workspace import workspace

with st.sidebar:
    settings.sidebar()

experiment, problem = draft.current(), draft.problem()
source = data_set(experiment.data)
with shown.heading(None, fallback=False):
    controls.buttons(can_train=source.is_here and not problem)
run = workspace().run
with st.container():
    editor.editor(problem)
    offer_download(source)
    if run and run.is_over and run.experiment != experiment and not problem:
        st.caption("The curves are from a run with other settings. Press Train to try these.")
watching.watch(run, experiment)
