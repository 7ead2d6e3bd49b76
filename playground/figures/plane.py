"""Points in a plane, and what a network and each of its units make of every place in it."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from markupsafe import Markup
from PIL import Image, ImageColor

from playground.data.dataset import DataSet
from playground.data.samples import Samples
from playground.experiment.layers import Dense
from playground.figures import colours, pictures
from playground.figures.html import macros
from playground.locale import Text, _
from playground.model.model import Model

GRID_SIDE = 60
MOST_POINTS = 500
MOST_UNITS = 16


class Plane:
    """The rectangle around some samples, seen as a square from (0, 0) at top left to (100, 100)."""

    def __init__(self, samples: Samples, data_set: DataSet) -> None:
        self.data_set = data_set
        low, high = np.quantile(samples.inputs, [0.001, 0.999], axis=0)
        margin = np.where(high > low, (high - low) * 0.08, 1)
        self.low, self.high = low - margin, high + margin
        centres = (np.arange(GRID_SIDE) + 0.5) / GRID_SIDE
        places = np.stack(np.meshgrid(centres, centres[::-1]), axis=-1).reshape(-1, 2)
        self.grid = (self.low + places * (self.high - self.low)).astype(np.float32)

    def dots(self, samples: Samples, ringed: bool = False) -> Markup:
        samples = samples[:MOST_POINTS]
        return _dots((samples.inputs - self.low) / (self.high - self.low), samples.labels, ringed)

    def figure(self, dots: Markup, probabilities: np.ndarray | None = None) -> Markup:
        """Dots, over the network's verdict on each place in the grid if there is one."""
        shading = "" if probabilities is None else pictures.data_url(_verdicts(probabilities))
        key = [(name, colours.nth(label)) for label, name in enumerate(self.data_set.classes)]
        low, high = self.low.tolist(), self.high.tolist()
        return macros("plane").figure(key, self.data_set.features, low, high, shading, dots)

    def units(self, model: Model, outputs: dict[str, np.ndarray]) -> Markup:
        """A row of small maps for each layer, joined by lines as thick as the weights."""
        inputs = model.standardised(self.grid)
        rows: list[tuple[Text, np.ndarray, np.ndarray | None]] = [(_("Input"), inputs, None)]
        for stage in model.architecture.stages:
            if isinstance(stage.layer, Dense):
                values = outputs["probabilities" if stage.name == "output" else stage.name]
                rows.append((stage.title, values, model.weights[f"{stage.name}/kernel"]))
        lines: list[tuple[str, str, int]] = []
        maps, above = [], range(0)
        for number, (title, values, kernel) in enumerate(rows):
            count, y = min(values.shape[1], MOST_UNITS), number * 92
            across = range(560 - 27 * (count - 1), 560 + 27 * count, 54)
            if kernel is not None:
                lines += _connections(kernel[: len(above), :count], above, across, y)
            if count < values.shape[1]:
                title = _("{layer} (first {shown})", layer=title, shown=count)
            maps.append((title, y, zip(across, map(_response, values.T), strict=False)))
            above = across
        return macros("plane").units(lines, maps, len(rows) * 92 - 42)


def clickable_plane(points: np.ndarray, labels: np.ndarray) -> Markup:
    """From -1 to 1 each way. A click reports its place, as shares of the width and height."""
    return macros("plane").clickable(_dots((points + 1) / 2, labels))


def _dots(places: np.ndarray, labels: np.ndarray, ringed: bool = False) -> Markup:
    """One path for each class: far quicker for a browser than a shape for each point."""
    paths = []
    for label in np.unique(labels).tolist():
        points = (places[labels == label] * 100).tolist()
        paths.append(("".join(f"M{x:.1f} {100 - y:.1f}h0" for x, y in points), colours.nth(label)))
    return macros("plane").dots(paths, "currentColor" if ringed else "white")


def _verdicts(probabilities: np.ndarray) -> Image.Image:
    """The likeliest class's colour, fading to nothing where the runner-up is as likely."""
    runner_up, best = np.sort(probabilities, axis=1)[:, -2:].T
    shades = _class_colours(probabilities.shape[1])[probabilities.argmax(axis=1)]
    pixels = np.column_stack([shades, (best - runner_up) * 150]).astype(np.uint8)
    return Image.fromarray(pixels.reshape(GRID_SIDE, GRID_SIDE, 4))


@lru_cache
def _class_colours(count: int) -> np.ndarray:
    return np.array([ImageColor.getrgb(colours.nth(label)) for label in range(count)])


def _response(values: np.ndarray) -> str:
    response = values.reshape(GRID_SIDE, GRID_SIDE)[::2, ::2]
    return pictures.data_url(pictures.signed(response, pictures.limit_of(response)))


def _connections(
    kernel: np.ndarray, above: range, below: range, y: int
) -> Iterator[tuple[str, str, int]]:
    """Paths, each with a colour and a thickness from 1 to 5: hundreds of lines make only ten."""
    levels = np.rint(kernel / pictures.limit_of(kernel) * 5).astype(int)
    for level in (1, -1, 2, -2, 3, -3, 4, -4, 5, -5):
        moves = "".join(
            f"M{above[source]} {y - 43}L{below[target]} {y + 1}"
            for source, target in np.argwhere(levels == level).tolist()
        )
        yield moves, colours.ORANGE if level > 0 else colours.BLUE, abs(level)
