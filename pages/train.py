import streamlit as st

from playground.data.catalog import data_set
from playground.ui.state import draft
from playground.ui.state.user_state import workspace
from playground.ui.views.train import buttons, editor, progress, sidebar
from playground.ui.widgets import run_picker
from playground.ui.widgets.dataset_download import offer_download

with st.sidebar:
    sidebar.sidebar()

experiment, problem = draft.current(), draft.problem()
source = data_set(experiment.data)
with run_picker.heading(None, fallback=False):
    buttons.buttons(can_train=source.is_here and not problem)
run = workspace().run
with st.container():
    editor.editor(problem)
    offer_download(source)
    if run and run.is_over and run.experiment != experiment and not problem:
        st.caption("The curves are from a run with other settings. Press Train to try these.")
progress.watch(run, experiment)
