"""The confusion matrix: which classes are taken for which."""

from collections.abc import Sequence

import numpy as np

from playground.figures import colours
from playground.figures.charts import Figure, axis, figure, plain
from playground.locale import _


def confusion_figure(
    counts: np.ndarray, classes: Sequence[str], as_shares: bool, chosen: tuple[int, int] | None
) -> Figure:
    values = counts / counts.sum(axis=1, keepdims=True).clip(1) if as_shares else counts
    right = np.eye(len(classes), dtype=bool)
    # Right answers and mistakes each have their own scale, or the mistakes would be invisible.
    shade = np.where(
        right, -values / (values[right].max() or 1), values / (values[~right].max() or 1)
    )
    text = [[(f"{v:.1%}" if as_shares else f"{v:,}") if v else "" for v in row] for row in values]
    text = text if len(classes) <= 20 else []  # no room; the hover still tells
    hover = [
        [
            plain(_("{count:,} of class {true} taken for {guess}", count=n, true=true, guess=guess))
            for guess, n in zip(classes, row, strict=True)
        ]
        for true, row in zip(classes, counts.tolist(), strict=True)
    ]
    heatmap = {
        "type": "heatmap",
        "z": shade.tolist(),
        "zmin": -1,
        "zmax": 1,
        "colorscale": [[0, colours.BLUE], [0.5, "rgba(140,140,140,0.06)"], [1, colours.ORANGE]],
        "showscale": False,
        "text": text,
        "texttemplate": "%{text}",
        "textfont": {"size": 11 if len(classes) > 4 else 16},
        "hovertext": hover,
        "hoverinfo": "text",
        "xgap": 2,
        "ygap": 2,
    }
    ticks = {
        "tickvals": list(range(len(classes))),
        "ticktext": [plain(name) for name in classes],
        "showgrid": False,
        "fixedrange": True,
        "automargin": True,
    }
    shapes = []
    if chosen:
        row, column = chosen
        box = {"x0": column - 0.5, "x1": column + 0.5, "y0": row - 0.5, "y1": row + 0.5}
        shapes.append({"type": "rect", **box, "line": {"color": colours.GREY, "width": 3}})
    return figure(
        [heatmap],
        height=480 if len(classes) > 4 else 360,
        xaxis=axis(_("Predicted"), side="top", **ticks),
        yaxis=axis(_("True"), autorange="reversed", **ticks),
        margin={"l": 40, "r": 4, "t": 44, "b": 4},
        shapes=shapes,
    )
