"""Reading a .keras file as data. Keras is not involved, so nothing in the file is ever executed."""

import io
import json
import zipfile
import zlib
from pathlib import Path

import h5py
import numpy as np

from playground.data.sizing import architecture_of
from playground.engine.records import Model, Weights
from playground.errors import PlaygroundError
from playground.experiment import Architecture, Experiment

NOTES = "playground.json"  # our own entry in the archive, which Keras passes over
FORMAT = 1


def read_model(path: Path) -> Model:
    try:
        with zipfile.ZipFile(path) as archive:
            if NOTES not in archive.namelist():
                raise PlaygroundError(
                    f"{path.name} was not saved by Neural Playground. "
                    "Make a model with: playground train small-cnn --out model.keras"
                )
            notes = json.loads(archive.read(NOTES))
            if notes["format"] != FORMAT:
                raise PlaygroundError(f"{path.name} is from a newer Neural Playground. Upgrade.")
            experiment = Experiment.parse(notes["experiment"])
            weights = _weights(archive.read("model.weights.h5"), architecture_of(experiment))
    except (zipfile.BadZipFile, zlib.error, OSError, KeyError, ValueError):
        raise PlaygroundError(
            f"{path.name} is damaged, or is not a .keras file. Copy or save it again."
        ) from None
    scaling = {f"input/{name}": np.array(v, np.float32) for name, v in notes["scaling"].items()}
    return Model(experiment, weights | scaling)


def _weights(content: bytes, architecture: Architecture) -> Weights:
    weights = {}
    with h5py.File(io.BytesIO(content)) as file:
        layers = {group["vars"].attrs["name"]: group["vars"] for group in file["layers"].values()}
        for stage in architecture.stages:
            for number, (name, shape) in enumerate(stage.weight_shapes.items()):
                stored = layers[stage.name][str(number)]
                if stored.shape != shape:
                    raise ValueError(name)
                weights[f"{stage.name}/{name}"] = np.array(stored, np.float32)
    return weights
