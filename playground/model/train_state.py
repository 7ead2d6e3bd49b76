"""What goes to and comes from a trainer: plain arrays and numbers, never changed in place."""

from dataclasses import dataclass, field, replace

import numpy as np

from playground.errors import PlaygroundError
from playground.experiment.schedules import SCHEDULES
from playground.model.history import History
from playground.model.model import Weights

# Each is half as far again as the last, since a network changes most in its first steps.
SNAPSHOT_STEPS = sorted({round(1.5**power) for power in range(38)})

Memory = dict[str, list[np.ndarray]]  # an optimizer's slots for each array of weights


class DivergedError(PlaygroundError):
    """The next step would make the loss infinite or not a number."""


@dataclass(frozen=True)
class BestEpoch:
    """The epoch with the lowest validation loss so far, which early stopping goes back to."""

    epoch: int
    loss: float
    weights: Weights


@dataclass(frozen=True)
class TrainState:
    """All that training carries from step to step. Chance follows from the seed and the step."""

    weights: Weights
    memory: Memory = field(default_factory=dict)
    step: int = 0
    best: BestEpoch | None = None
    temperature: float = 1  # what calibration has divided the output layer by

    def at_temperature(self, temperature: float) -> "TrainState":
        if temperature == self.temperature:
            return self
        factor = np.float32(self.temperature / temperature)
        scaled = {path: self.weights[path] * factor for path in ("output/kernel", "output/bias")}
        return replace(self, weights=self.weights | scaled, temperature=temperature)


@dataclass(frozen=True)
class Phase:
    """A stretch of steps, over which the schedule runs once. Training further starts another."""

    start: int
    end: int
    learning_rate: float
    schedule: str

    def rates(self, steps: np.ndarray) -> np.ndarray:
        progress = (steps - self.start + 0.5) / (self.end - self.start)  # at each step's middle
        return self.learning_rate * SCHEDULES[self.schedule].share(progress)


@dataclass(frozen=True)
class SliceResult:
    """The outcome of some steps of training."""

    state: TrainState
    history: History
    preview: np.ndarray  # predictions for the first few validation samples
    stopped_early: bool
    snapshots: dict[int, Weights]  # after each of the SNAPSHOT_STEPS that it passed
