"""A network with its weights, and what a worker can find out about it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from playground.data.catalog import data_set
from playground.data.dataset import DataSet
from playground.data.sizing import architecture_of
from playground.experiment import Architecture, Experiment
from playground.experiment.task import Task

Weights = dict[str, np.ndarray]  # by path, such as "layer1/kernel"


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

    @property
    def task(self) -> Task:
        return self.data_set.task

    def encoded(self, samples: np.ndarray) -> np.ndarray:
        """Rows with their gaps filled and an input for each category. Images as they are."""
        if encoding := self.architecture.encoding:
            scaling = self.weights["input/scale"], self.weights["input/offset"]
            return encoding.apply(samples, encoding.for_gaps(*scaling))
        return samples

    def standardised(self, samples: np.ndarray) -> np.ndarray:
        """What the first layer gets."""
        return self.encoded(samples) * self.weights["input/scale"] + self.weights["input/offset"]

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
class UnitStats:
    """How each stage's units respond to many samples."""

    top_rows: dict[str, np.ndarray]  # (units, count): the rows that excite each most
    dead: dict[str, np.ndarray]  # (units,): whether it gave zero for all of them


@dataclass(frozen=True)
class Explanation:
    gradient: np.ndarray | None  # of one output, at each raw input value; None behind a backbone
    grad_cam: np.ndarray | None  # over the last convolution's map, or a backbone's whole picture
