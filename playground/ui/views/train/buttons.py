"""The buttons that start and steer a run."""

from functools import partial
from typing import Any

import streamlit as st

from playground.locale import Message, _
from playground.runs.driver import Driver
from playground.runs.run import Run
from playground.ui.state import training
from playground.ui.state.user_state import UserState
from playground.ui.widgets.binding import Binding
from playground.ui.widgets.controls import button, select
from playground.ui.widgets.settings import setting

SLOW_MOTIONS = {
    0: Message("Full speed"),
    10: Message("Slow: 10 s"),
    30: Message("Slower: 30 s"),
    120: Message("Slowest: 2 min"),
}


def show(state: UserState, run: Run | None, can_train: bool) -> None:
    going = run if run and not run.is_over else None
    look: dict[str, Any] = {
        "type": "secondary" if going else "primary",
        "disabled": not can_train,
        "width": 90,
    }
    button(_("Train"), training.train, state, **look)
    if going and training.is_running(going):
        button(_("Pause"), training.pause, state, going.id, width=80)
    elif going:
        button(_("Resume"), training.resume, state, going.id, type="primary", width=80)

    for label, command, help in (
        (_("Step"), Driver.step_batch, _("Learn from one batch, then pause.")),
        (_("Step an epoch"), Driver.step_epoch, _("Go to the end of the epoch, then pause.")),
    ):
        is_off = not (going or can_train)
        button(label, training.step, state, command, repeatable=True, disabled=is_off, help=help)

    if going:
        help = _("End the run, and score it on the test split.")
        button(_("Stop"), training.stop, state, going.id, help=help)
    elif run and run.state:
        with st.popover(_("Train further"), disabled=not can_train):
            _further(state, run)

    seconds = training.slow_motion(state, state.draft)
    binding = Binding("slow motion", seconds, partial(training.set_slow_motion, state))
    select(_("Slow motion"), binding, SLOW_MOTIONS, label_visibility="collapsed", width=140)


def _further(state: UserState, run: Run) -> None:
    def change(name: str, value: float) -> None:
        state.options.run.further = {**state.options.run.further, name: value}

    st.caption(_("A new run goes on from these weights. This one keeps its result."))
    settings = training.settings_for_further(state, run)
    for name in "epochs", "learning_rate":
        setting(settings, name, f"further {run.id}", change)
    button(_("Start"), training.train_further, state, run.id, type="primary")
