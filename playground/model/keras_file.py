"""A model from a file, whether it is one of ours or from someone's notebook."""

import math
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from playground.data import user_datasets
from playground.data.catalog import data_set
from playground.errors import PlaygroundError
from playground.experiment import Architecture, Data, Experiment
from playground.experiment.layers import Dense, Shape
from playground.model.keras_config import Scaling, translated
from playground.model.keras_storage import own_model, saved_model
from playground.model.model import Model, Weights

DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    OSError,
    EOFError,
    LookupError,
    ValueError,
    TypeError,
    AttributeError,
    ArithmeticError,
    RuntimeError,
)
Rename = Callable[[str], str]
_unowned = partial(user_datasets.renamed_for, "")


@dataclass(frozen=True)
class ModelFile:
    """A network from a file. Unless it is one of ours, the data that it is for is still unknown."""

    architecture: Architecture
    weights: Weights
    scaling: Scaling | None  # what it does to its input itself
    experiment: Experiment | None
    own_data: user_datasets.Description | None  # if that experiment is on someone's own data
    scalings: Weights | None = None  # from our notes, in which case `scaling` is not needed

    def suits(self, data: Data) -> bool:
        """A network from elsewhere is taken to be a classifier of plain numbers."""
        source = data_set(data)
        if self.scalings:
            return self.architecture == source.architecture(
                Experiment(data=data, layers=self.architecture.layers)
            )
        is_plain = all(each.is_plain for each in source.features)
        return is_plain and self.fits(source.shape, len(source.classes))

    def fits(self, shape: Shape, class_count: int) -> bool:
        """An image also fits a network that takes its pixels as one row, straight into a Dense."""
        own_shape = self.architecture.input_shape
        first = next(stage for stage in self.architecture.stages if stage.weight_shapes)
        fits_as_a_row = (
            own_shape == (math.prod(shape),)
            and isinstance(first.layer, Dense)
            and all(np.size(each) == 1 for each in self.scaling or ())
        )
        return (own_shape == shape or fits_as_a_row) and class_count == len(
            self.architecture.task.outputs
        )

    def model(self, experiment: Experiment, scale: Any = 1, offset: Any = 0) -> Model:
        """`scale` and `offset` are what its author did to the data before passing it in.

        From now on its own data is known here by shape and classes, which is enough to predict.
        """
        if self.experiment and self.own_data:
            user_datasets.remember(self.experiment.data.name, self.own_data.model_dump())
        if not self.suits(experiment.data):
            raise PlaygroundError("Its network does not fit its data. Export the model again.")
        if self.scalings:
            return Model(experiment, self.weights | self.scalings)
        own_scale, own_offset = self.scaling or (1, 0)
        channels = np.ones(data_set(experiment.data).shape[-1])
        scaling = {
            "input/scale": scale * own_scale,
            "input/offset": offset * own_scale + own_offset,
        }
        scaling = {path: (value * channels).astype(np.float32) for path, value in scaling.items()}
        return Model(experiment.changed(layers=self.architecture.layers), self.weights | scaling)


def read_file(file: Path | IO[bytes], data_name: Rename = _unowned) -> ModelFile:
    """Nothing is stored. Where it names someone's own data, `data_name` gives its name here."""
    try:
        with np.errstate(all="ignore"):
            found = _from_notes(file, data_name) or _from_layers(file, data_name)
    except DAMAGE:
        raise PlaygroundError(
            "It is damaged, or is not a .keras or .h5 file. Save it again with model.save."
        ) from None
    arrays = *(found.weights | (found.scalings or {})).values(), *(found.scaling or ())
    if not all(np.isfinite(each).all() for each in arrays):
        raise PlaygroundError("Some of its weights are not numbers. Train it again, more gently.")
    return found


def read_model(path: Path) -> Model:
    """For a file that is known to be one of ours."""
    found = read_file(path)
    assert found.experiment
    return found.model(found.experiment)


def _from_notes(file: Path | IO[bytes], data_name: Rename) -> ModelFile | None:
    with own_model(file) as opened:
        if opened is None:
            return None
        notes, arrays = opened
        experiment, own_data = _origin(notes, data_name)
        source = (
            own_data.data_set(Path()).with_target(experiment.data.target)
            if own_data
            else data_set(experiment.data)
        )
        architecture = source.architecture(experiment)
        weights = {
            f"{stage.name}/{name}": arrays.of_layer(stage.name, number, shape)
            for stage in architecture.stages
            for number, (name, shape) in enumerate(stage.weight_shapes.items())
        }
    shapes = dict.fromkeys(("input/scale", "input/offset"), architecture.scaled_shape[-1:])
    shapes |= {path: each.shape for path, each in source.task.output_scaling(None).items()}
    scalings = {
        path: np.array(notes["scaling"][path], np.float32).reshape(shape)
        for path, shape in shapes.items()
    }
    return ModelFile(architecture, weights, None, experiment, own_data, scalings)


def _from_layers(file: Path | IO[bytes], data_name: Rename) -> ModelFile:
    with saved_model(file) as saved:
        origin = _origin(saved.notes, data_name) if saved.notes else (None, None)
        found = ModelFile(*translated(saved), *origin)
    if (own := found.own_data) and not found.fits(own.shape, len(own.classes)):
        raise ValueError(own.shape)
    return found


def _origin(
    notes: dict[str, Any], data_name: Rename
) -> tuple[Experiment, user_datasets.Description | None]:
    experiment = Experiment.parse(notes["experiment"])
    if not user_datasets.is_own(experiment.data.name):
        return experiment, None
    renamed = experiment.with_settings("data", name=data_name(experiment.data.name))
    return renamed, user_datasets.Description.model_validate(notes["data"])
