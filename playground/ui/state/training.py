"""Actions that start and steer runs."""

from collections.abc import Callable, Sequence

from playground.data.catalog import data_set
from playground.experiment import Experiment, Training
from playground.locale import Message, Text
from playground.runs.driver import Driver
from playground.runs.run import Run, Status
from playground.ui.state import draft
from playground.ui.state.options import Page
from playground.ui.state.user_state import UserState


def train(state: UserState) -> Message | None:
    if (run := state.run_of_draft) and is_running(run):
        return Message("It is training already.")
    start(state, new_run(state, state.draft))
    return None


def step(state: UserState, command: Callable[[Driver], None]) -> None:
    """With no unfinished run on the page, it begins one."""
    run = state.run_of_draft
    if run is None or run.is_over:
        run = _paused(state, state.draft)
    state.account.runs.set_going(run.id, command)


def begin_paused(state: UserState, id: str) -> None:
    """That run's experiment once more."""
    if state.run_or_reader.id == id:  # or else this is a second click
        _paused(state, state.account.runs.open(id).experiment)


def pause(state: UserState, *ids: str) -> None:
    for id in ids:
        state.account.runs.command(id, Driver.pause)


def resume(state: UserState, *ids: str) -> None:
    for id in ids:
        run = state.account.runs.open(id)
        run.slow_motion = slow_motion(state, run.experiment)
        state.account.runs.set_going(id, Driver.resume)


def stop(state: UserState, *ids: str) -> None:
    for id in ids:
        state.account.runs.command(id, Driver.stop)


def train_further(state: UserState, id: str) -> None:
    """As a new run, so that the finished one keeps its result."""
    if state.selection.value.run != id:  # a second click, on what the first has replaced
        return
    original = state.account.runs.open(id)
    settings = settings_for_further(state, original)
    run = original.continued(settings.epochs, settings.learning_rate)
    run.slow_motion = slow_motion(state, run.experiment)
    start(state, run)


def settings_for_further(state: UserState, run: Run) -> Training:
    own = run.experiment.training.changed(learning_rate=run.phase.learning_rate)
    return own.changed(**state.options.run.further)


def start_race(
    state: UserState, title: Text, entrants: Sequence[tuple[Text, Experiment]], prefix: str = ""
) -> str:
    runs = state.account.runs
    return runs.start_race(title, entrants, lambda each: new_run(state, each), prefix)


def open_run(state: UserState, id: str, page: Page = Page.TRAIN) -> Page:
    draft.choose_run(state, id)
    return page


def slow_motion(state: UserState, experiment: Experiment) -> int:
    return getattr(state.options.train, _slow_motion_option(experiment))


def set_slow_motion(state: UserState, seconds: int) -> None:
    setattr(state.options.train, _slow_motion_option(state.draft), seconds)
    if run := state.run_of_draft:
        run.slow_motion = seconds


def is_running(run: Run) -> bool:
    """And not just taking a step or two."""
    return run.status is Status.TRAINING and run.target == run.phase.end


def running_alone(state: UserState) -> list[Run]:
    """Those that are in no race. A new run pauses them."""
    runs = (each.run for each in state.account.runs.active.training)
    return [run for run in runs if is_running(run) and not run.race]


def _slow_motion_option(experiment: Experiment) -> str:
    return "slow_motion_of_points" if data_set(experiment.data).can_be_plotted else "slow_motion"


def _paused(state: UserState, experiment: Experiment) -> Run:
    run = new_run(state, experiment)
    run.target = 0
    start(state, run)
    return run


def new_run(state: UserState, experiment: Experiment) -> Run:
    device = state.options.train.device or None
    run = Run.to_train(state.account.datasets.resolved(experiment), device)
    run.slow_motion = slow_motion(state, run.experiment)
    return run


def start(state: UserState, run: Run) -> None:
    before = running_alone(state)
    state.account.runs.start(run)
    draft.choose_run(state, run.id)
    pause(state, *(each.id for each in before))
