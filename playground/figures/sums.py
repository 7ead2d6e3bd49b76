"""The arithmetic behind a layer's outputs, as data for static/sums.js to show under the pointer."""

import base64
from collections.abc import Sequence
from typing import Any

import numpy as np
from markupsafe import Markup

from playground.experiment import Stage
from playground.experiment.blocks import Skip
from playground.experiment.layers import (
    BATCH_NORM_EPSILON,
    BatchNorm,
    Conv,
    Dense,
    GlobalPool,
    Pool,
)
from playground.experiment.task import Task
from playground.figures import pictures
from playground.figures.diagram import activation_label
from playground.figures.html import macros
from playground.figures.weights import unit_name
from playground.formatting import significant
from playground.locale import N_, _, unfilled
from playground.model.model import Model, Weights

TERMS_SHOWN = 6
# The script's sentences. It fills in their values, which depend on where the pointer is.
WORDS = {
    "input": N_("Input, channel {channel}"),
    "paddedInput": N_("Input, channel {channel}, padded"),
    "pointAtPixel": N_("Output: point at a pixel"),
    "pointAtUnit": N_("Point at a unit"),
    "keys": N_("Outputs. Arrow keys move."),
    "play": N_("Slide the window"),
    "stop": N_("Stop sliding"),
    "added": N_("input {input} + change {change} = {sum}"),
    "skipped": N_("The input, which skips"),
    "change": N_("The change"),
    "patch": N_("Patch"),
    "filter": N_("Filter"),
    "channel": N_("Channel {channel}"),
    "channels": N_("Each input channel gives such a number. Click one to see its patch. Added up:"),
    "max": N_("The largest is {value}"),
    "average": N_("The average is {value}"),
    "unit": N_("Unit {number}"),
    "inputColumn": N_("Input"),
    "valueColumn": N_("Value"),
    "weightColumn": N_("Weight"),
    "productColumn": N_("Product"),
    "others": N_("the other {count}, together"),
    "sum": N_("{weighted} + bias {bias} = {sum}"),
    "activated": N_("{weighted} + bias {bias} = {sum}, and {activation} makes that {result}"),
    "off": N_("It is switched off, so it passes on 0 whatever this comes to."),
}


def sums(
    stage: Stage,
    weights: Weights,
    given: np.ndarray,
    result: np.ndarray,
    unit: int,
    task: Task | None = None,
    input_names: Sequence[str] = (),
) -> dict[str, Any] | None:
    """From the stage's input and output for one sample. None if it does no sums.

    The output layer's units are named by the task.
    """
    layer, own = (
        stage.layer,
        {name: weights[f"{stage.name}/{name}"] for name in stage.weight_shapes},
    )
    if isinstance(layer, Conv):
        margin = layer.margins(stage.input_shape)
        padded = np.pad(given, [*margin, (0, 0)])
        view = _window(padded, result[..., unit], (layer.size, layer.size), layer.stride)
        view |= {
            "filter": _packed(own["kernel"][..., unit]),
            "bias": float(own["bias"][unit]),
            "margin": margin,
        }
    elif isinstance(layer, Pool):
        view = _window(given[..., [unit]], result[..., unit], (layer.size, layer.size), layer.size)
        view |= {"pool": layer.mode, "first": unit}
    elif isinstance(layer, GlobalPool):
        view = _window(given[..., [unit]], result[None, [unit]], given.shape[:2], 1)
        view |= {"pool": layer.mode, "first": unit}
    elif isinstance(layer, Dense):
        view = _terms(given.reshape(-1, 1), own["kernel"], own["bias"], result)
    elif isinstance(layer, Skip):  # `given` holds both of its inputs
        if result.ndim == 1:
            view = _terms(given, np.ones_like(given), np.zeros_like(result), result)
            input_names = _("input"), _("change")
        else:
            view = _window(np.moveaxis(given[..., unit], 0, -1), result[..., unit], (1, 1), 1)
            view |= {"filter": _packed(np.ones((1, 1, 2))), "bias": 0, "adds": True}
    elif isinstance(layer, BatchNorm):
        # Once trained, it is one multiplication and one addition for each channel.
        scale = own["gamma"] / np.sqrt(own["moving_variance"] + BATCH_NORM_EPSILON)
        shift = own["beta"] - own["moving_mean"] * scale
        if given.ndim == 1:
            view = _terms(given[None], scale[None], shift, result)
        else:
            view = _window(given[..., [unit]], result[..., unit], (1, 1), 1)
            view |= {
                "filter": _packed(scale[unit].reshape(1, 1, 1)),
                "bias": float(shift[unit]),
                "first": unit,
            }
    else:
        return None
    if stage.name == "output" and task and task.outputs:
        view["names"] = [unit_name(stage, number, task) for number in range(len(task.outputs))]
    if input_names:
        view["inputNames"] = input_names
    return view | {
        "component": "sums",
        "name": stage.name,
        "unit": unit,
        "activation": str(activation_label(stage.activation)),
        "off": np.flatnonzero(weights.get(f"{stage.name}/mask", np.ones(0)) == 0).tolist(),
        "words": {name: unfilled(key) for name, key in WORDS.items()},
    }


