"""The recipe `table` against scikit-learn: python -m benchmarks.tables [FILE.csv:LABEL ...]

Both sides learn from the same columns. The peers also get our validation rows to learn from.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, RidgeCV

import playground
from benchmarks.common import header, row
from playground.api import data
from playground.data.builtin.tables import TABLES
from playground.experiment.encoding import NUMBER

BUNDLED = "iris", "wine", "breast_cancer", "digits", "diabetes"
SPLITS = 5  # each with other test rows, since a hundred rows score too noisily


def scores(frame, label, shuffle):
    """Ours, the linear model's and the trees', and our seconds."""
    frame = frame.sample(frac=1, random_state=shuffle)
    run = playground.train("table", frame, label=label)
    model, result = run.model._model, run.model.evaluate()
    rest, test = model.data_set.load(run.experiment.data, 0)
    peers = RidgeCV(), HistGradientBoostingRegressor(random_state=0)
    if result.classes:
        peers = LogisticRegression(max_iter=1000), HistGradientBoostingClassifier(random_state=0)
    columns = model.architecture.encoding.kinds >= NUMBER  # without our logarithms
    x, x_test = (model.standardised(each.inputs)[:, columns] for each in (rest, test))
    theirs = [peer.fit(x, rest.labels).score(x_test, test.labels) for peer in peers]
    return result.accuracy or result.r2, *theirs, run.seconds, bool(result.classes)


def tables(arguments):
    for name in BUNDLED:
        frame = getattr(datasets, f"load_{name}")(as_frame=True).frame
        yield name, frame.rename(columns=lambda each: each.replace("pixel", "cell")), "target"
    for name, source in TABLES.items():
        yield (
            name,
            pd.read_csv(Path(playground.__file__).parent / f"data/builtin/{name}.csv"),
            source.label,
        )
    for path, _, label in (each.rpartition(":") for each in arguments):
        yield Path(path).stem, pd.read_csv(path), label


def main():
    warnings.simplefilter("ignore")
    data.tell = lambda *lines: None
    header("Table", "Rows", "`table`", "Linear", "Boosted trees", "Against the better", "Seconds")
    gaps = []
    for name, frame, label in tables(sys.argv[1:]):
        results = [scores(frame, label, n) for n in range(SPLITS if len(frame) < 5000 else 1)]
        ours, linear, trees, seconds, has_classes = np.mean(results, axis=0)
        gaps.append((ours - max(linear, trees)) * (100 if has_classes else 50))
        written = (
            f"{each:.1%}" if has_classes else f"R² {each:.3f}" for each in (ours, linear, trees)
        )
        row(name, f"{len(frame):,}", *written, f"{gaps[-1]:+.1f}", f"{seconds:.1f}")
    row("Mean", *[""] * 4, f"{np.mean(gaps):+.1f}", "")


if __name__ == "__main__":
    main()
