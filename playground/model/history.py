"""What is measured while a network trains."""

from dataclasses import dataclass, field

import numpy as np

from playground.experiment import Architecture
from playground.experiment.task import Metric


def check_size(architecture: Architecture) -> int:
    """The most samples in a check: fewer for a costly network, so that it takes little time."""
    return int(np.clip(2e8 // architecture.multiply_adds, 200, 1000))


@dataclass(frozen=True)
class Score:
    """The network on validation samples, after so many steps."""

    step: int
    loss: float
    metric: float  # the task's, such as accuracy


@dataclass(frozen=True)
class LayerStats:
    """The health of each layer, by name, after so many steps."""

    step: int
    weight_rms: dict[str, float]
    gradient_rms: dict[str, float]
    dead_share: dict[str, float]  # of ReLU units that no validation sample wakes


@dataclass(frozen=True)
class History:
    """The measurements of one slice or, added up, of a whole run."""

    # One row a step: its batch's loss, metric and size.
    batches: np.ndarray = field(default_factory=lambda: np.zeros((0, 3), np.float32))
    epochs: tuple[Score, ...] = ()  # on the whole validation split, after each epoch
    checks: tuple[Score, ...] = ()  # on its first `check_size` samples, after each slice
    layer_stats: tuple[LayerStats, ...] = ()
    clock: tuple[tuple[int, float], ...] = ()  # a step, and the seconds of work until then
    # For a line: its weight and its bias before each step.
    path: np.ndarray = field(default_factory=lambda: np.zeros((0, 2), np.float32))

    def __add__(self, later: "History") -> "History":
        return History(
            np.concatenate([self.batches, later.batches]),
            self.epochs + later.epochs,
            self.checks + later.checks,
            self.layer_stats + later.layer_stats,
            self.clock + later.clock,
            np.concatenate([self.path, later.path]),
        )

    def seconds_at(self, steps: np.ndarray) -> np.ndarray:
        return np.interp(steps, *np.array(self.clock or [(0, 0)]).T)

    def training_by_epoch(self, metric: Metric) -> np.ndarray:
        """The loss and the metric over the samples of each finished epoch: (epochs, 2)."""
        if not self.epochs:
            return np.zeros((0, 2))
        batches = self.batches[: self.epochs[-1].step].T.astype(float)
        losses, scores, sizes = batches.reshape(3, len(self.epochs), -1)
        return np.column_stack([np.average(losses, 1, sizes), metric.mean(scores, sizes)])

    def best_epoch(self) -> int | None:
        """The epoch, counted from 1, with the lowest validation loss."""
        return int(np.argmin([score.loss for score in self.epochs])) + 1 if self.epochs else None
