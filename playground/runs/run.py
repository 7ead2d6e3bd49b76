"""The record of one run: what is trained, how far it has got, and what came of it."""

import secrets
import threading
import time
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from playground.data import sizing
from playground.data.baseline import baseline_of, baseline_score
from playground.data.catalog import data_set
from playground.data.splits import splits_of
from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.experiment.recipes import recipes
from playground.experiment.task import Task
from playground.locale import LabelledEnum, Message, Text, _
from playground.model.history import History
from playground.model.model import Model, Weights
from playground.model.train_state import Phase, TrainState


class Status(LabelledEnum):
    TRAINING = "training", Message("Training")
    PAUSED = "paused", Message("Paused")
    FINISHED = "finished", Message("Finished")
    STOPPED = "stopped", Message("Stopped")
    DIVERGED = "diverged", Message("Diverged")
    FAILED = "failed", Message("Failed")
    # Only in lists, for a run that cannot be opened.
    DAMAGED = "damaged", Message("Damaged")
    TOO_NEW = "too_new", Message("Needs an upgrade")
    NO_DATA = "no_data", Message("Needs its data")


@dataclass(frozen=True)
class RaceEntry:
    id: str  # the race's
    title: Text
    label: Text  # this run's, within it


@dataclass(eq=False)
class Run:
    """Only its Driver changes it."""

    experiment: Experiment
    name: Text
    device: str | None = None  # None until its first turn picks the fastest
    id: str = field(default_factory=lambda: secrets.token_hex(4))
    number: int | None = None  # counts one person's runs
    created: float = field(default_factory=time.time)
    began: float = field(default_factory=time.time)  # for a copy, when its original did
    race: RaceEntry | None = None

    state: TrainState | None = None
    history: History = field(default_factory=History)
    rate_changes: dict[int, float] = field(default_factory=dict)  # by the step that each began at
    edited_at: tuple[int, ...] = ()  # the steps after which a weight was set by hand
    snapshots: dict[int, Weights] = field(default_factory=dict)  # by step
    preview: np.ndarray | None = None  # predictions for the first few validation samples

    ending: Status | None = None  # decided, but the test split is still to be scored
    outcome: Status | None = None
    note: Text = ""
    test_predictions: np.ndarray | None = None
    test_score: float | None = None

    features_done: float = 1  # the share of the pictures that a backbone has been through
    slow_motion: float = 0  # the least seconds that the whole phase takes

    def __post_init__(self) -> None:
        training = self.experiment.training
        self.steps_per_epoch = sizing.steps_per_epoch(self.experiment)
        end = self.steps_per_epoch * training.epochs
        self.phase = Phase(0, end, training.learning_rate, training.schedule)
        self.target = end  # the step to go on to
        self.lock = threading.Lock()  # so that a checkpoint never holds half of a slice

    @classmethod
    def to_train(cls, experiment: Experiment, device: str | None = None) -> "Run":
        sizing.check(experiment := sizing.suited(experiment))
        return cls(experiment, name_for(experiment), device)

    @classmethod
    def pretrained(cls, model: Model, name: Text) -> "Run":
        """A run with no history, for a model that was trained elsewhere."""
        model.architecture.check(model.experiment.training.batch_size)
        return cls(model.experiment, name, state=TrainState(model.weights), outcome=Status.FINISHED)

    def continued(self, epochs: int, learning_rate: float) -> "Run":
        """A new run that goes on from these weights. The schedule starts again, over `epochs`."""
        total = -(-self.step // self.steps_per_epoch) + epochs
        sizing.check(
            self.experiment.with_settings("training", epochs=total, learning_rate=learning_rate)
        )
        name = Message("{name}, trained further", name=self.name)
        copy = Run(
            self.experiment,
            self.name if self.phase.start else name,
            self.device,
            began=self.began,
            state=self.state and replace(self.state.at_temperature(1), best=None),
            history=self.history,
            rate_changes=self.rate_changes,
            edited_at=self.edited_at,
            snapshots=self.snapshots,
            preview=self.preview,
        )
        copy.target = total * self.steps_per_epoch
        copy.phase = Phase(self.step, copy.target, learning_rate, self.phase.schedule)
        return copy

    @property
    def title(self) -> Text:
        return title_of(self.number, self.name)

    @property
    def task(self) -> Task:
        return data_set(self.experiment.data).task

    @property
    def step(self) -> int:
        return self.state.step if self.state else 0

    @property
    def seconds(self) -> float:
        """Spent on it, from building the model on; pauses and other runs' turns do not count."""
        return self.history.clock[-1][1] if self.history.clock else 0.0

    @property
    def samples_seen(self) -> int:
        epochs, steps = divmod(self.step, self.steps_per_epoch)
        per_epoch = sizing.samples_per_epoch(self.experiment)
        return epochs * per_epoch + steps * self.experiment.training.batch_size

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
    def began_here(self) -> bool:
        """From random weights, and not from a model that was trained elsewhere."""
        return next(iter(self.history.clock), (1,))[0] == 0

    @property
    def as_trained(self) -> Experiment:
        """The experiment, with the epochs that training further has added."""
        epochs = self.phase.end // self.steps_per_epoch
        return self.experiment.with_settings("training", epochs=epochs)

    @property
    def settings(self) -> Experiment:
        """As they are now, with the latest learning rate too."""
        return self.as_trained.with_settings("training", learning_rate=self.phase.learning_rate)

    @property
    def departures(self) -> list[Message]:
        """What happened to this run that its experiment does not tell."""
        facts = [
            Message("rate set to {rate:g} at step {step:,}", rate=rate, step=step)
            for step, rate in self.rate_changes.items()
        ]
        facts += (Message("weights set by hand at step {step:,}", step=n) for n in self.edited_at)
        if self.phase.start:
            facts.append(Message("trained further from step {step:,}", step=self.phase.start))
        if self.state and not self.began_here:
            facts.append(Message("began from weights that were trained elsewhere"))
        return facts

    @property
    def validation_score(self) -> float | None:
        """Of the weights that it has now."""
        best = self.state and self.state.best
        if best and self.ending is Status.FINISHED:
            return self.history.epochs[best.epoch - 1].metric
        if self.step in self.edited_at:  # after they were last scored
            return None
        epochs = self.history.epochs
        is_whole = self.ending and epochs and epochs[-1].step == self.step
        scores = epochs if is_whole else self.history.checks
        return scores[-1].metric if scores else None

    def score_text(self, split: Literal["test", "validation"]) -> str:
        """With the score to beat, if the data is here."""
        metric, baseline = self.task.metric, baseline_score(self.experiment, split)
        if split == "test":
            text = _(
                "test {metric} {score}", metric=metric.noun, score=metric.written(self.test_score)
            )
        else:
            score = metric.written(self.validation_score, 1)
            text = _("validation {metric} {score}", metric=metric.noun, score=score)
        if baseline is None:
            return text
        return _(
            "{score} ({baseline})",
            score=text,
            baseline=baseline_of(self.experiment).remark(baseline),
        )

    @property
    def model(self) -> Model | None:
        return Model(self.experiment, self.state.weights) if self.state else None

    def latest(self) -> Model:
        if model := self.model:
            return model
        raise PlaygroundError("This run has no weights yet. Let it take a step first.")

    def model_at(self, step: int | None) -> Model:
        """The snapshot nearest to that step; for None, the latest weights."""
        snapshots = self.snapshots
        if step is None or not snapshots:
            return self.latest()
        return Model(self.experiment, snapshots[min(snapshots, key=lambda kept: abs(kept - step))])

    def record_test_score(self, predictions: np.ndarray) -> None:
        self.test_predictions = predictions
        self.test_score = self.task.score(
            predictions, self.task.targets(splits_of(self.experiment).test)
        )


def title_of(number: int | None, name: Text) -> Text:
    return Message("Run {number} · {name}", number=number, name=name) if number else name


def name_for(experiment: Experiment) -> Text:
    """A recipe's name fits only on the recipe's own data."""
    recipe = recipes().get(experiment.name)
    is_misleading = recipe and recipe.experiment.data.name != experiment.data.name
    is_unnamed = experiment.name == Experiment().name
    return data_set(experiment.data).title if is_misleading or is_unnamed else experiment.name
