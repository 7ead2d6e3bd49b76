"""Which of a table's columns matter: to a whole split, and to one row's answer."""

from collections.abc import Callable

import numpy as np

from playground.data.samples import Samples
from playground.experiment.task import Task

Predict = Callable[[np.ndarray], np.ndarray]

MOST_COLUMNS = 200  # the first ones
MOST_SHUFFLED_CELLS, MOST_MIXED_CELLS = 10_000_000, 200_000


def permutation_importance(task: Task, predict: Predict, samples: Samples) -> np.ndarray:
    """How much worse the score gets when one column is shuffled: (columns, repeats)."""
    width, rng = samples.inputs.shape[1], np.random.default_rng(0)
    columns = min(width, MOST_COLUMNS)
    affordable = MOST_SHUFFLED_CELLS // (columns * width)  # rows, over all repeats
    samples = samples[: np.clip(affordable // 3, 10, 2000)]
    repeats = np.clip(min(affordable, 6000) // len(samples), 2, 20)

    def merit(predictions: np.ndarray) -> float:
        return task.metric.merit(task.score(predictions, samples.labels))

    intact, losses = merit(predict(samples.inputs)), []
    for column in range(columns):
        rows = np.tile(samples.inputs, (repeats, 1, 1))
        rows[..., column] = rng.permuted(rows[..., column], axis=1)
        answers = np.split(predict(rows.reshape(-1, width)), repeats)
        losses.append([intact - merit(each) for each in answers])
    return np.array(losses)


def contributions(predict: Predict, row: np.ndarray, typical: np.ndarray) -> np.ndarray:
    """Shapley values, (columns, outputs): a typical row is turned into this one a column at a time,
    in many orders, and each column is credited with the mean change that it makes. They add up to
    the whole difference. Columns past the most count as one."""
    count = min(len(row), MOST_COLUMNS + 1)
    pairs = np.clip(MOST_MIXED_CELLS // (2 * count * len(row)), 1, 16)
    turns = np.random.default_rng(0).permuted(np.tile(np.arange(count), (pairs, 1)), axis=1)
    turns = np.concatenate([turns, count - 1 - turns])  # each order and its reverse
    by_column = turns[:, np.minimum(np.arange(len(row)), count - 1)]
    mixed = np.where(by_column[:, None] < np.arange(count + 1)[:, None], row, typical)
    answers = predict(mixed.reshape(-1, len(row))).reshape(len(turns), count + 1, -1)
    return np.take_along_axis(np.diff(answers, axis=1), turns[..., None], axis=1).mean(axis=0)
