"""Models as .keras files: stock layers from raw values to probabilities, which load anywhere."""

import json
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from playground.engine.backend import keras
from playground.engine.network import keras_layers, variables_of
from playground.engine.reading import FORMAT, NOTES
from playground.engine.records import Model


def as_keras(model: Model) -> Any:
    scaling = {name: model.weights[f"input/{name}"].tolist() for name in ("scale", "offset")}
    stack = keras.Sequential(
        [
            keras.Input(model.architecture.input_shape),
            keras.layers.Rescaling(**scaling, name="standardise"),
            *(layer for stage in model.architecture.stages for layer in keras_layers(stage)),
            keras.layers.Softmax(name="probabilities"),
        ]
    )
    for path, variable in variables_of(stack.layers).items():
        variable.assign(model.weights[path])
    return stack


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
