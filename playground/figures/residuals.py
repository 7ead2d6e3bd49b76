"""How far a regression's predictions are from the truth. Each dot reports its row."""

from typing import Any

import numpy as np

from playground.figures import colours
from playground.figures.charts import Figure, axis, figure
from playground.locale import _

MOST_DOTS = 2000


def against_truth(true: np.ndarray, predicted: np.ndarray, target: str) -> Figure:
    ends = [float(min(true.min(), predicted.min())), float(max(true.max(), predicted.max()))]
    return figure(
        [_perfect(ends, ends), _dots(true, predicted)],
        420,
        xaxis=axis(_("True {target}", target=target), automargin=True),
        yaxis=axis(_("Predicted {target}", target=target), automargin=True),
    )


def residuals_figure(predicted: np.ndarray, residuals: np.ndarray, target: str) -> Figure:
    ends = [float(predicted.min()), float(predicted.max())]
    return figure(
        [_perfect(ends, [0, 0]), _dots(predicted, residuals)],
        420,
        xaxis=axis(_("Predicted {target}", target=target), automargin=True),
        yaxis=axis(_("Residual: true − predicted"), automargin=True),
    )


def _perfect(x: list[float], y: list[float]) -> dict[str, Any]:
    look = {"mode": "lines", "line": {"color": colours.GREY, "dash": "dash"}, "hoverinfo": "skip"}
    return {"x": x, "y": y, "name": _("Exactly right"), **look}


def _dots(x: np.ndarray, y: np.ndarray) -> dict[str, Any]:
    count = min(len(x), MOST_DOTS)
    return {
        "x": [float(f"{each:.6g}") for each in x[:count]],
        "y": [float(f"{each:.6g}") for each in y[:count]],
        "customdata": list(range(count)),
        "name": _("Samples") if count == len(x) else _("The first {count:,} samples", count=count),
        "mode": "markers",
        "marker": {"color": colours.BLUE, "size": 8 if count < 300 else 4, "opacity": 0.7},
    }
