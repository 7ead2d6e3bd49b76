"""Columns that alone give the label away, such as "alive" beside "survived"."""

import numpy as np
import pandas as pd

LEAST_ROWS = 20
LEAST_ROWS_FOR_A_VALUE = 5


def of_classes(columns: dict[int, np.ndarray], labels: np.ndarray) -> list[int]:
    """It is the label under other names. Or its values part the classes, where no other column's
    do: if several can, the data is merely easy."""
    wrong_by_guessing = len(labels) - np.bincount(labels).max()
    copies: list[int] = []
    parting: list[int] = []
    for key, values in columns.items() if len(labels) >= LEAST_ROWS else ():
        distinct, codes = np.unique(values, return_inverse=True)
        if len(distinct) * LEAST_ROWS_FOR_A_VALUE <= len(labels):
            counts = np.zeros((len(distinct), labels.max() + 1), int)
            np.add.at(counts, (codes, labels), 1)
            if len(labels) - counts.max(axis=1).sum() <= 0.02 * wrong_by_guessing:
                (copies if len(distinct) <= 2 * counts.shape[1] else parting).append(key)
        elif not np.isnan(distinct[-1]):
            order = np.argsort(codes, kind="stable")
            changes = np.flatnonzero(np.diff(labels[order]))
            if len(changes) == labels.max() and np.diff(codes[order])[changes].all():
                parting.append(key)
    return copies + (parting if len(parting) == 1 else [])


def of_values(columns: dict[int, np.ndarray], labels: np.ndarray) -> list[int]:
    """It ranks the rows as the label does, like the same price in another currency."""
    found, ranks = [], pd.Series(labels).rank().to_numpy()
    for key, values in columns.items() if len(labels) >= LEAST_ROWS else ():
        known = ~np.isnan(values)
        if known.mean() > 0.5 and np.ptp(values[known]) and np.ptp(ranks[known]):
            own = pd.Series(values[known]).rank().to_numpy()
            if abs(np.corrcoef(own, ranks[known])[0, 1]) > 0.9995:
                found.append(key)
    return found
