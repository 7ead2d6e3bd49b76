"""Points in a plane, and what a network and each of its units make of every place in it."""

from collections.abc import Sequence
from functools import lru_cache
from html import escape

import numpy as np
from PIL import Image, ImageColor

from playground.data.dataset import DataSet
from playground.data.samples import Samples
from playground.experiment.layers import Dense
from playground.figures import colours, pictures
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

    def dots(self, samples: Samples, ringed: bool = False) -> str:
        samples = samples[:MOST_POINTS]
        return _dots((samples.inputs - self.low) / (self.high - self.low), samples.labels, ringed)

    def figure(self, dots: str, probabilities: np.ndarray | None = None) -> str:
        """Dots, over the network's verdict on each place in the grid if there is one."""
        shading = ""
        if probabilities is not None:
            url = pictures.data_url(_verdicts(probabilities))
            shading = f'<image href="{url}" width="100" height="100"/>'
        across, up = map(escape, self.data_set.features)
        (left, bottom), (right, top) = self.low, self.high
        key = "".join(
            f'<span><i style="background:{colours.nth(label)}"></i>{escape(name)}</span>'
            for label, name in enumerate(self.data_set.classes)
        )
        return (
            f'<div class="np-key">{key}</div>'
            '<svg class="np-plane" viewBox="-7 0 107 107" role="img" '
            f'aria-label="The points by {across} and {up}, coloured by class">'
            f'<svg width="100" height="100">{shading}{dots}</svg><rect width="100" height="100"/>'
            f"{_scale(left, across, right, 'translate(0 105)')}"
            f"{_scale(bottom, up, top, 'translate(-2 100) rotate(-90)')}</svg>"
        )

    def units(self, model: Model, outputs: dict[str, np.ndarray]) -> str:
        """A row of small maps for each layer, joined by lines as thick as the weights."""
        inputs = model.standardised(self.grid)
        rows: list[tuple[str, np.ndarray, np.ndarray | None]] = [("Input", inputs, None)]
        for stage in model.architecture.stages:
            if isinstance(stage.layer, Dense):
                values = outputs["probabilities" if stage.name == "output" else stage.name]
                rows.append((stage.title, values, model.weights[f"{stage.name}/kernel"]))
        lines, maps, above = [], [], np.zeros(0)
        for number, (title, values, kernel) in enumerate(rows):
            count, y = min(values.shape[1], MOST_UNITS), number * 92
            across = 560 + (np.arange(count) - (count - 1) / 2) * 54
            if kernel is not None:
                lines.append(_connections(kernel[: len(above), :count], above, across, y))
            more = f" (first {count})" if count < values.shape[1] else ""
            maps.append(f'<text x="0" y="{y + 28}">{escape(title)}{more}</text>')
            maps += [_unit(values[:, unit], x, y) for unit, x in enumerate(across)]
            above = across
        return (
            f'<svg class="np-units" viewBox="0 0 1000 {len(rows) * 92 - 42}" role="img" '
            f'aria-label="The response of each unit across the plane">{"".join(lines + maps)}</svg>'
        )


def clickable_plane(points: np.ndarray, labels: np.ndarray) -> str:
    """From -1 to 1 each way. A click reports its place, as shares of the width and height."""
    return (
        '<svg class="np-plane" viewBox="0 0 100 100" data-place role="img" aria-label="Your '
        'points">'
        f'<rect width="100" height="100"/>{_dots((points + 1) / 2, labels)}</svg>'
    )


def _dots(places: np.ndarray, labels: np.ndarray, ringed: bool = False) -> str:
    """One path for each class: far quicker for a browser than a shape for each point."""
    ring, paths = "currentColor" if ringed else "white", []
    for label in np.unique(labels).tolist():
        moves = "".join(f"M{x:.1f} {100 - y:.1f}h0" for x, y in places[labels == label] * 100)
        paths.append(f'<path d="{moves}" stroke="{ring}" stroke-width="2.5"/>')
        paths.append(f'<path d="{moves}" stroke="{colours.nth(label)}" stroke-width="1.8"/>')
    return f'<g stroke-linecap="round">{"".join(paths)}</g>'


def _verdicts(probabilities: np.ndarray) -> Image.Image:
    """The likeliest class's colour, fading to nothing where the runner-up is as likely."""
    runner_up, best = np.sort(probabilities, axis=1)[:, -2:].T
    shades = _class_colours(probabilities.shape[1])[probabilities.argmax(axis=1)]
    pixels = np.column_stack([shades, (best - runner_up) * 150]).astype(np.uint8)
    return Image.fromarray(pixels.reshape(GRID_SIDE, GRID_SIDE, 4))


@lru_cache
def _class_colours(count: int) -> np.ndarray:
    return np.array([ImageColor.getrgb(colours.nth(label)) for label in range(count)])


def _scale(low: float, name: str, high: float, transform: str) -> str:
    return (
        f'<g transform="{transform}"><text>{low:.2g}</text>'
        f'<text x="50" text-anchor="middle">{name}</text>'
        f'<text x="100" text-anchor="end">{high:.2g}</text></g>'
    )


def _unit(values: np.ndarray, x: float, y: float) -> str:
    response = values.reshape(GRID_SIDE, GRID_SIDE)[::2, ::2]
    url = pictures.data_url(pictures.signed(response, pictures.limit_of(response)))
    box = f'x="{x - 24}" y="{y + 1}" width="48" height="48"'
    return f'<g class="np-unit"><rect {box}/><image href="{url}" {box}/></g>'


def _connections(
    kernel: np.ndarray, above: Sequence[float] | np.ndarray, below: np.ndarray, y: float
) -> str:
    """Lines are grouped into a few thicknesses, so that hundreds make only a few paths."""
    levels = np.rint(kernel / pictures.limit_of(kernel) * 5).astype(int)
    paths = []
    for level in (1, -1, 2, -2, 3, -3, 4, -4, 5, -5):
        moves = "".join(
            f"M{above[source]} {y - 43}L{below[target]} {y + 1}"
            for source, target in np.argwhere(levels == level)
        )
        colour = colours.ORANGE if level > 0 else colours.BLUE
        paths.append(
            f'<path d="{moves}" stroke="{colour}" stroke-width="{abs(level) * 0.5}" '
            f'opacity="{0.2 + abs(level) * 0.14:.2f}"/>'
        )
    return "".join(paths)
