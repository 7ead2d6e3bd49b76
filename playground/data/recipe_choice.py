"""Which recipe suits some data, and how a recipe is fitted to the data's size."""

import math

import numpy as np

from playground.data import sizing
from playground.data.catalog import data_set
from playground.data.dataset import DataSet
from playground.data.splits import split_sizes
from playground.experiment import Data, Experiment
from playground.experiment.recipes import DEFAULT, recipes
from playground.experiment.task import Classification, Regression

TABLE = "table"
PENALTIES = {Classification: (0.5, 0.3), Regression: (2, 1.5)}  # L1 and L2, times the rows


def usual_recipe(source: DataSet) -> str:
    """Data sets with the same usual recipe can share any network."""
    if source.is_image:
        return DEFAULT
    if source.kind == "table" or (source.label and not source.settings):
        return TABLE
    return "spirals" if source.classes else "curve"


def validation_share_for(source: DataSet) -> float:
    return 0.05 if source.size >= 10_000 else 0.1 if usual_recipe(source) == TABLE else 0.2


def on_data(experiment: Experiment, name: str) -> Experiment:
    """Only the data changes, except in a recipe that fits itself to its data."""
    moved = sizing.suited(experiment.with_settings("data", name=name))
    return _table(name) if is_self_fitting(experiment) else moved


def is_self_fitting(experiment: Experiment) -> bool:
    """Once it has been edited, it is the user's own."""
    return experiment.name == TABLE and experiment == _table(experiment.data.name)


def _table(name: str) -> Experiment:
    """The fewer the rows, the more the penalty counts. docs/benchmarks.md has how it was tuned."""
    recipe = recipes()[TABLE].experiment
    share = validation_share_for(data_set(Data(name=name)))
    base = sizing.suited(recipe.with_settings("data", name=name, validation_share=share))
    rows = split_sizes(base.data)[0]
    batch_size = 32 if rows < 1000 else 64 if rows < 5000 else 256
    steps = np.interp(rows, [1000, 3000, 50_000], [600, 2000, 5000])
    l1, l2 = (float(f"{each / rows:.2g}") for each in PENALTIES[type(data_set(base.data).task)])
    epochs = max(round(steps / math.ceil(rows / batch_size)), 5)
    return base.with_settings("training", batch_size=batch_size, epochs=epochs, l1=l1, l2=l2)
