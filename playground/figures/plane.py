"""Data that one picture can show whole, and what a network and its units make of every place."""

import numpy as np
from markupsafe import Markup

from playground.data.dataset import DataSet
from playground.data.samples import Samples
from playground.figures import colours, pictures
from playground.figures.html import macros
from playground.figures.palettes import palette_for
from playground.formatting import significant
from playground.locale import _
from playground.model.surface import grid

GRID_SIDE = 60
CURVE_POINTS = 150
MOST_POINTS = 500


class Plane:
    """The rectangle around some samples, seen as a square from (0, 0) at top left to (100, 100)."""

    def __init__(self, samples: Samples, data_set: DataSet) -> None:
        self.data_set, self.palette = data_set, palette_for(data_set.task, samples.labels)
        low, high = np.quantile(self.places(samples), [0.001, 0.999], axis=0)
        margin = np.where(high > low, (high - low) * 0.08, 1)
        self.low, self.high = low - margin, high + margin
        self.grid = self._grid().astype(np.float32)

    def places(self, samples: Samples) -> np.ndarray:
        return samples.inputs

    def sample_at(self, across: float, down: float) -> np.ndarray:
        """From shares of the width and the height."""
        place = self.low + np.clip([across, 1 - down], 0, 1) * (self.high - self.low)
        return place[: self.grid.shape[1]]

    def dots(self, samples: Samples, ringed: bool = False) -> Markup:
        samples = samples[:MOST_POINTS]
        shades = self._shades(samples, ringed)
        return _dots(self._shares(self.places(samples)), shades, ringed)

    def marker(self, sample: np.ndarray, prediction: np.ndarray) -> Markup:
        place = self.places(Samples(sample[None], prediction[:1]))[0]
        x, y = (self._shares(place) * 100).tolist()
        return Markup() if np.isnan(x + y) else macros("plane").marker(x, 100 - y)

    def figure(
        self, dots: Markup, predictions: np.ndarray | None = None, reporting: str = ""
    ) -> Markup:
        """Dots, and the network's prediction for each place in the grid if there is one."""
        shading = ""
        if predictions is not None:
            shading = pictures.data_url(self.palette.shading(predictions, GRID_SIDE))
        names, ends = self.data_set.feature_names, (self.low.tolist(), self.high.tolist())
        return macros("plane").figure(self.palette.key(), names, *ends, shading, dots, reporting)

    def response(self, values: np.ndarray) -> Markup:
        """One unit's, in a square of side 48."""
        response = values.reshape(GRID_SIDE, GRID_SIDE)[::2, ::2]
        image = pictures.signed(response, pictures.limit_of(response))
        return macros("plane").response(pictures.data_url(image))

    def _grid(self) -> np.ndarray:
        return grid(self.low, self.high, GRID_SIDE)

    def _shares(self, places: np.ndarray) -> np.ndarray:
        return (places - self.low) / (self.high - self.low)

    def _shades(self, samples: Samples, ringed: bool) -> np.ndarray:
        return self.palette.of_labels(samples.labels)


class Graph(Plane):
    """One input across, and the number that is predicted from it upwards."""

    def places(self, samples: Samples) -> np.ndarray:
        return np.column_stack([samples.inputs, samples.labels])

    def figure(
        self, dots: Markup, predictions: np.ndarray | None = None, reporting: str = ""
    ) -> Markup:
        key = [(_("Training"), colours.BLUE), (_("Held out"), colours.ORANGE)]
        if predictions is not None:
            shares = self._shares(np.column_stack([self.grid, predictions]))
            dots += macros("plane").fit(path_through(shares.clip(-10, 10) * 100, 100))
            key.append((self._equation(predictions[:, 0]) or _("The network"), "currentColor"))
        names = (*self.data_set.feature_names, self.data_set.label)
        ends = self.low.tolist(), self.high.tolist()
        return macros("plane").figure(key, names, *ends, "", dots, reporting)

    def response(self, values: np.ndarray) -> Markup:
        heights = 24 + 21 * values[::5] / pictures.limit_of(values)
        places = np.column_stack([np.linspace(0, 48, len(heights)), heights])
        return macros("plane").response_curve(path_through(places, 48), colours.ORANGE)

    def _equation(self, values: np.ndarray) -> str:
        """If the prediction is a straight line."""
        x, y = self.grid[:, 0].astype(float), values.astype(float)
        slope = (y[-1] - y[0]) / (x[-1] - x[0])
        bias = y[0] - slope * x[0]
        if np.abs(slope * x + bias - y).max() > 1e-5 * np.abs(y).max():
            return ""
        sign, (name,) = "−" if bias < 0 else "+", self.data_set.feature_names
        terms = f"{significant(slope)} × {name} {sign} {significant(abs(bias))}"
        return f"{self.data_set.label} = {terms}"

    def _grid(self) -> np.ndarray:
        return np.linspace(self.low[0], self.high[0], CURVE_POINTS)[:, None]

    def _shades(self, samples: Samples, ringed: bool) -> np.ndarray:
        return np.full(len(samples), colours.ORANGE if ringed else colours.BLUE)


def plane_for(samples: Samples, data_set: DataSet) -> Plane:
    return (Graph if data_set.kind == "curve" else Plane)(samples, data_set)


def clickable_plane(points: np.ndarray, labels: np.ndarray) -> Markup:
    """From -1 to 1 each way. A click reports its place, as shares of the width and height."""
    return macros("plane").clickable(_dots((points + 1) / 2, np.array([*map(colours.nth, labels)])))


def path_through(places: np.ndarray, height: int) -> str:
    return "M" + "L".join(f"{x:.1f} {height - y:.1f}" for x, y in places.tolist())


def _dots(places: np.ndarray, shades: np.ndarray, ringed: bool = False) -> Markup:
    """One path for each colour: far quicker for a browser than a shape for each point."""
    paths = []
    for shade in np.unique(shades).tolist():
        points = (places[shades == shade] * 100).tolist()
        paths.append(("".join(f"M{x:.1f} {100 - y:.1f}h0" for x, y in points), shade))
    return macros("plane").dots(paths, "currentColor" if ringed else "white")
