"""How many samples there are with each label, in each split."""

from collections.abc import Mapping

import numpy as np

from playground.experiment.task import Task
from playground.figures import colours
from playground.figures.charts import Figure, axis, figure, plain
from playground.locale import Message, _

SPLIT_LABELS = {
    "training": Message("Training"),
    "validation": Message("Validation"),
    "test": Message("Test"),
}


def counts_figure(labels_by_split: Mapping[str, np.ndarray], task: Task) -> Figure:
    """The splits are named as in SPLIT_LABELS. Without classes, it is a histogram."""
    places: list[object] = [plain(each) for each in task.classes]
    edges, across = np.arange(len(places) + 1), axis(_("Class"), type="category", automargin=True)
    if not places:
        edges = np.histogram_bin_edges(np.concatenate([*labels_by_split.values()], dtype=float), 15)
        places, across = ((edges[:-1] + edges[1:]) / 2).tolist(), axis(task.outputs[0])
    bars = [
        {
            "type": "bar",
            "name": _("{split} ({count:,})", split=SPLIT_LABELS[split], count=len(labels)),
            "x": places,
            "y": np.histogram(labels, edges)[0].tolist(),
            "marker": {"color": colours.nth(number)},
        }
        for number, (split, labels) in enumerate(labels_by_split.items())
    ]
    return figure(bars, 220, xaxis=across, yaxis=axis(_("Samples")))
