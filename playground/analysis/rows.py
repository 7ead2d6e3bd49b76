"""What is usual in a table, and what is to be said of a row that is not."""

from dataclasses import dataclass

import numpy as np

from playground.data.caches import cached
from playground.data.splits import split
from playground.experiment import Data
from playground.experiment.encoding import NUMBER, Feature
from playground.locale import Message
from playground.model.model import Model


@dataclass(frozen=True)
class Ranges:
    """For each column."""

    low: np.ndarray
    typical: np.ndarray  # the median or the commonest category; a gap, if most rows have one
    high: np.ndarray
    is_whole: np.ndarray


def ranges_of(model: Model) -> Ranges:
    """Of the training split. Without the data, from the scaling that the model has learned."""
    source, experiment = model.data_set, model.experiment
    if source.is_here:
        return _measured(experiment.data, experiment.training.seed, source.features)
    encoding = model.architecture.encoding
    assert encoding
    columns, is_number = encoding.columns, encoding.kinds == NUMBER
    scale, offset = (model.weights[f"input/{name}"][is_number] for name in ("scale", "offset"))
    typical = np.array([next(iter(each.seen), 0) for each in source.features], np.float32)
    spread = np.zeros_like(typical)
    spread[columns[is_number]] = 1 / np.where(scale == 0, 1, scale)
    typical[columns[is_number]] = -offset * spread[columns[is_number]]
    return Ranges(typical - 3 * spread, typical, typical + 3 * spread, spread == 0)


@cached(8)
def _measured(data: Data, seed: int, features: tuple[Feature, ...]) -> Ranges:
    facts = []
    for feature, values in zip(features, split(data, seed).training[:].inputs.T, strict=True):
        known = np.sort(values[~np.isnan(values)]) if np.isfinite(values).any() else np.zeros(1)
        middle = known[len(known) // 2]
        typical = np.bincount(known.astype(int)).argmax() if feature.categories else middle
        typical = np.nan if len(known) < len(values) / 2 else typical
        facts.append((known[0], typical, known[-1], not np.any(known % 1)))
    return Ranges(*np.array(facts, np.float32).T)


def remarks(model: Model, rows: np.ndarray) -> list[list[Message]]:
    """For each row, its gaps and the categories that the network never learned from."""
    found: list[list[Message]] = [[] for _row in rows]
    if not (encoding := model.architecture.encoding):
        return found
    is_learned = model.weights["input/scale"] != 0
    for column, feature in enumerate(encoding.features):
        is_gap = np.isnan(rows[:, column])
        gap = Message("{column} is missing, so the mean stands in for it.", column=feature.name)
        if feature.categories:
            gap = Message("{column} is missing.", column=feature.name)
            learned = encoding.kinds[is_learned & (encoding.columns == column)]
            unseen = Message(
                "No training sample had this {column}, so it counts as none of those that did.",
                column=feature.name,
            )
            for row in np.flatnonzero(~is_gap & ~np.isin(rows[:, column], learned)):
                found[row].append(unseen)
        for row in np.flatnonzero(is_gap):
            found[row].append(gap)
    return found
