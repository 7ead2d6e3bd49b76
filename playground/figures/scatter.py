"""Calibration, and the map of what a layer makes of many samples."""

import numpy as np

from playground.experiment.task import Task
from playground.figures import colours
from playground.figures.charts import Figure, axis, figure, plain
from playground.figures.palettes import palette_for
from playground.locale import _, ngettext

SYMBOLS = ("circle", "square", "diamond")


def calibration_figure(bins: np.ndarray) -> Figure:
    confidence, accuracy, counts = bins.T
    ideal = {
        "x": [0, 1],
        "y": [0, 1],
        "mode": "lines",
        "name": _("Perfectly calibrated"),
        "line": {"color": colours.GREY, "dash": "dash"},
    }
    measured = {
        "x": confidence.tolist(),
        "y": accuracy.tolist(),
        "name": _("This network (larger dots hold more samples)"),
        "mode": "lines+markers",
        "marker": {"size": (6 + 4 * np.log10(counts)).tolist(), "color": colours.BLUE},
        "text": [ngettext("{count:,} sample", "{count:,} samples", int(count)) for count in counts],
    }
    share = {"range": [0, 1.04], "tickformat": ".0%"}
    return figure(
        [ideal, measured],
        420,
        xaxis=axis(_("How sure it said it was"), **share),
        yaxis=axis(_("How often it was right"), **share),
    )


def map_figure(places: np.ndarray, labels: np.ndarray, task: Task, own: np.ndarray) -> Figure:
    """Each point reports its row. `own` holds the places of the user's own digits."""
    traces, names, palette = [], [], palette_for(task, labels)
    labels, key = palette.groups(labels), palette.key()
    for label in np.unique(labels).tolist():
        rows, name = np.flatnonzero(labels == label), plain(key[label][0])
        x, y = places[rows, :2].T.astype(float).round(3)
        marker = {
            "color": key[label][1],
            "symbol": SYMBOLS[label % 3],
            "size": 6,
            "opacity": 0.8,
        }
        traces.append(
            {
                "x": x.tolist(),
                "y": y.tolist(),
                "customdata": rows.tolist(),
                "name": name,
                "mode": "markers",
                "marker": marker,
                "hoverinfo": "name",
            }
        )
        names.append(
            {
                "x": float(np.median(x)),
                "y": float(np.median(y)),
                "text": name,
                "showarrow": False,
                "font": {"size": 17, "weight": "bold", "color": "black"},
                "bgcolor": "rgba(255,255,255,0.75)",
            }
        )
    if len(own):
        star = {
            "symbol": "star",
            "size": 24,
            "color": "white",
            "line": {"color": "black", "width": 2},
        }
        traces.append(
            {
                "x": own[:, 0].tolist(),
                "y": own[:, 1].tolist(),
                "name": _("Your picture"),
                "mode": "markers",
                "marker": star,
                "hoverinfo": "name",
            }
        )
    blank = axis(showticklabels=False)
    return figure(
        traces,
        480,
        xaxis=blank,
        yaxis=blank,
        annotations=names,
        margin={"l": 4, "r": 4, "t": 26, "b": 4},
    )
