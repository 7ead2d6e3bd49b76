import numpy as np

from playground.errors import PlaygroundError
from playground.runs.run import Run


def curves_csv(run: Run) -> bytes:
    import pandas as pd  # slow to import

    history = run.history
    if not len(history.batches):
        raise PlaygroundError("This model has no curves. Export a run that was trained here.")
    steps = np.arange(1, len(history.batches) + 1)
    table = pd.DataFrame(history.batches[:, :2], pd.Index(steps, name="step"), ["loss", "accuracy"])
    table.insert(0, "epoch", steps / run.steps_per_epoch)
    table.insert(1, "seconds", history.seconds_at(steps))
    for name, scores in (("check", history.checks), ("validation", history.epochs)):
        for measure in ("loss", "accuracy"):
            table[f"{name}_{measure}"] = pd.Series(
                {s.step: getattr(s, measure) for s in scores}, dtype=float
            )
    return table.to_csv(float_format="%.6g").encode()
