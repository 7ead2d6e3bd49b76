"""Scoring a model on any data."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from playground.analysis.metrics import Predictions
from playground.api import data, processes
from playground.api.data import DataSource
from playground.data import user_datasets
from playground.data.baseline import baseline_of
from playground.data.catalog import DATA_SETS, data_set
from playground.data.dataset import DataSet
from playground.data.samples import Samples
from playground.data.splits import split
from playground.errors import PlaygroundError
from playground.experiment import Data
from playground.model.model import Model
from playground.workers import rpc

if TYPE_CHECKING:
    from playground.data.importing import ImportedData


@dataclass(frozen=True)
class Evaluation:
    """The measures of another task are None."""

    count: int
    baseline: float | None  # of always answering the commonest class or the mean, if that is known
    accuracy: float | None = None
    confusion: np.ndarray | None = None  # rows are true classes, columns predicted ones
    classes: tuple[str, ...] | None = None
    rmse: float | None = None
    mae: float | None = None
    r2: float | None = None


def evaluate(model: Model, source: DataSource | None, **options: Any) -> Evaluation:
    worker = processes.predictor()
    if source is None:
        samples = _test_split(model, model.experiment.data.name)
    elif name := data.built_in(source):
        samples = _test_split(model, name)
    else:
        samples = _own(model, source, options)
    outputs = worker.call(rpc.predict, model, samples.inputs)
    is_known = model.data_set.is_here
    baseline = baseline_of(model.experiment).score(samples) if is_known else None
    measures = Predictions.of(model.task, "test", samples, outputs).measures()
    return Evaluation(len(samples), baseline, **measures)


def check_source(source: DataSource) -> None:
    if isinstance(source, str) and not data.built_in(source) and not Path(source).exists():
        raise PlaygroundError(
            "{name} is neither a path nor one of {names}.", name=source, names=", ".join(DATA_SETS)
        )


def _test_split(model: Model, name: str) -> Samples:
    # Generated data is scored with the noise that the model learned from.
    settings = (
        model.experiment.data
        if model.experiment.data.name == name
        else Data(name=name, target=model.experiment.data.target)
    )
    own, other = model.data_set, data_set(settings)
    if (own.shape, own.task, own.features) != (other.shape, other.task, other.features):
        raise PlaygroundError(
            "The model was made for {own}, and {other} has another shape or other labels. "
            "Evaluate it on data like its own.",
            own=own.title,
            other=other.title,
        )
    data.fetch(settings)
    return split(settings, 0).test


def _own(model: Model, source: DataSource, options: dict[str, Any]) -> Samples:
    check_source(source)
    own = model.data_set
    imported = data.read(source, **_like(own, source) | options, only_to_score=True)
    if (shape := imported.samples.inputs.shape[1:]) != own.shape:
        raise PlaygroundError(
            "The samples have the shape {shape}, and the model takes {own}. Use data like {title}.",
            shape=str(shape),
            own=str(own.shape),
            title=own.title,
        )
    # On the very data that it learned from, only the test split is fair.
    for each in _as_it_may_have_been_added(imported):
        test = each.split()[1]
        if user_datasets.name_for(*each.contents()) == model.experiment.data.name:
            return _in_its_terms(test, each, own)
    samples, test = (
        _in_its_terms(s, imported, own) for s in (imported.samples, imported.split()[1])
    )
    if own.is_here and not own.is_image:  # such as a copy of a built-in table
        own_test = split(model.experiment.data, 0).test
        if np.array_equal(own_test.inputs, test.inputs, equal_nan=True):
            return test
    return samples if imported.is_test is None else test


def _like(own: DataSet, source: DataSource) -> dict[str, Any]:
    """The options that read data as the model's own was read."""
    if own.is_image:
        look = {"size": own.shape[0], "colour": own.shape[-1] == 3, "ink": own.kind == "ink"}
        return look | {"task": own.task.labelling.name}
    has_label = own.label and not isinstance(source, tuple | list)
    return {
        "features": own.feature_names,
        "categorical": [each.name for each in own.features if each.categories],
        "numeric": [each.name for each in own.features if not each.categories],
        "task": own.task.name,
        **({"label": own.label} if has_label else {}),
    }


def _as_it_may_have_been_added(imported: "ImportedData") -> list["ImportedData"]:
    """Without its rare classes; or, as format 1 had it, without the rows that have gaps."""
    from playground.data.importing import Options

    inputs = imported.samples.inputs
    masks = [imported.in_common_classes(Options())]
    if inputs.ndim == 2 and not (is_whole := ~np.isnan(inputs).any(axis=1)).all():
        masks += [is_whole] * bool(is_whole.any())
    return [imported.only(mask) for mask in masks]


def _in_its_terms(samples: Samples, imported: "ImportedData", own: DataSet) -> Samples:
    """With the model's own numbers for classes and categories, and its own brightness."""
    from playground.data.importing.labels import class_key
    from playground.data.importing.new_rows import category_numbers

    inputs, labels = samples.inputs, samples.labels
    if own.classes:
        numbers = {str(n): n for n in range(len(own.classes)) if not own.stored_at}
        numbers |= {class_key(name): n for n, name in enumerate(own.classes)}
        if unknown := [name for name in imported.classes if class_key(name) not in numbers]:
            raise PlaygroundError(
                "The model has no class {name!r}. Its classes are {classes:.200}.",
                name=unknown[0],
                classes=", ".join(own.classes),
            )
        labels = np.array([numbers[class_key(name)] for name in imported.classes])[labels]
    if own.is_image:
        scale = own.brightest / imported.brightest
        return Samples.of(inputs if scale == 1 else inputs * scale, labels)
    inputs = inputs.astype(np.float32)
    for values, given, feature in zip(inputs.T, imported.features, own.features, strict=True):
        if given.categories:
            known = ~np.isnan(values)
            values[known] = category_numbers(given.categories, feature)[values[known].astype(int)]
    return Samples.of(inputs, labels)
