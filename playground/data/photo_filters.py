"""Classic image filters, as the weights of a convolution over a colour photo."""

import re
import unicodedata
from collections.abc import Callable

import numpy as np

from playground.errors import PlaygroundError
from playground.locale import Message

Filters = tuple[np.ndarray, np.ndarray]  # a kernel (side, side, 3, count) and a bias (count,)
LARGEST_SIDE = 11
CLOSE_UP = 24  # pixels


def close_up(photo: np.ndarray) -> np.ndarray:
    """The square with the most contrast between neighbouring pixels."""
    edges = np.hypot(*np.gradient(photo.mean(axis=2)))
    totals = np.lib.stride_tricks.sliding_window_view(edges, (CLOSE_UP, CLOSE_UP)).sum(axis=(2, 3))
    top, left = divmod(int(totals.argmax()), totals.shape[1])
    return photo[top : top + CLOSE_UP, left : left + CLOSE_UP]


def random_filters(seed: int = 0) -> Filters:
    rng, bound = np.random.default_rng(seed), 1 / np.sqrt(3 * 9 * 9)
    return rng.uniform(-bound, bound, (9, 9, 3, 2)), rng.uniform(-0.5, 0.5, 2)


def on_each_colour(square: np.ndarray) -> Filters:
    """Three filters, each of which sees one colour, so that together they make a photo again."""
    return square[..., None, None] * np.eye(3), np.zeros(3)


def on_brightness(*squares: np.ndarray) -> Filters:
    """Each filter has the same numbers on every colour, so it sees red + green + blue."""
    kernel = np.stack(squares, axis=-1)[:, :, None].repeat(3, axis=2).astype(float)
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
        *(fade * np.sin(1.1 * (x * np.cos(a) + y * np.sin(a))) / 9 for a in angles)
    )


FILTERS: dict[str, Callable[[], Filters]] = {
    "random": random_filters,
    "blur": _blur,
    "sharpen": lambda: on_each_colour(np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]])),
    "edges": _edges,
    "gabor": _gabor,
}
LABELS = {
    "random": Message("Random"),
    "blur": Message("Blur"),
    "sharpen": Message("Sharpen"),
    "edges": Message("Edges"),
    "gabor": Message("Gabor"),
}


def typed(text: str) -> Filters:
    """Rows of numbers, such as 0.5 or 1/9. Zeros are added around them to make a square."""
    rows = [[_number(word, n) for word in _words(line)] for n, line in enumerate(_lines(text), 1)]
    if not rows or max(len(rows), len(rows[0])) > LARGEST_SIDE:
        raise PlaygroundError(
            "Type from 1 to {most} rows, each of up to {most} numbers.", most=LARGEST_SIDE
        )
    for number, row in enumerate(rows, start=1):
        if len(row) != len(rows[0]):
            raise PlaygroundError(
                "Row {number} has {count} and row 1 has {first}. Give every row as many numbers.",
                number=number,
                count=len(row),
                first=len(rows[0]),
            )
    numbers = np.array(rows)
    missing = [max(numbers.shape) - side for side in numbers.shape]
    return on_brightness(np.pad(numbers, [(each // 2, each - each // 2) for each in missing]))


def _lines(text: str) -> list[str]:
    """A row ends with its line or its bracket, or, if all is on one line, with a semicolon."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-").strip()
    lines = re.split(r"[\n\]]" if "\n" in text else r"[;\]]", text)
    return [row for line in lines if (row := line.strip("[,; \t\r"))]


def _words(line: str) -> list[str]:
    """Where spaces part the numbers, a comma inside one stays: 0,5 must not become 0 and 5."""
    is_spaced = re.search(r"[^,\s]\s+[^,\s]|;", line)
    return re.split(r",?[\s;]+" if is_spaced else r"\s*,\s*", line)


def _number(word: str, row: int) -> float:
    top, slash, bottom = word.partition("/")
    try:
        value = float(top) / float(bottom if slash else 1)
    except (ValueError, ZeroDivisionError):
        value = np.nan
    if not abs(value) <= 1000:
        raise PlaygroundError(
            "Row {row} has {word!r}. Type numbers from -1000 to 1000, such as 0.5 or 1/9, "
            "with spaces or commas between them.",
            row=row,
            word=word[:20],
        )
    return value
