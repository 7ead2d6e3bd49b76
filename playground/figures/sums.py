"""The arithmetic behind a layer's outputs, as data for static/sums.js to show under the pointer."""

import base64
from typing import Any

import numpy as np

from playground.experiment import Stage
from playground.experiment.layers import (
    ACTIVATIONS,
    BATCH_NORM_EPSILON,
    BatchNorm,
    Conv,
    Dense,
    GlobalPool,
    Pool,
)
from playground.figures import pictures
from playground.model.model import Weights

TERMS_SHOWN = 6


def sums(
    stage: Stage, weights: Weights, given: np.ndarray, result: np.ndarray, unit: int
) -> dict[str, Any] | None:
    """From the stage's input and output for one sample. None if it does no sums."""
    layer, own = (
        stage.layer,
        {name: weights[f"{stage.name}/{name}"] for name in stage.weight_shapes},
    )
    if isinstance(layer, Conv):
        margin = layer.margins(stage.input_shape)
        padded = np.pad(given, [*margin, (0, 0)])
        view = _window(padded, result[..., unit], layer.size, layer.stride)
        view |= {
            "filter": _packed(own["kernel"][..., unit]),
            "bias": float(own["bias"][unit]),
            "margin": margin,
        }
    elif isinstance(layer, Pool):
        view = _window(given[..., [unit]], result[..., unit], layer.size, layer.size)
        view |= {"pool": layer.mode, "first": unit}
    elif isinstance(layer, GlobalPool):
        view = _window(given[..., [unit]], result[None, [unit]], given.shape[0], 1)
        view |= {"pool": layer.mode, "first": unit}
    elif isinstance(layer, Dense):
        view = _terms(given.reshape(-1, 1), own["kernel"], own["bias"], result)
    elif isinstance(layer, BatchNorm):
        # Once trained, it is one multiplication and one addition for each channel.
        scale = own["gamma"] / np.sqrt(own["moving_variance"] + BATCH_NORM_EPSILON)
        shift = own["beta"] - own["moving_mean"] * scale
        if given.ndim == 1:
            view = _terms(given[None], scale[None], shift, result)
        else:
            view = _window(given[..., [unit]], result[..., unit], 1, 1)
            view |= {
                "filter": _packed(scale[unit].reshape(1, 1, 1)),
                "bias": float(shift[unit]),
                "first": unit,
            }
    else:
        return None
    bend = None if stage.activation == "none" else ACTIVATIONS[stage.activation]
    return {"component": "sums", "name": stage.name, "unit": unit, "activation": bend, **view}


def softmax_table(scores: np.ndarray, probabilities: np.ndarray, classes: tuple[str, ...]) -> str:
    # Taking the top score from all of them changes no share, and keeps the powers finite.
    shift = float(scores.max()) if abs(scores.max()) > 30 else 0
    powers = np.exp(scores.astype(float) - shift)
    rows = [
        (name, f"{score:.3f}", f"{power:.4g}", f"{power:.4g} ÷ {powers.sum():.4g} = {share:.2%}")
        for name, score, power, share in zip(classes, scores, powers, probabilities, strict=True)
    ]
    power = f"e^(score − {shift:.3f})" if shift else "e^score"
    table = pictures.table(("Class", "Score", power, "Share of the total"), rows)
    return pictures.heading("Softmax turns the scores into probabilities") + table


def _window(given: np.ndarray, result: np.ndarray, size: int, stride: int) -> dict[str, Any]:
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
