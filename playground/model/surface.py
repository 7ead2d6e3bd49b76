"""A plane through the space of weights, on which the loss can be drawn."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from playground.experiment import Architecture
from playground.model.model import Weights

MARGIN = 0.35  # around the path, as a share of its extent


def is_line(architecture: Architecture) -> bool:
    """With just one weight and one bias, the whole surface fits in a picture."""
    return architecture.parameters == 2 and len(architecture.task.outputs) == 1


@dataclass(frozen=True)
class Slice:
    origin: Weights
    directions: Weights  # for each array that learns, its part in each of the two
    share: float  # of the path's variance that lies in this plane

    @classmethod
    def along(cls, path: Sequence[Weights]) -> Self:
        """Through the path's end, in the two directions in which it varies most."""
        names = [name for name in path[-1] if name.endswith(("kernel", "bias", "gamma", "beta"))]
        moves = np.stack([_flat(each, path[-1], names) for each in path])
        sizes, mixes = np.linalg.eigh((moves @ moves.T).astype(float))
        directions = mixes[:, :-3:-1].T.astype(np.float32) @ moves
        directions /= np.linalg.norm(directions, axis=1, keepdims=True).clip(1e-30)
        directions *= np.where(directions @ moves[0] > 0, -1, 1)[:, None]  # it starts at lower left
        ends = np.cumsum([path[-1][name].size for name in names])[:-1]
        parts = zip(names, np.split(directions, ends, axis=1), strict=True)
        shaped = {name: part.reshape(2, *path[-1][name].shape) for name, part in parts}
        return cls(path[-1], shaped, float(sizes[-2:].sum() / (sizes.sum() or math.inf)))

    def place_of(self, weights: Weights) -> np.ndarray:
        """The nearest in the plane."""
        parts = self.directions.items()
        return np.sum(
            [d.reshape(2, -1) @ (weights[n] - self.origin[n]).ravel() for n, d in parts], 0
        )

    def weights_at(self, place: np.ndarray) -> Weights:
        place = place.astype(np.float32)
        moved = {n: self.origin[n] + np.tensordot(place, d, 1) for n, d in self.directions.items()}
        return self.origin | moved


def grid(low: np.ndarray, high: np.ndarray, side: int) -> np.ndarray:
    """The middle of each cell, row by row from the top: (side², 2)."""
    centres = (np.arange(side) + 0.5) / side
    return low + np.stack(np.meshgrid(centres, centres[::-1]), -1).reshape(-1, 2) * (high - low)


def around(places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    low, high = places.min(axis=0), places.max(axis=0)
    margin = MARGIN * np.maximum(high - low, (high - low).max() / 4).clip(1e-6)
    return low - margin, high + margin


def _flat(weights: Weights, origin: Weights, names: list[str]) -> np.ndarray:
    return np.concatenate([(weights[name] - origin[name]).ravel() for name in names])
