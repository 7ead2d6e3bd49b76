"""One backward pass, and the products that each of its numbers is a sum of."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from playground.experiment import Stage
from playground.experiment.blocks import Skip
from playground.experiment.layers import Conv, Crop, Dense, GlobalPool, Pool, Upsample
from playground.model.model import Model, Weights
from playground.model.train_state import TrainState

PADDING = -1


class Trace(NamedTuple):
    """What passed through one layer. Each array has a flat row for each sample."""

    inputs: np.ndarray
    sums: np.ndarray  # before the activation function
    slopes: np.ndarray  # of that function, at those sums
    outputs: np.ndarray
    back: np.ndarray  # the loss's gradient at the outputs


class Place(NamedTuple):
    """One output of one layer, for one sample."""

    stage: int
    sample: int
    number: int  # in the flat row


class Term(NamedTuple):
    first: float  # what came in, or a weight
    place: Place  # of the slope and of what came back, which it is multiplied with
    source: int  # the input that came in


class NextStep(NamedTuple):
    before: TrainState
    after: TrainState
    rate: float
    precision: str


@dataclass(frozen=True, eq=False)
class Backward:
    model: Model
    traces: list[Trace]  # one for each stage
    gradients: Weights  # of the mean loss, without the penalties
    predictions: np.ndarray
    labels: np.ndarray
    losses: np.ndarray
    next_step: NextStep | None = None  # if these samples are its batch

    def weight_terms(self, stage: int, row: int, unit: int, most: int) -> tuple[list[Term], int]:
        """The largest parts of one weight's gradient, and how many it has: one for each sample
        and position. The row after the kernel's last is the bias, whose input is always 1."""
        trace, (sources, kernel) = self.traces[stage], self._layer(stage)
        assert kernel is not None
        numbers = np.arange(len(sources)) * kernel.shape[1] + unit
        is_bias = row == len(kernel)
        column = np.full(len(sources), PADDING) if is_bias else sources[:, row]
        came_in = np.where(column == PADDING, is_bias, trace.inputs[:, column])
        products = came_in * trace.slopes[:, numbers] * trace.back[:, numbers]
        return [
            Term(float(came_in[s, p]), Place(stage, s, int(numbers[p])), int(column[p]))
            for s, p in _largest(products, most)
        ], products.size

    def back_terms(self, place: Place, most: int) -> tuple[list[Term], int]:
        """Likewise for what came back to an output: a part from each output that it feeds.
        Through a layer that has no weights, `first` is NaN; those come last, one for each."""
        stages, found, unweighted, count = self.model.architecture.stages, [], [], 0
        for number, slot in self._readers(stages[place.stage].name):
            trace, (sources, kernel) = self.traces[number], self._layer(number)
            source = slot * math.prod(stages[number].input_shape) + place.number
            positions, rows = np.nonzero(sources == source)
            if kernel is None:
                at = [Place(number, place.sample, each) for each in positions[:most].tolist()]
                unweighted += [Term(math.nan, each, source) for each in at]
                count += len(positions)
                continue
            numbers = positions[:, None] * kernel.shape[1] + np.arange(kernel.shape[1])
            products = (
                kernel[rows] * (trace.slopes[place.sample] * trace.back[place.sample])[numbers]
            )
            count += products.size
            for n in _largest(products, most):
                term = Term(
                    float(kernel[rows][n]), Place(number, place.sample, int(numbers[n])), source
                )
                found.append((-abs(products[n]), term))
        return [term for _size, term in sorted(found)[:most]] + unweighted, count

    def origin(self, place: Place, source: int) -> Place | None:
        """Of one of the inputs there. None for padding, and for the network's own input."""
        stages = self.model.architecture.stages
        slot, number = divmod(
            source, len(self.traces[place.stage].inputs[0]) // len(stages[place.stage].reads)
        )
        names = [each.name for each in stages]
        name = stages[place.stage].reads[slot]
        return (
            Place(names.index(name), place.sample, number)
            if source != PADDING and name in names
            else None
        )

    def _readers(self, name: str) -> list[tuple[int, int]]:
        stages = enumerate(self.model.architecture.stages)
        return [
            (n, slot)
            for n, stage in stages
            for slot, read in enumerate(stage.reads)
            if read == name
        ]

    def forward_terms(self, place: Place, most: int) -> tuple[list[Term], int]:
        """Likewise for an output's sum: each input with its weight, or with NaN."""
        sources, kernel = self._layer(place.stage)
        position, unit = divmod(place.number, 1 if kernel is None else kernel.shape[1])
        own = sources[position]
        weights = np.full(len(own), np.nan) if kernel is None else kernel[:, unit]
        inputs = self.traces[place.stage].inputs[place.sample, own] * (own != PADDING)
        largest = _largest(inputs * np.nan_to_num(weights, nan=1), most)
        return [Term(float(weights[n]), place, int(own[n])) for (n,) in largest], len(own)

    def _layer(self, number: int) -> tuple[np.ndarray, np.ndarray | None]:
        stage = self.model.architecture.stages[number]
        kernel = self.model.weights.get(f"{stage.name}/kernel")
        kernel = np.ones((2, 1)) if isinstance(stage.layer, Skip) else kernel
        return wiring(stage), None if kernel is None else kernel.reshape(-1, kernel.shape[-1])


@lru_cache(maxsize=8)
def wiring(stage: Stage) -> np.ndarray:
    """For each position, the inputs that it reads, in the order of the kernel's rows."""
    layer, shape = stage.layer, stage.input_shape
    inputs = np.arange(math.prod(shape), dtype=np.int32).reshape(shape)
    match layer:
        case Dense():
            return inputs.reshape(1, -1)
        case Conv():
            padded = np.pad(inputs, [*layer.margins(shape), (0, 0)], constant_values=PADDING)
            patches = _windows(padded, layer.size, layer.stride).transpose(0, 1, 3, 4, 2)
            return patches.reshape(-1, layer.size**2 * shape[2])
        case Pool():
            return _windows(inputs, layer.size, layer.size).reshape(-1, layer.size**2)
        case GlobalPool():
            return inputs.reshape(-1, shape[2]).T
        case Upsample():
            inputs = inputs.repeat(layer.size, 0).repeat(layer.size, 1)
        case Crop():
            top, left = (shape[0] - layer.height) // 2, (shape[1] - layer.width) // 2
            inputs = inputs[top : top + layer.height, left : left + layer.width]
    # A stage that reads several has their values one after another.
    return inputs.reshape(-1, 1) + math.prod(shape) * np.arange(len(stage.reads))


def _windows(maps: np.ndarray, size: int, stride: int) -> np.ndarray:
    return np.lib.stride_tricks.sliding_window_view(maps, (size, size), (0, 1))[::stride, ::stride]


def _largest(values: np.ndarray, most: int) -> list[tuple[int, ...]]:
    sizes = -np.abs(values).ravel()
    top = np.argpartition(sizes, most)[:most] if most < len(sizes) else np.arange(len(sizes))
    places = np.unravel_index(top[np.argsort(sizes[top], kind="stable")], values.shape)
    return [*zip(*(each.tolist() for each in places), strict=True)]
