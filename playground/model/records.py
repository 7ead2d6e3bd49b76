"""What goes to and comes from the workers: plain arrays and numbers, never changed in place."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from playground.data.catalog import data_set
from playground.data.dataset import DataSet
from playground.data.sizing import architecture_of
from playground.errors import PlaygroundError
from playground.experiment import Architecture, Experiment
from playground.experiment.schedules import SCHEDULES

Weights = dict[str, np.ndarray]  # by path, such as "layer1/kernel"
# Each is half as far again as the last, since a network changes most in its first steps.
SNAPSHOT_STEPS = sorted({round(1.5**power) for power in range(38)})


class DivergedError(PlaygroundError):
    """The next step would make the loss infinite or not a number."""


@dataclass(frozen=True, eq=False)
class Model:
    """A network with its weights: all that is needed to predict."""

    experiment: Experiment
    weights: Weights

    # The same weights, not merely equal ones: quick to check, and enough to key a cache.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self.weights is other.weights

    def __hash__(self) -> int:
        return id(self.weights)

    @property
    def architecture(self) -> Architecture:
        return architecture_of(self.experiment)

    @property
    def data_set(self) -> DataSet:
        return data_set(self.experiment.data)

    def standardised(self, inputs: np.ndarray) -> np.ndarray:
        return inputs * self.weights["input/scale"] + self.weights["input/offset"]

    def without(self, units: Iterable[tuple[str, int]]) -> "Model":
        """A copy in which some maps or units, each a stage's name and a number, give zero."""
        sizes = {stage.name: stage.output_shape[-1] for stage in self.architecture.stages}
        masks: Weights = {}
        for name, number in units:
            masks.setdefault(f"{name}/mask", np.ones(sizes[name], np.float32))[number] = 0
        return Model(self.experiment, self.weights | masks)

    def switched_off(self, stage: str) -> list[int]:
        return np.flatnonzero(self.weights.get(f"{stage}/mask", np.ones(0)) == 0).tolist()


@dataclass(frozen=True)
class Survey:
    """How each stage's units respond to many samples."""

    favourites: dict[str, np.ndarray]  # (units, count): the rows that excite each most
    dead: dict[str, np.ndarray]  # (units,): whether it gave zero for all of them


@dataclass(frozen=True)
class Explanation:
    gradient: np.ndarray  # of a class's score, at each raw input value
    grad_cam: np.ndarray | None  # over the last convolution's map


@dataclass(frozen=True)
class Best:
    """The epoch with the lowest validation loss so far, which early stopping goes back to."""

    epoch: int
    loss: float
    weights: Weights


@dataclass(frozen=True)
class State:
    """All that training carries from step to step. Chance follows from the seed and the step."""

    weights: Weights
    memory: dict[str, list[np.ndarray]] = field(default_factory=dict)  # the optimizer's
    step: int = 0
    best: Best | None = None


@dataclass(frozen=True)
class Course:
    """A stretch of steps, over which the schedule runs once. Training further starts another."""

    start: int
    end: int
    learning_rate: float
    schedule: str

    def rates(self, steps: np.ndarray) -> np.ndarray:
        progress = (steps - self.start + 0.5) / (self.end - self.start)  # at each step's middle
        return self.learning_rate * SCHEDULES[self.schedule].share(progress)


@dataclass(frozen=True)
class Score:
    """The network on validation samples, after so many steps."""

    step: int
    loss: float
    accuracy: float


@dataclass(frozen=True)
class Vitals:
    """The health of each layer, by name, after so many steps."""

    step: int
    weight_rms: dict[str, float]
    gradient_rms: dict[str, float]
    dead_share: dict[str, float]  # of ReLU units that no validation sample wakes


@dataclass(frozen=True)
class History:
    """The measurements of one slice or, added up, of a whole run."""

    # One row a step: its batch's loss, accuracy and size.
    batches: np.ndarray = field(default_factory=lambda: np.zeros((0, 3), np.float32))
    epochs: tuple[Score, ...] = ()  # on the whole validation split, after each epoch
    checks: tuple[Score, ...] = ()  # on a fixed part of it, after each slice
    vitals: tuple[Vitals, ...] = ()
    clock: tuple[tuple[int, float], ...] = ()  # a step, and the seconds of work until then

    def __add__(self, later: "History") -> "History":
        return History(
            np.concatenate([self.batches, later.batches]),
            self.epochs + later.epochs,
            self.checks + later.checks,
            self.vitals + later.vitals,
            self.clock + later.clock,
        )

    def seconds_at(self, steps: np.ndarray) -> np.ndarray:
        return np.interp(steps, *np.array(self.clock or [(0, 0)]).T)

    def training_by_epoch(self) -> np.ndarray:
        """Mean loss and accuracy over the samples of each finished epoch: (epochs, 2)."""
        if not self.epochs:
            return np.zeros((0, 2))
        epochs = self.batches[: self.epochs[-1].step].reshape(len(self.epochs), -1, 3)
        sizes = epochs[..., 2:].astype(float)
        return (epochs[..., :2] * sizes).sum(axis=1) / sizes.sum(axis=1)

    def best_epoch(self) -> int | None:
        """The epoch, counted from 1, with the lowest validation loss."""
        return int(np.argmin([score.loss for score in self.epochs])) + 1 if self.epochs else None


@dataclass(frozen=True)
class Slice:
    """The outcome of some steps of training."""

    state: State
    history: History
    preview: np.ndarray  # probabilities for the first few validation samples
    stopped_early: bool
    snapshots: dict[int, Weights]  # after each of the SNAPSHOT_STEPS that it passed
