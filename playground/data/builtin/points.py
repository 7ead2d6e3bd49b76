"""Patterns of points, and curves. Each takes a count, the data settings and a source of chance."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from playground.data.dataset import DataSet
from playground.data.samples import Samples, TrainAndTest
from playground.experiment import Data
from playground.experiment.encoding import Feature
from playground.experiment.task import Classification, Regression
from playground.locale import Message

Points = tuple[np.ndarray, np.ndarray]  # positions (count, 1 or 2) and labels (count,)
Pattern = Callable[[int, Data, np.random.Generator], Points]
TEST_POINTS = 10_000
POINT_SETS: dict[str, DataSet] = {}
X, Y, TWO_CLASSES = Feature("x"), Feature("y"), Classification(("A", "B"))
CURVE: dict[str, Any] = {
    "kind": "curve",
    "shape": (1,),
    "task": Regression(("y",)),
    "features": (X,),
    "label": "y",
    "is_standardised": False,
}
GATE: dict[str, Any] = {
    "task": Regression(("gate",), output_activation="sigmoid"),
    "label": "gate",
    "is_standardised": False,
}


def point_set(
    title: Message, settings: tuple[str, ...] = ("points", "noise"), **differences: Any
) -> Callable[[Pattern], Pattern]:
    """Lists a pattern as a data set, under its function's name."""

    def listed(pattern: Pattern) -> Pattern:
        def load(data: Data, seed: int) -> TrainAndTest:
            # Separate streams: no seed's training points can be the test points.
            train = pattern(data.points, data, np.random.default_rng([1, seed]))
            test = pattern(TEST_POINTS, data, np.random.default_rng([2]))
            return Samples.of(*train), Samples.of(*test)

        credit = Message("Generated on this computer.")
        usual = DataSet(title, credit, "points", (2,), TWO_CLASSES, 0, load, features=(X, Y))
        POINT_SETS[pattern.__name__] = replace(usual, settings=settings, **differences)
        return pattern

    return listed


@point_set(
    Message("Simulated tumours"),
    settings=("points",),
    task=Classification(("benign", "malignant")),
    features=(Feature("age (scaled)"), Feature("tumour size")),
)
def tumours(count: int, data: Data, rng: np.random.Generator) -> Points:
    labels = rng.integers(2, size=count)
    return (rng.standard_normal((count, 2)) + 3) * (labels[:, None] + 1), labels


@point_set(Message("Moons"))
def moons(count: int, data: Data, rng: np.random.Generator) -> Points:
    from sklearn.datasets import make_moons  # slow to import, and the first page can do without

    return make_moons(count, noise=data.noise, random_state=rng.integers(2**31))


@point_set(Message("Circles"))
def circles(count: int, data: Data, rng: np.random.Generator) -> Points:
    from sklearn.datasets import make_circles

    return make_circles(count, noise=data.noise, factor=0.45, random_state=rng.integers(2**31))


@point_set(Message("XOR"))
def xor(count: int, data: Data, rng: np.random.Generator) -> Points:
    positions = rng.uniform(-1, 1, (count, 2))
    labels = positions[:, 0] * positions[:, 1] < 0
    return positions + rng.normal(0, data.noise / 2, (count, 2)), labels


@point_set(Message("Spirals"))
def spirals(count: int, data: Data, rng: np.random.Generator) -> Points:
    labels = np.arange(count) % 2
    radius = np.sqrt(rng.uniform(0.005, 1, count))  # the root spreads points evenly along an arm
    positions = radius[:, None] * _on_circle(3.5 * np.pi * radius + np.pi * labels)
    return positions + rng.normal(0, data.noise / 3, (count, 2)), labels


@point_set(Message("Blobs"), settings=("points", "noise", "classes"))
def blobs(count: int, data: Data, rng: np.random.Generator) -> Points:
    labels = np.arange(count) % data.classes
    centres = _on_circle(2 * np.pi * labels / data.classes)
    return centres + rng.normal(0, 0.1 + data.noise, (count, 2)), labels


@point_set(Message("A line"), **CURVE)
def line(count: int, data: Data, rng: np.random.Generator) -> Points:
    return _along(lambda x: 1.5 * x + 0.5, count, data, rng)


@point_set(Message("A parabola"), **CURVE)
def parabola(count: int, data: Data, rng: np.random.Generator) -> Points:
    return _along(lambda x: 2 * x**2 - 1, count, data, rng)


@point_set(Message("A wave"), **CURVE)
def wave(count: int, data: Data, rng: np.random.Generator) -> Points:
    return _along(lambda x: np.sin(4 * x), count, data, rng)


@point_set(Message("A staircase"), **CURVE)
def staircase(count: int, data: Data, rng: np.random.Generator) -> Points:
    return _along(lambda x: np.floor(2 * x) / 2 + 0.25, count, data, rng)


@point_set(Message("Hills and hollows"), task=Regression(("height",)), label="height")
def hills(count: int, data: Data, rng: np.random.Generator) -> Points:
    positions = rng.uniform(-1, 1, (count, 2))
    heights = np.sin(3 * positions[:, 0]) * np.cos(3 * positions[:, 1])
    return positions, heights + rng.normal(0, data.noise, count)


@point_set(Message("AND gate"), **GATE)
def and_gate(count: int, data: Data, rng: np.random.Generator) -> Points:
    return _gate(np.logical_and, count, data, rng)


@point_set(Message("OR gate"), **GATE)
def or_gate(count: int, data: Data, rng: np.random.Generator) -> Points:
    return _gate(np.logical_or, count, data, rng)


@point_set(Message("XOR gate"), **GATE)
def xor_gate(count: int, data: Data, rng: np.random.Generator) -> Points:
    return _gate(np.logical_xor, count, data, rng)


def _gate(rule: np.ufunc, count: int, data: Data, rng: np.random.Generator) -> Points:
    bits = np.column_stack(np.divmod(np.arange(count) % 4, 2))
    return bits + rng.normal(0, data.noise / 2, (count, 2)), rule(*bits.T).astype(float)


def _along(
    curve: Callable[[np.ndarray], np.ndarray], count: int, data: Data, rng: np.random.Generator
) -> Points:
    x = rng.uniform(-1, 1, count)
    return x[:, None], curve(x) + rng.normal(0, data.noise, count)


def _on_circle(angles: np.ndarray) -> np.ndarray:
    return np.stack([np.cos(angles), np.sin(angles)], axis=1)
