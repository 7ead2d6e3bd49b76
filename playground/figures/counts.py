"""How many samples each class has, in each split."""

from collections.abc import Mapping, Sequence

import numpy as np

from playground.figures import colours
from playground.figures.charts import Figure, axis, figure, plain
from playground.locale import Message, _

SPLIT_LABELS = {
    "training": Message("Training"),
    "validation": Message("Validation"),
    "test": Message("Test"),
}


def counts_figure(labels_by_split: Mapping[str, np.ndarray], classes: Sequence[str]) -> Figure:
    """The splits are named as in SPLIT_LABELS."""
    bars = [
        {
            "type": "bar",
            "name": _("{split} ({count:,})", split=SPLIT_LABELS[split], count=len(labels)),
            "x": [plain(each) for each in classes],
            "y": np.bincount(labels, minlength=len(classes)).tolist(),
            "marker": {"color": colours.nth(number)},
        }
        for number, (split, labels) in enumerate(labels_by_split.items())
    ]
    across = axis(_("Class"), type="category", automargin=True)
    return figure(bars, 220, xaxis=across, yaxis=axis(_("Samples")))
