"""Patterns of points in a plane. Each takes a count, the data settings and a source of chance."""

import numpy as np

from playground.experiment import Data

Points = tuple[np.ndarray, np.ndarray]  # positions (count, 2) and labels (count,)


def tumours(count: int, data: Data, rng: np.random.Generator) -> Points:
    labels = rng.integers(2, size=count)
    return (rng.standard_normal((count, 2)) + 3) * (labels[:, None] + 1), labels


def moons(count: int, data: Data, rng: np.random.Generator) -> Points:
    from sklearn.datasets import make_moons  # slow to import, and the first page can do without

    return make_moons(count, noise=data.noise, random_state=rng.integers(2**31))


def circles(count: int, data: Data, rng: np.random.Generator) -> Points:
    from sklearn.datasets import make_circles

    return make_circles(count, noise=data.noise, factor=0.45, random_state=rng.integers(2**31))


def xor(count: int, data: Data, rng: np.random.Generator) -> Points:
    positions = rng.uniform(-1, 1, (count, 2))
    labels = positions[:, 0] * positions[:, 1] < 0
    return positions + rng.normal(0, data.noise / 2, (count, 2)), labels


def spirals(count: int, data: Data, rng: np.random.Generator) -> Points:
    labels = np.arange(count) % 2
    radius = np.sqrt(rng.uniform(0.005, 1, count))  # the root spreads points evenly along an arm
    positions = radius[:, None] * _on_circle(3.5 * np.pi * radius + np.pi * labels)
    return positions + rng.normal(0, data.noise / 3, (count, 2)), labels


def blobs(count: int, data: Data, rng: np.random.Generator) -> Points:
    labels = np.arange(count) % data.classes
    centres = _on_circle(2 * np.pi * labels / data.classes)
    return centres + rng.normal(0, 0.1 + data.noise, (count, 2)), labels


def _on_circle(angles: np.ndarray) -> np.ndarray:
    return np.stack([np.cos(angles), np.sin(angles)], axis=1)
