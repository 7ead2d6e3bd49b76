"""The buttons that start and steer a run."""

from collections.abc import Callable

import streamlit as st

from playground.data.catalog import data_set
from playground.experiment import Data, Experiment
from playground.runs.run import Run, Status
from playground.ui.server.live_feed import situation_of
from playground.ui.state import draft
from playground.ui.state.user_state import lab, workspace
from playground.ui.widgets.controls import act, choice, listed

PACES = {0: "Full speed", 10: "Slow: 10 s", 30: "Slower: 30 s", 120: "Slowest: 2 min"}


def run_options(experiment: Experiment) -> tuple[str | None, float]:
    """The device and the slow motion that the user has chosen."""
    choices = workspace().choices
    device = choices.get("device", "Fastest")
    return None if device == "Fastest" else device, choices.get(*_pace_choice(experiment.data))


def start(paused: bool = False) -> None:
    """Begin a new run of the draft. The run before it, if still going, is paused."""
    space = workspace()
    before = space.run
    space.run = lab().start(draft.current(), *run_options(draft.current()), paused)
    if before and before.status is Status.TRAINING:
        lab().command(before, Run.pause)


def buttons(can_train: bool) -> None:
    run = workspace().run
    st.session_state.situation = situation_of(run)
    if can_train:
        lab().expect(draft.current())
    is_going = bool(run and not run.is_over)
    st.button(
        "Train",
        type="secondary" if is_going else "primary",
        on_click=act,
        args=(start,),
        disabled=not can_train,
        width=90,
    )
    if run and is_going:
        if run.status is Status.TRAINING and run.target == run.phase.end:
            st.button("Pause", on_click=act, args=(lab().command, run, Run.pause), width=80)
        else:
            st.button(
                "Resume",
                type="primary",
                on_click=act,
                args=(lab().set_going, run, Run.resume),
                width=80,
            )
    can_step = is_going or can_train
    st.button(
        "Step",
        on_click=act,
        args=(
            _step,
            Run.step_batch,
        ),
        disabled=not can_step,
        help="Learn from one batch, then pause.",
    )
    st.button(
        "Step an epoch",
        on_click=act,
        args=(
            _step,
            Run.step_epoch,
        ),
        disabled=not can_step,
        help="Go to the end of the epoch, then pause.",
    )
    if run and is_going:
        st.button(
            "Stop",
            on_click=act,
            args=(lab().command, run, Run.stop),
            help="End the run, and score it on the test split.",
        )
    elif run and run.state:
        st.button(
            "Train further",
            on_click=act,
            args=(_further, run),
            help="Go on from these weights, with the epochs and learning rate that are set now.",
        )
    _pace(run if is_going else None)


def _step(command: Callable[[Run], None]) -> None:
    space = workspace()
    if space.run is None or space.run.is_over:
        start(paused=True)
    assert space.run
    if space.run.target == space.run.phase.end:
        lab().command(space.run, Run.pause)
    lab().set_going(space.run, command)


def _further(run: Run) -> None:
    training = draft.current().training
    if run is lab().reader:  # it stays as it was shipped
        run = workspace().run = lab().adopt(run.latest(), "reader, trained further")
    lab().set_going(run, lambda run: run.train_further(training.epochs, training.learning_rate))


def _pace_choice(data: Data) -> tuple[str, int]:
    # At full speed, a run on points is over before the eye has found it.
    return ("pace of points", 10) if data_set(data).kind == "points" else ("pace", 0)


def _pace(run: Run | None) -> None:
    key, default = _pace_choice((run.experiment if run else draft.current()).data)
    seconds = choice(
        st.selectbox,
        "Slow motion",
        key,
        default,
        label_visibility="collapsed",
        width=140,
        **listed(PACES),
    )
    if run:
        run.pace.least_seconds = seconds
