"""Made-up photos for trying transfer learning: a shape, somewhere on a part of a real photo."""

from functools import cache

import numpy as np
from PIL import Image, ImageDraw

from playground.data.samples import Samples
from playground.experiment.backbones import PHOTO_SIDE

CLASSES = "star", "triangle"
POOL, TEST = 120, 60


def shapes(count: int, seed: int, backgrounds: str) -> Samples:
    """The background is "any" photo, the class's "own", or the "other" class's."""
    rng, labels = np.random.default_rng([seed, 5]), np.arange(count) % 2
    photos = {"any": rng.integers(2, size=count), "own": labels, "other": 1 - labels}[backgrounds]
    pictures = [
        _picture(int(label), _photos()[n], rng) for label, n in zip(labels, photos, strict=True)
    ]
    return Samples.of(np.array(pictures), labels)


def _picture(label: int, photo: Image.Image, rng: np.random.Generator) -> np.ndarray:
    side = int(rng.integers(200, 400))
    left, top = (int(rng.integers(each - side)) for each in photo.size)
    picture = photo.crop((left, top, left + side, top + side))
    radii = np.array([1, 0.42] * 5 if CLASSES[label] == "star" else [1] * 3)
    angles = rng.uniform(0, 2 * np.pi) + 2 * np.pi * np.arange(len(radii)) / len(radii)
    size = rng.uniform(0.28, 0.42)
    middle = rng.uniform(size, 1 - size, 2)
    corners = middle + size * radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    colour = tuple(rng.integers(256, size=3).tolist())
    ImageDraw.Draw(picture).polygon((corners * side).ravel().tolist(), colour, "white", side // 100)
    return np.asarray(picture.resize((PHOTO_SIDE, PHOTO_SIDE)))


@cache
def _photos() -> list[Image.Image]:
    from sklearn.datasets import load_sample_images  # slow to import

    return [Image.fromarray(each) for each in load_sample_images().images]
