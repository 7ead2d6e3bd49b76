"""Pen strokes as pixels. Keeping the strokes, and not only their picture, is what allows undo."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

_ALONG = np.linspace(0, 1, 5)[1:, None]


def draw_line(draw: ImageDraw.ImageDraw, points: np.ndarray, width: int, colour: int) -> None:
    draw.line(points.ravel().tolist(), colour, width)
    for point in points.tolist():  # a round nib
        draw.circle(point, (width - 1) / 2, colour)


def rendered(strokes: Iterable[dict[str, Any]], side: int) -> Image.Image:
    """Black on white, from the paths that the canvas reports."""
    image = Image.new("L", (side, side), 255)
    for stroke in strokes:
        points, width = _points(stroke["path"]).clip(-side, 2 * side), round(stroke["strokeWidth"])
        draw_line(ImageDraw.Draw(image), points, min(width, side), 0)
    return image.convert("RGB")


def _points(path: list[list[Any]]) -> np.ndarray:
    """An SVG path of moves, lines and quadratic curves."""
    points: list[Any] = []
    for command, *numbers in path:
        if command == "Q":
            start, pull, end = np.array([points[-1], numbers[:2], numbers[2:]])
            points.extend(
                (1 - _ALONG) ** 2 * start + 2 * _ALONG * (1 - _ALONG) * pull + _ALONG**2 * end
            )
        else:
            points.append(numbers)
    return np.array(points, float)
