"""Scoring a model on any data."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from playground.analysis.metrics import Predictions
from playground.api import data, processes
from playground.api.data import DataSource
from playground.data import user_datasets
from playground.data.catalog import DATA_SETS, data_set
from playground.data.samples import Samples
from playground.data.splits import split
from playground.errors import PlaygroundError
from playground.experiment import Data
from playground.model.model import Model
from playground.workers import rpc


@dataclass(frozen=True)
class Evaluation:
    accuracy: float
    count: int
    confusion: np.ndarray  # rows are true classes, columns predicted ones
    classes: tuple[str, ...]


def evaluate(model: Model, source: DataSource | None, **options: Any) -> Evaluation:
    worker = processes.predictor()
    if source is None:
        samples = _test_split(model, model.experiment.data.name)
    elif name := data.built_in(source):
        samples = _test_split(model, name)
    else:
        samples = _own(model, source, options)
    result = Predictions("test", samples, worker.call(rpc.probabilities, model, samples.inputs))
    return Evaluation(result.accuracy, len(samples), result.confusion, model.data_set.classes)


def check_source(source: DataSource) -> None:
    if isinstance(source, str) and not data.built_in(source) and not Path(source).exists():
        raise PlaygroundError(
            "{name} is neither a path nor one of {names}.", name=source, names=", ".join(DATA_SETS)
        )


def _test_split(model: Model, name: str) -> Samples:
    # Generated data is scored with the noise that the model learned from.
    settings = model.experiment.data if model.experiment.data.name == name else Data(name=name)
    own, other = model.data_set, data_set(settings)
    if (own.shape, own.classes) != (other.shape, other.classes):
        raise PlaygroundError(
            "The model was made for {own}, and {other} has another shape or other classes. "
            "Evaluate it on data like its own.",
            own=own.title,
            other=other.title,
        )
    data.fetch(settings)
    return split(settings, 0).test


def _own(model: Model, source: DataSource, options: dict[str, Any]) -> Samples:
    from playground.data.importing.imported_data import class_key

    check_source(source)
    own = model.data_set
    like_its_own: dict[str, Any] = {"features": own.features, "label": own.label or None}
    if own.is_image:
        like_its_own = {
            "size": own.shape[0],
            "colour": own.shape[-1] == 3,
            "ink": own.kind == "ink",
        }
    imported = data.read(source, **like_its_own | options, only_to_score=True)
    if (shape := imported.samples.inputs.shape[1:]) != own.shape:
        raise PlaygroundError(
            "The samples have the shape {shape}, and the model takes {own}. Use data like {title}.",
            shape=str(shape),
            own=str(own.shape),
            title=own.title,
        )

    train, test = imported.split()
    about = imported.describe("", len(train))
    # On the very data that it learned from, only the test split is fair.
    is_its_own = user_datasets.name_for(about, train, test) == model.experiment.data.name
    samples = test if is_its_own or imported.is_test is not None else imported.samples

    numbers = {str(n): n for n in range(len(own.classes)) if not own.stored_at}
    numbers |= {class_key(name): n for n, name in enumerate(own.classes)}
    if unknown := [name for name in imported.classes if class_key(name) not in numbers]:
        raise PlaygroundError(
            "The model has no class {name!r}. Its classes are {classes:.200}.",
            name=unknown[0],
            classes=", ".join(own.classes),
        )
    labels = np.array([numbers[class_key(name)] for name in imported.classes])[samples.labels]
    scale = own.brightest / about.brightest if own.is_image else 1
    return Samples.of(samples.inputs if scale == 1 else samples.inputs * scale, labels)
