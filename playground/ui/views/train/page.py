"""The page shows one experiment, the draft, and the current run only if that is a run of it."""

import streamlit as st

from playground.data.catalog import data_set
from playground.data.recipe_choice import SMALL_PHOTOS
from playground.data.sizing import architecture_of
from playground.figures.neurons import can_show
from playground.limits import in_classroom
from playground.locale import _
from playground.ui.state import draft, training
from playground.ui.state.options import Control
from playground.ui.state.session import Session
from playground.ui.state.user_state import UserState
from playground.ui.views.train import buttons, editor, progress, sidebar
from playground.ui.widgets.components import plain
from playground.ui.widgets.controls import button
from playground.ui.widgets.downloading import is_ready, require_backbone, require_data
from playground.ui.widgets.run_picker import heading


def show(session: Session) -> None:
    state = session.state
    experiment, run, problem = state.draft, state.run_of_draft, draft.problem(state)
    source = data_set(experiment.data)
    on_plane = (
        source.can_be_plotted
        and source.is_here
        and not problem
        and can_show(architecture_of(experiment))
    )
    is_locked = Control.LAYERS in session.hidden
    with st.sidebar:
        sidebar.show(session)
    with heading(state, "", run):
        buttons.show(state, run, can_train=not problem and is_ready(experiment))
    with st.container():
        editor.show(state, problem, is_locked, has_cards=not on_plane)
        if require_data(state, source) and not problem:
            if require_backbone(state, experiment):
                _compile_ahead(state)
            elif source.has_large_photos:
                label = _("Use a small network with augmentation instead")
                button(label, draft.use_recipe, state, SMALL_PHOTOS)
        if run is None:
            _other_run(state)
        elif run.is_over and is_ready(experiment):
            state.account.workers.expect_questions(experiment)
    progress.show(state, run, on_plane, is_locked)


def _compile_ahead(state: UserState) -> None:
    """Only what is quick: a run of something else would have to wait. In a class, with everyone
    editing at once, it would just keep the trainers busy."""
    is_small = architecture_of(state.draft).parameters < 1_000_000
    if is_small and not state.draft.augmentation.styles and not in_classroom():
        state.account.workers.scheduler.expect(state.draft)


def _other_run(state: UserState) -> None:
    for other in training.running_alone(state):
        with st.container(horizontal=True, vertical_alignment="center"):
            text = _("{run} has other settings, and is still training.", run=plain(other.title))
            st.caption(text, width="content")
            button(_("Show it"), draft.choose_run, state, other.id, type="tertiary")
