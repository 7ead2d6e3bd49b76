"""Models as files: stock layers from raw values to predictions, which load anywhere."""

import io
import json
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from playground.data import user_datasets
from playground.engine.backbones.running import as_one_model
from playground.engine.backend import keras
from playground.engine.network import Attend, keras_layers, read_by, variables_of
from playground.experiment.architecture import INPUT
from playground.experiment.layers import KerasLayer
from playground.model.keras_storage import FORMAT, NOTES
from playground.model.model import Model


def _described(model: Model) -> dict[str, KerasLayer]:
    scaling = {name: model.weights[f"input/{name}"].tolist() for name in ("scale", "offset")}
    layers: dict[str, KerasLayer] = {
        "input": ("InputLayer", {"batch_shape": (None, *model.architecture.sample_shape)}),
        "standardise": ("Rescaling", scaling),
    }
    for stage in model.architecture.stages:
        layers |= stage.in_keras()
    return layers | model.task.final_layer(model.weights)


def as_keras(model: Model) -> Any:
    first, *others = keras_layers(_described(model))
    if model.architecture.is_chain:
        stack = keras.Sequential([first, *_encoder(model), *others])
    else:
        stack = _with_branches(model, first.output, {layer.name: layer for layer in others})
    for path, variable in variables_of(others).items():
        variable.assign(model.weights[path])
    return stack


def _with_branches(model: Model, inputs: Any, layers: dict[str, Any]) -> Any:
    x = inputs
    for layer in *_encoder(model), layers["standardise"]:
        x = layer(x)
    outputs = {INPUT: x}
    for stage in model.architecture.stages:
        x = read_by(stage, outputs)
        for layer in map(layers.__getitem__, stage.in_keras()):
            x = layer.call(x) if isinstance(layer, Attend) else layer(x)  # as stock operations
        outputs[stage.name] = x
    for name in model.task.final_layer(model.weights):
        x = layers[name](x)
    return keras.Model(inputs, x)


def _encoder(model: Model) -> list[Any]:
    """Nothing, unless there is a backbone, or the data has categories or gaps."""
    if networks := model.architecture.pretrained:
        return [as_one_model(networks, model.data_set)]
    encoding = model.architecture.encoding
    if not encoding or encoding.is_plain:
        return []
    rows = keras.Input(model.architecture.sample_shape, name="rows")
    for_gaps = encoding.for_gaps(model.weights["input/scale"], model.weights["input/offset"])
    return [keras.Model(rows, encoding.apply(rows, for_gaps, keras.ops), name="encode")]


def backbone_file(model: Model) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        _encoder(model)[0].save(path := Path(scratch) / "backbone.keras")
        return path.read_bytes()


def keras_file(model: Model) -> bytes:
    notes = {
        "format": FORMAT,
        "experiment": model.experiment.model_dump(),
        "data": user_datasets.Description.of(model.data_set).model_dump(),
        "scaling": {
            path: array.tolist()
            for path, array in model.weights.items()
            if path.endswith(("/scale", "/offset"))
        },
    }
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "model.keras"
        as_keras(model).save(path)
        with zipfile.ZipFile(path) as archive:
            entries = {name: archive.read(name) for name in archive.namelist()}
    # Keras writes out every setting that it has, and its older versions refuse the newer ones.
    config, described = json.loads(entries["config.json"]), _described(model)
    for layer in config["config"]["layers"]:
        for inner in layer["config"].get("layers", ())[:1]:  # the encoder's input
            inner["config"] = {key: inner["config"][key] for key in ("name", "batch_shape")}
        if (name := layer["config"]["name"]) in described:
            layer["config"] = {"name": name, "dtype": "float32", **described[name][1]}
    entries |= {"config.json": json.dumps(config).encode(), NOTES: json.dumps(notes).encode()}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, entry in entries.items():
            archive.writestr(name, entry)
    return content.getvalue()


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
    onnx.helper.set_model_props(
        converted, {key: json.dumps(each) for key, each in _names(model).items()}
    )
    return converted.SerializeToString()


def tflite_file(model: Model) -> bytes:
    content = io.BytesIO(_exported(model, "litert"))
    with zipfile.ZipFile(content, "a") as archive:  # LiteRT's own way to attach files to a model
        archive.writestr("labels.txt", "\n".join(model.task.outputs))
        if features := _names(model).get("features"):
            archive.writestr("features.json", json.dumps(features))
    return content.getvalue()


def _names(model: Model) -> dict[str, Any]:
    """What the numbers that go in and come out stand for."""
    source = model.data_set
    names = {
        "classes": source.classes,
        "target": source.label,
        "features": [{"name": f.name, "categories": f.categories} for f in source.features],
    }
    return {key: each for key, each in names.items() if each}


def _exported(model: Model, format: str) -> bytes:
    stack = as_keras(model)
    stack(np.zeros((1, *model.architecture.sample_shape), np.float32))  # exporters need it called
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "model.tflite"
        stack.export(str(path), format=format, verbose=False)
        return path.read_bytes()
