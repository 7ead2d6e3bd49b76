"""Actions that set weights by hand. A finished run is never changed: a copy of it is."""

import math
from functools import lru_cache

from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.locale import Message
from playground.model.history import History
from playground.model.train_state import TrainState
from playground.runs import sweeps
from playground.runs.driver import Driver
from playground.runs.run import Run, name_for
from playground.runs.worker_pool import WorkerPool
from playground.ui.state import draft, training
from playground.ui.state.user_state import UserState
from playground.workers import rpc

LARGEST = 1000


@lru_cache(maxsize=8)
def initial_state(workers: WorkerPool, experiment: Experiment) -> TrainState:
    """The very one that Train would begin with."""
    return workers.call(rpc.initial_state, experiment)


def set_weight(state: UserState, path: str, index: int, value: float) -> None:
    if not (math.isfinite(value) and abs(value) <= LARGEST):
        raise PlaygroundError("Give a number from -{most} to {most}.", most=LARGEST)
    run = state.run_of_draft
    if run is None or run.is_over:
        if run and run.state:
            run = run.continued(run.experiment.training.epochs, run.phase.learning_rate)
        else:
            run = _unbegun(state, state.draft)
        run.target = run.step
        training.start(state, run)
    state.account.runs.command(run.id, lambda driver: driver.set_weight(path, index, value))


def start_line_at(state: UserState, experiment: Experiment, weight: float, bias: float) -> None:
    training.start(state, _line_at(state, experiment, weight, bias))


def race_optimizers(state: UserState) -> None:
    """All from where the line on the page began."""
    run, experiment = state.run_of_draft, state.draft
    if run and len(run.history.path):
        start = run.history.path[0].tolist()
    else:
        weights = ((run and run.state) or initial_state(state.account.workers, experiment)).weights
        start = [weights[f"output/{name}"].item() for name in ("kernel", "bias")]
    entrants = sweeps.entrants(experiment, "optimizer", sweeps.first_values("optimizer"), 1)
    names = {"setting": sweeps.title_of("optimizer"), "name": name_for(experiment)}
    runs, title = state.account.runs, Message("{setting} · {name}", **names)
    race = runs.start_race(title, entrants, lambda each: _line_at(state, each, *start))
    draft.choose_run(state, runs.races()[race][0].id)


def _unbegun(state: UserState, experiment: Experiment) -> Run:
    run = training.new_run(state, experiment)
    run.state = initial_state(state.account.workers, run.experiment)
    run.history = History(clock=((0, 0.0),))
    return run


def _line_at(state: UserState, experiment: Experiment, weight: float, bias: float) -> Run:
    run = _unbegun(state, experiment)
    for path, value in ("output/kernel", weight), ("output/bias", bias):
        if run.latest().weights[path].item() != value:
            Driver(run).set_weight(path, 0, value)
    return run
