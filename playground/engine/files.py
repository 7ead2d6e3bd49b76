"""Models as .keras files: stock layers from raw values to probabilities, which load anywhere."""

import json
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from playground.data.sizing import architecture_of
from playground.engine.backend import keras, to_numpy
from playground.engine.network import keras_layers, variables_of
from playground.engine.records import Model
from playground.errors import PlaygroundError
from playground.experiment import Architecture, Experiment

NOTES = "playground.json"  # an extra entry in the archive, which Keras passes over
FORMAT = 1


def as_keras(model: Model) -> Any:
    scaling = {name: model.weights[f"input/{name}"].tolist() for name in ("scale", "offset")}
    stack = _stack(model.architecture, scaling)
    for path, variable in variables_of(stack.layers).items():
        variable.assign(model.weights[path])
    return stack


def _stack(architecture: Architecture, scaling: dict[str, list[float]]) -> Any:
    return keras.Sequential(
        [
            keras.Input(architecture.input_shape),
            keras.layers.Rescaling(**scaling, name="standardise"),
            *(layer for stage in architecture.stages for layer in keras_layers(stage)),
            keras.layers.Softmax(name="probabilities"),
        ]
    )


def save(model: Model, path: Path) -> None:
    stack = as_keras(model)
    notes = {
        "format": FORMAT,
        "experiment": model.experiment.model_dump(),
        "scaling": {name: getattr(stack.layers[0], name) for name in ("scale", "offset")},
    }
    # Written aside and then moved, so that a failure leaves an older file whole.
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch) / "model.keras"
        stack.save(draft)
        with zipfile.ZipFile(draft, "a") as archive:
            archive.writestr(NOTES, json.dumps(notes, default=list))
        draft.replace(path)


def load(path: Path) -> Model:
    """The network is rebuilt from our notes, so nothing in the file is ever executed."""
    try:
        with zipfile.ZipFile(path) as archive:
            if NOTES not in archive.namelist():
                raise PlaygroundError(
                    f"{path.name} was not saved by Neural Playground. "
                    "Make a model with: playground train small-cnn --out model.keras"
                )
            notes = json.loads(archive.read(NOTES))
        if notes["format"] != FORMAT:
            raise PlaygroundError(f"{path.name} is from a newer Neural Playground. Upgrade yours.")
        experiment = Experiment.parse(notes["experiment"])
        stack = _stack(architecture_of(experiment), notes["scaling"])
        stack.load_weights(path)
    except (zipfile.BadZipFile, OSError, KeyError, ValueError):
        raise PlaygroundError(
            f"{path.name} is damaged, or is not a .keras file. Copy or save it again."
        ) from None
    weights = to_numpy({path: each.value for path, each in variables_of(stack.layers).items()})
    scaling = {f"input/{name}": np.array(v, np.float32) for name, v in notes["scaling"].items()}
    return Model(experiment, weights | scaling)
