"""Classic image filters, as the weights of a convolution over a colour photo."""

import re
from collections.abc import Callable

import numpy as np

from playground.errors import PlaygroundError

Filters = tuple[np.ndarray, np.ndarray]  # a kernel (side, side, 3, count) and a bias (count,)
LARGEST_SIDE = 11


def random_filters(seed: int = 0) -> Filters:
    rng, bound = np.random.default_rng(seed), 1 / np.sqrt(3 * 9 * 9)
    return rng.uniform(-bound, bound, (9, 9, 3, 2)), rng.uniform(-0.5, 0.5, 2)


def on_each_colour(square: np.ndarray) -> Filters:
    """Three filters, each of which sees one colour, so that together they make a photo again."""
    return square[..., None, None] * np.eye(3), np.zeros(3)


def on_brightness(*squares: np.ndarray) -> Filters:
    kernel = np.stack(squares, axis=-1)[:, :, None].repeat(3, axis=2) / 3
    return kernel, np.zeros(len(squares))


def _blur() -> Filters:
    bell = np.array([1, 4, 6, 4, 1]) / 16
    return on_each_colour(np.outer(bell, bell))


def _edges() -> Filters:
    sobel = np.outer([1, 2, 1], [-1, 0, 1])
    return on_brightness(sobel, sobel.T)


def _gabor() -> Filters:
    """Stripes at four angles, fading towards the edge."""
    y, x = np.indices((9, 9)) - 4
    fade = np.exp(-(x**2 + y**2) / 10)
    angles = np.arange(4) * np.pi / 4
    return on_brightness(
        *(fade * np.sin(1.1 * (x * np.cos(a) + y * np.sin(a))) / 3 for a in angles)
    )


FILTERS: dict[str, Callable[[], Filters]] = {
    "Random": random_filters,
    "Blur": _blur,
    "Sharpen": lambda: on_each_colour(np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]])),
    "Edges": _edges,
    "Gabor": _gabor,
}


def typed(text: str) -> Filters:
    """A square of numbers, a row on each line. Fractions such as 1/9 will do."""
    lines = [line for line in text.replace("−", "-").splitlines() if line.strip(" [],;\t")]
    rows = [
        [_number(word, n) for word in re.findall(r"[^\s;\[\]]+", line) if word != ","]
        for n, line in enumerate(lines, 1)
    ]
    if not 1 <= len(rows) <= LARGEST_SIDE:
        raise PlaygroundError(f"Type from 1 to {LARGEST_SIDE} rows of numbers, not {len(rows)}.")
    for number, row in enumerate(rows, start=1):
        if len(row) != len(rows):
            raise PlaygroundError(
                f"A filter is square, so each of these {len(rows)} rows needs {len(rows)} numbers "
                f"with spaces between them. Row {number} has {len(row)}."
            )
    return on_brightness(np.array(rows))


def _number(word: str, row: int) -> float:
    try:
        top, _, bottom = word.rstrip(",").partition("/")
        value = float(top) / float(bottom or 1)
    except (ValueError, ZeroDivisionError):
        value = np.nan
    if not abs(value) <= 1000:
        raise PlaygroundError(
            f"Row {row} has {word[:20]!r}. Type numbers from -1000 to 1000, such as 0.5 or 1/9, "
            "with spaces between them."
        )
    return value
