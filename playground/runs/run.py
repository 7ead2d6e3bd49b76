"""One run of an experiment: where it has got to, and what the user has asked of it."""

import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from enum import StrEnum

import numpy as np

from playground.data import sizing
from playground.data.splits import splits_of
from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.model.history import History
from playground.model.model import Model, Weights
from playground.model.train_state import DivergedError, Phase, TrainState
from playground.runs import snapshots
from playground.runs.pacing import Pacer
from playground.workers import rpc


class Status(StrEnum):
    TRAINING = "Training"
    PAUSED = "Paused"
    FINISHED = "Finished"
    STOPPED = "Stopped"
    DIVERGED = "Diverged"
    FAILED = "Failed"


class Run:
    """Pages give the commands, which only note a wish. The scheduler's thread does the work."""

    def __init__(self, experiment: Experiment, name: str, device: str | None = None) -> None:
        training = experiment.training
        self.id = secrets.token_hex(4)
        self.experiment, self.name = experiment, name
        self.device = device  # None until the first turn picks the fastest
        self.steps_per_epoch = sizing.steps_per_epoch(experiment)
        end = self.steps_per_epoch * training.epochs
        self.phase = Phase(0, end, training.learning_rate, training.schedule)
        self.pace = Pacer()
        self.target = end  # the step to go on to

        self.state: TrainState | None = None
        self.history = History()
        self.rate_changes: dict[int, float] = {}  # by the step from which each applied
        self.snapshots: dict[int, Weights] = {}  # by step
        self.race: dict[str, str] | None = None  # the id and title of its race, and its label there
        self.created = time.time()
        self.save_problem = ""
        self.preview: np.ndarray | None = None
        self.test_probabilities: np.ndarray | None = None
        self.note = ""
        self.lock = threading.Lock()
        self.has_turn = False  # a trainer is working on it just now
        self.watched_at = time.monotonic()
        self._has_begun = False
        self.ending: Status | None = None  # decided, but the test split is still to be scored
        self.outcome: Status | None = None

    @classmethod
    def to_train(cls, experiment: Experiment, name: str, device: str | None) -> "Run":
        sizing.check(experiment)
        return cls(experiment, name, device)

    @classmethod
    def ready_made(cls, model: Model, name: str) -> "Run":
        """A run with no history, for a model that was trained elsewhere."""
        model.architecture.check(model.experiment.training.batch_size)
        run = cls(model.experiment, name)
        run.state, run.outcome = TrainState(model.weights), Status.FINISHED
        return run

    @property
    def step(self) -> int:
        return self.state.step if self.state else 0

    @property
    def seconds(self) -> float:
        """Spent on it, from building the model on; pauses and other runs' turns do not count."""
        return self.history.clock[-1][1] if self.history.clock else 0.0

    @property
    def status(self) -> Status:
        if self.outcome:
            return self.outcome
        has_work = self.target > self.step or self.ending or not self.state
        return Status.TRAINING if has_work else Status.PAUSED

    @property
    def is_over(self) -> bool:
        return self.outcome is not None

    @property
    def is_at_rest(self) -> bool:
        """Nothing will change it until the user does."""
        return self.status is not Status.TRAINING and not self.has_turn

    @property
    def began_here(self) -> bool:
        """From random weights, and not from a model that was trained elsewhere."""
        return next(iter(self.history.clock), (1,))[0] == 0

    @property
    def model(self) -> Model | None:
        return Model(self.experiment, self.state.weights) if self.state else None

    @property
    def as_trained(self) -> Experiment:
        """The experiment, with the epochs that training further has added."""
        return self.experiment.with_settings(
            "training", epochs=self.phase.end // self.steps_per_epoch
        )

    @property
    def departures(self) -> str:
        """What happened to this run that its settings do not tell."""
        facts = [
            f"rate set to {rate:g} at step {step:,}" for step, rate in self.rate_changes.items()
        ]
        if self.phase.start:
            facts.append(f"trained further from step {self.phase.start:,}")
        if self.state and not self.began_here:
            facts.append("began from weights that were trained elsewhere")
        return ", ".join(facts)

    @property
    def validation_accuracy(self) -> float | None:
        """Of the weights that it has now."""
        best = self.state and self.state.best
        if best and self.ending is Status.FINISHED:
            return self.history.epochs[best.epoch - 1].accuracy
        epochs = self.history.epochs
        is_whole = self.ending and epochs and epochs[-1].step == self.step
        scores = epochs if is_whole else self.history.checks
        return scores[-1].accuracy if scores else None

    def latest(self) -> Model:
        if model := self.model:
            return model
        raise PlaygroundError("This run has no weights yet. Let it take a step first.")

    def model_at(self, step: int) -> Model:
        """The snapshot nearest to that step; for a negative step, the latest weights."""
        snapshots = self.snapshots
        if step < 0 or not snapshots:
            return self.latest()
        return Model(self.experiment, snapshots[min(snapshots, key=lambda kept: abs(kept - step))])

    @property
    def samples_seen(self) -> int:
        epochs, steps = divmod(self.step, self.steps_per_epoch)
        per_epoch = sizing.samples_per_epoch(self.experiment)
        return epochs * per_epoch + steps * self.experiment.training.batch_size

    @property
    def test_accuracy(self) -> float | None:
        if (probabilities := self.test_probabilities) is None:
            return None
        return splits_of(self.experiment).test.accuracy_of(probabilities)

    def pause(self) -> None:
        self.target = self.step

    def resume(self) -> None:
        self.target = self.phase.end

    def step_batch(self) -> None:
        self.target = min(max(self.target, self.step) + 1, self.phase.end)

    def step_epoch(self) -> None:
        epochs_done = max(self.target, self.step) // self.steps_per_epoch
        self.target = min((epochs_done + 1) * self.steps_per_epoch, self.phase.end)

    def stop(self) -> None:
        self.ending = self.ending or Status.STOPPED

    def set_learning_rate(self, rate: float) -> None:
        self.phase = replace(self.phase, learning_rate=rate)

    def train_further(self, epochs: int, learning_rate: float) -> None:
        """Go on from the last weights. The schedule starts again, over the added epochs."""
        total = -(-self.step // self.steps_per_epoch) + epochs
        sizing.check(self.experiment.with_settings("training", epochs=total))
        self.phase = Phase(
            self.step, total * self.steps_per_epoch, learning_rate, self.phase.schedule
        )
        self.state = self.state and replace(self.state, best=None)
        self.test_probabilities, self.note = None, ""
        self.target, self.ending, self.outcome = self.phase.end, None, None

    def take_turn(
        self, worker: Executor, on_scored: Callable[["Run"], object] | None = None
    ) -> None:
        """Do the next short piece of work."""
        if self.ending:
            self._score(worker)
            if on_scored:
                on_scored(self)
            self.outcome = self.ending
        elif self.state is None or not self._has_begun:
            self._begin(worker)
        else:
            self._advance(worker, self.state)

    def fail(self, reason: str) -> None:
        self.note, self.outcome = reason, Status.FAILED

    def _begin(self, worker: Executor) -> None:
        devices = worker.submit(rpc.devices).result()
        if self.device is None or (self.step and self.device not in devices):
            self.device = devices[0]
        if self.device not in devices:
            raise PlaygroundError(
                "No GPU was found. Train on the CPU, or install the extra named gpu."
            )
        worker.submit(rpc.load_data, self.experiment, self.device).result()
        if self.state is None:
            started = time.perf_counter()
            state = worker.submit(rpc.initial_state, self.experiment).result()
            self.history += History(clock=((0, time.perf_counter() - started),))
            self.state = state
        self._has_begun = True

    def _advance(self, worker: Executor, state: TrainState) -> None:
        phase, wanted = self.phase, self.target - state.step
        steps = max(0, min(self.pace.next_steps(phase), wanted))
        started = time.perf_counter()
        try:
            result = worker.submit(
                rpc.advance, self.experiment, state, phase, steps, self.device or "CPU"
            ).result()
        except DivergedError:
            self.ending = Status.DIVERGED
            self.note = (
                f"At step {state.step + 1:,} the loss stopped being a number: the steps were so "
                "large that the weights blew up. These are the last good weights. "
                "Try a learning rate ten times smaller."
            )
            return
        seconds = time.perf_counter() - started
        self.pace.record(phase, result.state.step - state.step, seconds)

        rate = next(reversed(self.rate_changes.values()), self.experiment.training.learning_rate)
        if phase.learning_rate != rate:
            self.rate_changes = self.rate_changes | {state.step: phase.learning_rate}
        clock = ((result.state.step, self.seconds + seconds),)
        with self.lock:  # so that a checkpoint never holds half of a slice
            if result.stopped_early or result.state.step >= phase.end:
                self.ending = Status.FINISHED
            kept = self.snapshots or {state.step: state.weights}
            self.snapshots = snapshots.thinned(kept | result.snapshots)
            self.history += replace(result.history, clock=clock)
            self.preview, self.state = result.preview, result.state

    def _score(self, worker: Executor) -> None:
        if self.state and self.device:
            best = self.state.best
            if best and self.ending is Status.FINISHED:
                self.note = f"Early stopping kept the weights of epoch {best.epoch}, the best one."
                self.state = replace(self.state, weights=best.weights)
                look = worker.submit(
                    rpc.advance, self.experiment, self.state, self.phase, 0, self.device
                )
                self.preview = look.result().preview
            scoring = worker.submit(rpc.score_test, self.latest(), self.device)
            self.test_probabilities = scoring.result()
