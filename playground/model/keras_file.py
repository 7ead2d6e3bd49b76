"""Reading a .keras file as data. Keras is not involved, so nothing in the file is ever executed."""

import io
import json
import math
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

import h5py
import numpy as np

from playground.data import user_datasets
from playground.data.catalog import data_set
from playground.errors import PlaygroundError
from playground.experiment import Architecture, Data, Experiment
from playground.experiment.layers import Dense, Shape
from playground.model.keras_config import ParsedModel, Read, parse_config
from playground.model.model import Model, Weights

NOTES = "playground.json"  # our own entry in the archive, which Keras passes over
FORMAT = 1
MAX_BYTES = {"config.json": 2_000_000, NOTES: 2_000_000, "model.weights.h5": 200_000_000}
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    OSError,
    EOFError,
    LookupError,
    ValueError,
    TypeError,
    AttributeError,
    RecursionError,
)
Rename = Callable[[str], str]
_unowned = partial(user_datasets.renamed_for, "")


@dataclass(frozen=True)
class ModelFile:
    """A network from a file. Unless it is one of ours, the data that it is for is still unknown."""

    architecture: Architecture
    weights: Weights
    scaling: tuple[np.ndarray, np.ndarray] | None  # the scale and offset that it applies itself
    experiment: Experiment | None

    def suits(self, data: Data) -> bool:
        source, own_shape = data_set(data), self.architecture.input_shape
        shapes = [source.shape, (math.prod(source.shape),)]
        fits = own_shape == source.shape or (
            own_shape in shapes and self._starts_dense(source.shape)
        )
        return fits and len(source.classes) == self.architecture.class_count

    def _starts_dense(self, shape: Shape) -> bool:
        first = next(stage for stage in self.architecture.stages if stage.weight_shapes)
        return isinstance(first.layer, Dense) and np.size((self.scaling or (1,))[0]) in (
            1,
            shape[-1],
        )

    def model(self, experiment: Experiment, scale: Any = 1, offset: Any = 0) -> Model:
        """`scale` and `offset` are what its author did to the data before passing it in."""
        own_scale, own_offset = self.scaling or (1, 0)
        channels = np.ones(data_set(experiment.data).shape[-1])
        scaling = {
            "input/scale": scale * own_scale,
            "input/offset": offset * own_scale + own_offset,
        }
        scaling = {path: (value * channels).astype(np.float32) for path, value in scaling.items()}
        return Model(experiment.changed(layers=self.architecture.layers), self.weights | scaling)


def read_file(file: Path | IO[bytes], data_name: Rename = _unowned) -> ModelFile:
    """Where it names someone's own data, `data_name` says what that is called here."""
    try:
        with zipfile.ZipFile(file) as archive:
            for entry in archive.infolist():
                if entry.file_size > MAX_BYTES.get(entry.filename, math.inf):
                    raise PlaygroundError(
                        f"Its {entry.filename} is over {MAX_BYTES[entry.filename] / 1e6:.0f} MB. "
                        "Use a smaller model."
                    )
            config = json.loads(archive.read("config.json"))
            experiment = (
                _experiment(json.loads(archive.read(NOTES)), data_name)
                if NOTES in archive.namelist()
                else None
            )
            with h5py.File(io.BytesIO(archive.read("model.weights.h5"))) as stored:
                return _built(parse_config(config, _Readers(stored)), experiment)
    except DAMAGE:
        raise PlaygroundError(
            "It is damaged, or is not a .keras file. Save it again with Keras 3."
        ) from None


def read_model(path: Path) -> Model:
    """For a file that is known to be one of ours."""
    found = read_file(path)
    assert found.experiment
    return found.model(found.experiment)


def _experiment(notes: dict[str, Any], data_name: Rename) -> Experiment:
    if notes["format"] != FORMAT:
        raise PlaygroundError("It is from a newer Neural Playground. Upgrade to open it.")
    experiment = Experiment.parse(notes["experiment"])
    if user_datasets.is_own(experiment.data.name):
        name = data_name(experiment.data.name)
        user_datasets.remember(name, notes["data"])
        return experiment.with_settings("data", name=name)
    return experiment


def _built(chain: ParsedModel, experiment: Experiment | None) -> ModelFile:
    *hidden, last = chain.links
    assert isinstance(last.layer, Dense)
    shape = (*chain.shape, 1) if len(chain.shape) == 2 else chain.shape
    layers = Experiment.parse({"layers": [link.layer for link in hidden]}).layers
    architecture = Architecture(layers, shape, last.layer.units)
    # Asking for the stages checks the limits, before any weight is read.
    weights = {
        f"{stage.name}/{name}": array
        for stage, link in zip(architecture.stages, chain.links, strict=True)
        for name, array in link.weights(stage.weight_shapes).items()
    }
    if not all(np.isfinite(array).all() for array in weights.values()):
        raise PlaygroundError("Some of its weights are not numbers. Train it again, more gently.")
    return ModelFile(
        architecture,
        weights,
        None if chain.scale is None else (chain.scale, chain.offset),
        experiment,
    )


class _Readers:
    """Keras stores a layer's arrays under its class's name, counting up: dense, dense_1."""

    def __init__(self, stored: h5py.File) -> None:
        self._stored, self._seen = stored, Counter[str]()

    def __call__(self, kind: str) -> Read:
        name = re.sub("(?<=[a-z])(?=[A-Z][a-z])", "_", kind).lower()
        folder = f"{name}_{self._seen[name]}" if self._seen[name] else name
        self._seen[name] += 1

        def read(number: int, shape: Shape) -> np.ndarray:
            node = self._stored
            for part in ("layers", folder, "vars", str(number)):
                # HDF5 can point into other files on this computer; a model has no need to.
                if not isinstance(node.get(part, getlink=True), h5py.HardLink):
                    raise KeyError(part)
                node = node[part]
            if node.shape != shape or node.dtype.kind != "f" or node.external or node.is_virtual:
                raise ValueError(folder)
            return np.array(node, np.float32)

        return read
