"""Which recipe suits some data, and how a recipe is fitted to the data's size."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np

from playground.data import sizing
from playground.data.caches import cached
from playground.data.catalog import data_set
from playground.data.dataset import DataSet
from playground.data.splits import split, split_sizes
from playground.errors import PlaygroundError
from playground.experiment import Data, Experiment
from playground.experiment.layers import Dense
from playground.experiment.recipes import DEFAULT, recipes

TABLE, PHOTOS, SMALL_PHOTOS = "table", "photos", "photos-small"
MANY_ROWS = 2000
LEAST_SKEW = 2


def usual_recipe(source: DataSet) -> str:
    """Data sets with the same usual recipe can share any network."""
    if source.is_image:
        return PHOTOS if source.has_large_photos else DEFAULT
    if source.kind == "table" or (source.label and not source.settings):
        return TABLE
    return "spirals" if source.classes else "curve"


def validation_share_for(source: DataSet) -> float:
    return (
        0.05 if source.size >= 10_000 else {TABLE: 0.1, PHOTOS: 0.07}.get(usual_recipe(source), 0.2)
    )


def on_data(experiment: Experiment, name: str) -> Experiment:
    """The settings stay as far as they can, except in a recipe that fits itself to its data."""
    if is_self_fitting(experiment):
        return _fitted(experiment.name, name)
    moved, task = (
        experiment.with_settings("data", name=name),
        data_set(experiment.data.changed(name=name)).task,
    )
    if name != experiment.data.name and data_set(moved.data).kind != "points":
        moved = moved.with_settings("data", inputs="")  # they were made of other columns
    with suppress(PlaygroundError):  # a file may name data that is not on this computer
        if data_set(experiment.data).task.name != task.name:
            moved = moved.with_settings("training", loss=task.losses[0])
    return sizing.suited(moved)


def is_self_fitting(experiment: Experiment) -> bool:
    """Once it has been edited, it is the user's own."""
    with suppress(PlaygroundError):
        return experiment.name in FITTERS and experiment == _fitted(
            experiment.name, experiment.data.name
        )
    return False


@cached(32)
def logarithms(data: Data) -> str:
    """Further inputs for the training split's skewed columns, such as incomes. Standardised, most
    of their values would be squeezed together by the few huge ones."""
    source, terms = data_set(data), []
    rows = (
        split(data, 0).training[:20_000].inputs.astype(float)
        if source.features
        else np.zeros((0, 0))
    )
    for number, (feature, values) in enumerate(zip(source.features, rows.T, strict=True), start=1):
        known = values[~np.isnan(values)]
        if feature.categories or len(np.unique(known)) <= 20 or known.min() < 0:
            continue
        if np.mean((known - known.mean()) ** 3) > LEAST_SKEW * known.std() ** 3:
            power = np.clip(round(np.log10(np.quantile(known[known > 0], 0.1))), -9, 9)
            terms.append(f"log:{number}:{np.format_float_positional(10.0**power, trim='-')}")
    return " ".join(terms[:40])


def _fitted(recipe: str, name: str) -> Experiment:
    source = data_set(Data(name=name))
    share = validation_share_for(source)
    base = recipes()[recipe].experiment.with_settings("data", name=name, validation_share=share)
    return FITTERS[recipe](sizing.suited(base), source)


def _photos(steps: int, base: Experiment, source: DataSet) -> Experiment:
    epochs = max(round(steps / sizing.steps_per_epoch(base)), 8)
    return base.with_settings("training", epochs=epochs)


def _table(base: Experiment, source: DataSet) -> Experiment:
    """The fewer the rows, the more a penalty helps. docs/benchmarks.md tells how it was tuned."""
    base = base.with_settings("data", inputs=logarithms(base.data.changed(inputs="")))
    rows = split_sizes(base.data)[0]
    batch_size = 32 if rows < 1000 else 64 if rows < 5000 else 256
    steps = np.interp(rows, [1000, 3000, 50_000], [1000, 2500, 5000])
    l1, l2 = (2 / len(source.classes), 0.3) if source.classes else (2.5, 1.5)
    if rows >= MANY_ROWS:
        base = base.changed(layers=[*base.layers, Dense(units=32)])
    return base.with_settings(
        "training",
        learning_rate=0.01 if rows >= MANY_ROWS else 0.003,
        batch_size=batch_size,
        epochs=max(round(steps / math.ceil(rows / batch_size)), 5),
        l1=float(f"{l1 / rows:.2g}"),
        l2=float(f"{l2 / rows:.2g}"),
    )


FITTERS: dict[str, Callable[[Experiment, DataSet], Experiment]] = {
    TABLE: _table,
    PHOTOS: partial(_photos, 600),
    SMALL_PHOTOS: partial(_photos, 400),
}
