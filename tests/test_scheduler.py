"""Fairness and limits, with a trainer that only takes the time that the steps would."""

import time
from collections import Counter
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from playground import limits
from playground.model.history import History
from playground.model.train_state import SliceResult, TrainState
from playground.runs.active_runs import ActiveRuns
from playground.runs.run import Run, Status
from playground.runs.scheduler import Scheduler
from playground.runs.store import Store
from playground.workers import rpc
from tests.support import InProcess, small, wait_until


class Sleeper(InProcess):
    """A step takes a tenth of a millisecond for each sample."""

    def __init__(self):
        self.seconds = Counter()  # by the experiment's name

    def submit(self, task, /, *arguments):
        answers = {
            rpc.devices: lambda: ["CPU"],
            rpc.gpu_problem: lambda: None,
            rpc.compute_features: lambda *_: 1,
            rpc.load_data: lambda *_: None,
            rpc.initial_state: lambda _: TrainState({"kernel": np.zeros(1)}),
            rpc.advance: self._advance,
        }
        return super().submit(answers[task], *arguments)

    def _advance(self, experiment, state, phase, steps, device):
        seconds = steps * experiment.training.batch_size / 10_000
        time.sleep(seconds)
        self.seconds[experiment.name] += seconds
        history = History(np.zeros((steps, 3), np.float32))
        return SliceResult(replace(state, step=state.step + steps), history, np.zeros(1), False, {})


@pytest.fixture
def start(tmp_path):
    trainer = Sleeper()
    with closing(Scheduler(lambda: [trainer], slice_seconds=0.02)) as scheduler:

        def start(name, runs=1, batch_size=10):
            active = ActiveRuns(Store(tmp_path / name))
            scheduler.serve(active)
            experiment = small(epochs=5000, batch_size=batch_size).changed(name=name)
            for _ in range(runs):
                active.add(Run(experiment, name))
            return active

        start.seconds = trainer.seconds
        yield start


def test_a_race_and_a_huge_network_get_no_more_time_than_one_small_run(start):
    start("small"), start("huge", batch_size=1000)
    racers = start("race", runs=6).drivers
    wait_until(lambda: start.seconds.total() > 3)
    shares = [start.seconds[name] / start.seconds.total() for name in ("small", "huge", "race")]
    assert shares == pytest.approx([1 / 3] * 3, abs=0.09)
    assert min(each.run.step for each in racers) > 0.4 * max(each.run.step for each in racers)


def test_a_latecomer_does_not_get_back_the_time_that_they_were_away(start):
    start("early")
    before = wait_until(lambda: start.seconds["early"] > 1 and start.seconds["early"])
    start("late")
    wait_until(lambda: start.seconds["late"] > 0.6)
    assert start.seconds["early"] - before > 0.3


def test_a_run_that_nobody_watches_pauses_and_a_watched_one_goes_on(start, monkeypatch):
    monkeypatch.setattr(limits, "ALONE", replace(limits.ALONE, unwatched_seconds=0.7))
    active = start("two", runs=2)
    watched, forgotten = active.drivers

    def watch():
        watched.watched_at = time.monotonic()
        return forgotten not in active.drivers

    wait_until(watch)
    assert (watched.run.status, forgotten.run.status) == (Status.TRAINING, Status.PAUSED)
    assert "nobody was watching" in str(forgotten.run.note)
