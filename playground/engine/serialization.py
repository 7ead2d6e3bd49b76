"""Models as files: stock layers from raw values to probabilities, which load anywhere."""

import io
import json
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from playground.data import user_datasets
from playground.engine.backend import keras
from playground.engine.network import keras_layers, variables_of
from playground.model.keras_file import FORMAT, NOTES
from playground.model.model import Model


def as_keras(model: Model) -> Any:
    scaling = {name: model.weights[f"input/{name}"].tolist() for name in ("scale", "offset")}
    stack = keras.Sequential(
        [
            keras.Input(model.architecture.input_shape, name="input"),
            keras.layers.Rescaling(**scaling, name="standardise"),
            *(layer for stage in model.architecture.stages for layer in keras_layers(stage)),
            keras.layers.Softmax(name="probabilities"),
        ]
    )
    for path, variable in variables_of(stack.layers).items():
        variable.assign(model.weights[path])
    return stack


def keras_file(model: Model) -> bytes:
    notes = {
        "format": FORMAT,
        "experiment": model.experiment.model_dump(),
        "data": user_datasets.description(model.data_set),
    }
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "model.keras"
        as_keras(model).save(path)
        with zipfile.ZipFile(path, "a") as archive:
            archive.writestr(NOTES, json.dumps(notes))
        return path.read_bytes()


def onnx_file(model: Model) -> bytes:
    import onnx

    converted = onnx.load_from_string(_exported(model, "onnx"))
    # GELU comes out as Erfc, which ONNX does not have. It is 1 - Erf.
    nodes, make = [], onnx.helper.make_node
    for node in converted.graph.node:
        if node.op_type == "Erfc":
            erf, one = f"{node.name}/erf", f"{node.name}/one"
            nodes += [make("Constant", [], [one], value_float=1.0), make("Erf", node.input, [erf])]
            node = make("Sub", [one, erf], node.output)
        nodes.append(node)
    del converted.graph.node[:]
    converted.graph.node.extend(nodes)
    onnx.checker.check_model(converted)
    onnx.helper.set_model_props(converted, {"classes": json.dumps(model.data_set.classes)})
    return converted.SerializeToString()


def tflite_file(model: Model) -> bytes:
    content = io.BytesIO(_exported(model, "litert"))
    with zipfile.ZipFile(content, "a") as archive:  # LiteRT's own way to attach files to a model
        archive.writestr("labels.txt", "\n".join(model.data_set.classes))
    return content.getvalue()


def _exported(model: Model, format: str) -> bytes:
    stack = as_keras(model)
    stack(np.zeros((1, *model.architecture.input_shape), np.float32))  # exporters need it called
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "model.tflite"
        stack.export(str(path), format=format, verbose=False)
        return path.read_bytes()
