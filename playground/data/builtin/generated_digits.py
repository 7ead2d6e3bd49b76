"""Made-up handwriting, in the regional forms that MNIST lacks: the crossed 7, the curled 9."""

import tomllib
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from scipy.interpolate import CubicSpline

from playground.data.preprocessing.normalization import WORKING_SIDE, Frame, frame_for, framed
from playground.data.preprocessing.strokes import draw_line
from playground.data.samples import Samples


@lru_cache(maxsize=8)
def generated_digits(count: int, side: int, brightest: int, seed: int) -> Samples:
    rng = np.random.default_rng([seed, 4])
    labels = np.arange(count) % 10
    images = [_drawn(pen_paths(int(label), rng), frame_for(side), rng) for label in labels]
    return Samples.of(np.rint(np.array(images) * brightest).astype(np.uint8), labels)


def pen_paths(digit: int, rng: np.random.Generator) -> list[np.ndarray]:
    """One person's way of writing a digit: lines of (x, y), about 100 high."""
    chosen = ";".join(part[rng.integers(len(part))] for part in _forms()[str(digit)].values())
    curves = [curve.split() for curve in chosen.split(";") if curve.strip()]
    # A point that two curves share trembles as one, so corners stay joined.
    tremble = rng.uniform(1.5, 4.5)
    places = {
        point: np.array(point.split(","), float) + rng.normal(0, tremble, 2)
        for point in dict.fromkeys(point for curve in curves for point in curve)
    }
    waves, phases = rng.normal(0, 0.03, (2, 2)), rng.uniform(0, 2 * np.pi, 2)
    sway, turn = rng.normal(0, 6, 2), rng.normal(0, 0.08)
    stretch, slant = np.exp(rng.normal(0.13, 0.2)), rng.normal(-0.08, 0.17)
    hand = np.array([[stretch, turn], [slant - turn, 1]])
    lines = [_smoothing(len(curve)) @ [places[point] for point in curve] for curve in curves]
    return [(line + sway * np.sin(line @ waves + phases)) @ hand for line in lines]


def _drawn(lines: list[np.ndarray], frame: Frame, rng: np.random.Generator) -> np.ndarray:
    pen = round(WORKING_SIDE * frame.pen * rng.uniform(0.7, 1.4))
    points = np.concatenate(lines)
    low, extent = points.min(axis=0), np.ptp(points, axis=0)
    scale = (WORKING_SIDE - pen) / extent.max()
    width, height = np.ceil(extent * scale + pen).astype(int)
    image = Image.new("L", (width, height))
    for line in lines:
        draw_line(ImageDraw.Draw(image), (line - low) * scale + (pen - 1) / 2, pen, 255)
    return framed(np.asarray(image) / 255, frame)


@cache
def _smoothing(count: int) -> np.ndarray:
    """The matrix that turns so many points into a smooth line through them."""
    return CubicSpline(np.arange(count), np.eye(count), bc_type="natural")(
        np.linspace(0, count - 1, 4 * count)
    )


@cache
def _forms() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(Path(__file__).with_name("forms.toml").read_text(encoding="utf-8"))
