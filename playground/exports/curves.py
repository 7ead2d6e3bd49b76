from typing import TYPE_CHECKING

import numpy as np

from playground.errors import PlaygroundError
from playground.runs.run import Run

if TYPE_CHECKING:
    import pandas as pd


def curves_table(run: Run) -> "pd.DataFrame":
    """A row for each step. Validation scores stand at the steps where they were measured."""
    import pandas as pd  # slow to import

    history = run.history
    steps = np.arange(1, len(history.batches) + 1)
    names = {"loss": "loss", "metric": run.task.metric.name}
    table = pd.DataFrame(history.batches[:, :2], pd.Index(steps, name="step"), [*names.values()])
    table.insert(0, "epoch", steps / run.steps_per_epoch)
    table.insert(1, "seconds", history.seconds_at(steps))
    for name, scores in ("check", history.checks), ("validation", history.epochs):
        for field, measure in names.items():
            values = {score.step: getattr(score, field) for score in scores}
            table[f"{name}_{measure}"] = pd.Series(values, dtype=float).reindex(steps)
    return table


def curves_csv(run: Run) -> bytes:
    if not len(run.history.batches):
        raise PlaygroundError("This model has no curves. Export a run that was trained here.")
    return curves_table(run).to_csv(float_format="%.6g").encode()