def final_step(model: Model, sums: np.ndarray, prediction: np.ndarray) -> Markup:
    """From the output layer's sums to the prediction."""
    if model.task.classes:
        return softmax_table(sums, prediction, model.task.classes)
    if model.task.picture_shape:
        return macros("inside").note(
            _("Times {brightest}, that is a pixel.", brightest=model.data_set.brightest)
        )
    if not model.data_set.is_standardised:
        return Markup()
    scale, offset = (model.weights[f"target/{name}"].item() for name in ("scale", "offset"))
    text = _(
        "{sum} × standard deviation {scale} + mean {offset} = {value}",
        sum=significant(sums.item(), 4),
        **{name: model.task.label_text(v) for name, v in (("scale", scale), ("offset", offset))},
        value=model.task.prediction_text(prediction),
    )
    return pictures.heading(_("Back to the units of {target}", target=model.task.outputs[0])) + text


def softmax_table(scores: np.ndarray, probabilities: np.ndarray, classes: Sequence[str]) -> Markup:
    # Taking the top score from all of them changes no share, and keeps the powers finite.
    shift = float(scores.max()) if abs(scores.max()) > 30 else 0
    powers = np.exp(scores.astype(float) - shift)
    total = significant(powers.sum(), 4)
    written = (significant(power, 4) for power in powers)
    rows = [
        (name, f"{score:.3f}", power, f"{power} ÷ {total} = {share:.2%}")
        for name, score, power, share in zip(classes, scores, written, probabilities, strict=True)
    ]
    power = _("e^(score − {top:.3f})", top=shift) if shift else _("e^score")
    table = pictures.table((_("Class"), _("Score"), power, _("Share of the total")), rows)
    return pictures.heading(_("Softmax turns the scores into probabilities")) + table


def _window(
    given: np.ndarray, result: np.ndarray, size: Sequence[int], stride: int
) -> dict[str, Any]:
    return {
        "input": _packed(given),
        "output": _packed(result[..., None]),
        "size": size,
        "stride": stride,
    }


def _terms(
    given: np.ndarray, kernel: np.ndarray, bias: np.ndarray, result: np.ndarray
) -> dict[str, Any]:
    """For each unit its largest terms, and the sum of the rest. All of them would be megabytes."""
    products = np.ascontiguousarray((given * kernel).T)  # (units, inputs)
    count = min(TERMS_SHOWN, products.shape[1])
    largest = np.argpartition(-np.abs(products), count - 1, axis=1)[:, :count]
    units = np.arange(len(products))[:, None]
    inputs = np.broadcast_to(given, kernel.shape)[largest, units]
    rest = products.sum(axis=1, dtype=float) - products[units, largest].sum(axis=1, dtype=float)
    return {
        "terms": _packed(
            np.stack(
                [largest if len(kernel) > 1 else units, inputs, kernel[largest, units]], axis=-1
            )
        ),
        "rest": rest.tolist(),
        "others": len(kernel) - count,
        "biases": bias.tolist(),
        "output": _packed(result[None, :, None]),
    }


def _packed(array: np.ndarray) -> dict[str, Any]:
    content = base64.b64encode(array.astype("<f4").tobytes()).decode()
    return {"shape": array.shape, "float32": content}
