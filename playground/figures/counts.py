from collections.abc import Sequence
from html import escape

import numpy as np

from playground.figures import colours
from playground.figures.charts import Figure, axis, figure


def counts_figure(labels_by_split: dict[str, np.ndarray], classes: Sequence[str]) -> Figure:
    bars = [
        {
            "type": "bar",
            "name": f"{name} ({len(labels):,})",
            "x": [escape(each) for each in classes],
            "y": np.bincount(labels, minlength=len(classes)).tolist(),
            "marker": {"color": colours.nth(number)},
        }
        for number, (name, labels) in enumerate(labels_by_split.items())
    ]
    return figure(
        bars, 220, xaxis=axis("Class", type="category", automargin=True), yaxis=axis("Samples")
    )
