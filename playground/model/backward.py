"""One backward pass, and the products that each of its numbers is a sum of."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from playground.experiment import Stage
from playground.experiment.layers import Conv, Crop, Dense, GlobalPool, Pool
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
        Where the next layer has no weights, `first` is NaN."""
        following = place.stage + 1
        trace, (sources, kernel) = self.traces[following], self._layer(following)
        positions, rows = np.nonzero(sources == place.number)
        weights = np.full((len(rows), 1), np.nan) if kernel is None else kernel[rows]
        numbers = positions[:, None] * weights.shape[1] + np.arange(weights.shape[1])
        products = weights * trace.slopes[place.sample, numbers] * trace.back[place.sample, numbers]
        return [
            Term(float(weights[at]), Place(following, place.sample, int(numbers[at])), place.number)
            for at in _largest(products, most)
        ], products.size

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
        case Crop():
            top, left = (shape[0] - layer.height) // 2, (shape[1] - layer.width) // 2
            inputs = inputs[top : top + layer.height, left : left + layer.width]
    return inputs.reshape(-1, 1)


def _windows(maps: np.ndarray, size: int, stride: int) -> np.ndarray:
    return np.lib.stride_tricks.sliding_window_view(maps, (size, size), (0, 1))[::stride, ::stride]


def _largest(values: np.ndarray, most: int) -> list[tuple[int, ...]]:
    sizes = -np.abs(values).ravel()
    top = np.argpartition(sizes, most)[:most] if most < len(sizes) else np.arange(len(sizes))
    places = np.unravel_index(top[np.argsort(sizes[top], kind="stable")], values.shape)
    return [*zip(*(each.tolist() for each in places), strict=True)]
