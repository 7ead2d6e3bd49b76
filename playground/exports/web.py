"""A model in TensorFlow.js's layers format, and one page that runs it with no server."""

import base64
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from playground.analysis.rows import ranges_of
from playground.errors import PlaygroundError
from playground.experiment.layers import BATCH_NORM_EPSILON
from playground.model.model import Model

TFJS_VERSION = "4.22.0"
TFJS_URL = f"https://cdn.jsdelivr.net/npm/@tensorflow/tfjs@{TFJS_VERSION}/dist/tf.min.js"
TFJS_INTEGRITY = "sha384-vE8hbVJ4lezako5rlvE7bY0BVzWlFhZncPlckrqNwcUQpVtgbENTgZ8TBbnPjZre"
TFJS_NAMES = {"negative_slope": "alpha"}  # its settings are Keras 2's

_templates = Environment(
    loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
)


def web_files(model: Model, name: str) -> dict[str, bytes]:
    from playground.data.preprocessing.normalization import frame_for  # SciPy is slow to import

    if model.architecture.pretrained:
        raise PlaygroundError(
            "A web page cannot carry the pretrained backbone. Export it as keras, onnx or tflite."
        )
    if (
        not model.architecture.is_chain
        or model.task.picture_shape
        or any(s.label for s in model.architecture.stages)
    ):
        raise PlaygroundError(
            "A web page cannot carry blocks, skips or an autoencoder. "
            "Export it as keras, onnx or tflite."
        )
    source, (layers, arrays) = model.data_set, _layers_and_weights(model)
    topology = {"class_name": "Sequential", "config": {"name": "model", "layers": layers}}
    specs = [
        {"name": path, "shape": array.shape, "dtype": "float32"} for path, array in arrays.items()
    ]
    weights = b"".join(array.astype("<f4").tobytes() for array in arrays.values())
    stem = "model" if name == "index.html" else Path(name).stem
    manifest = [{"paths": [f"{stem}.weights.bin"], "weights": specs}]

    typical_row = ranges_of(model).typical if source.features else ()
    # A page opened from a file may not fetch its neighbours, so it carries its own copy.
    about = {
        "modelTopology": topology,
        "weightSpecs": specs,
        "weights": base64.b64encode(weights).decode(),
        **{key: getattr(source, key) for key in ("kind", "shape", "classes", "label", "brightest")},
        "features": [
            {
                "name": each.name,
                "categories": each.categories,
                "typical": "" if np.isnan(typical) else f"{typical:.6g}",
            }
            for each, typical in zip(source.features, typical_row, strict=True)
        ],
        "frame": asdict(frame_for(source.shape[0])) if source.kind == "ink" else None,
    }
    page = _templates.get_template("page.html").render(
        about=about, tfjs_url=TFJS_URL, tfjs_integrity=TFJS_INTEGRITY
    )
    description = {"format": "layers-model", "modelTopology": topology, "weightsManifest": manifest}
    return {
        name: page.encode(),
        f"{stem}.json": json.dumps(description).encode(),
        f"{stem}.weights.bin": weights,
    }


def _layers_and_weights(model: Model) -> tuple[list[dict[str, Any]], dict[str, np.ndarray]]:
    layers: list[dict[str, Any]] = []
    arrays: dict[str, np.ndarray] = {}

    def add(kind: str, name: str, **config: Any) -> None:
        first = {} if layers else {"batch_input_shape": [None, *model.data_set.shape]}
        layers.append({"class_name": kind, "config": {"name": name, **config, **first}})

    def rescale(name: str, scale: Any, offset: Any) -> None:
        """TensorFlow.js cannot rescale each channel by itself, but a batch normalisation can."""
        add("BatchNormalization", name)
        scale, offset = np.atleast_1d(scale, offset)
        arrays[f"{name}/gamma"], arrays[f"{name}/beta"] = scale, offset
        arrays[f"{name}/moving_mean"] = np.zeros_like(scale)
        arrays[f"{name}/moving_variance"] = np.full_like(scale, 1 - BATCH_NORM_EPSILON)

    scaling = model.weights["input/scale"], model.weights["input/offset"]
    if (encoding := model.architecture.encoding) and not encoding.is_plain:
        inputs = *encoding.arrays.values(), encoding.for_gaps(*scaling)
        add("Encode", "encode", plan=np.column_stack(inputs).tolist())
    rescale("standardise", *scaling)
    for stage in model.architecture.stages:
        for name, (kind, arguments) in stage.in_keras().items():
            add(
                kind,
                name,
                **{
                    TFJS_NAMES.get(key, key): [value] * 2 if key == "size" else value
                    for key, value in arguments.items()
                },
            )
        paths = (f"{stage.name}/{each}" for each in stage.weight_shapes)
        arrays |= {path: model.weights[path] for path in paths}
    for name, (kind, arguments) in model.task.final_layer(model.weights).items():
        if kind == "Rescaling":
            rescale(name, **arguments)
        else:
            add(kind, name, **arguments)
    return layers, arrays
