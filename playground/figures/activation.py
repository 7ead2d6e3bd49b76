"""An activation function's graph, with the sums that a unit really gets marked on it."""

import math

import numpy as np
from markupsafe import Markup

from playground.experiment import Stage
from playground.figures.html import macros
from playground.figures.plane import path_through

WIDTH, HEIGHT = 150, 80


def activated(stage: Stage, sums: np.ndarray) -> np.ndarray:
    """A test holds these to Keras's."""
    match stage.activation:
        case "relu":
            return np.maximum(sums, 0)
        case "leaky_relu":
            return np.where(sums > 0, sums, dict(stage.layer)["slope"] * sums)
        case "gelu":
            return sums * (1 + np.vectorize(math.erf)(sums / math.sqrt(2))) / 2
        case "tanh":
            return np.tanh(sums)
        case "sigmoid":
            return (1 + np.tanh(sums / 2)) / 2
    return sums


def graph(stage: Stage, sums: np.ndarray) -> Markup:
    reach = max(4, math.ceil(float(np.nan_to_num(np.abs(sums).max(), posinf=1e30))))
    across = np.linspace(-reach, reach, 61)
    curve = activated(stage, across)
    low, high = min(curve.min(), 0), curve.max()

    def places(values: np.ndarray) -> np.ndarray:
        up = (activated(stage, values) - low) / (high - low) * HEIGHT
        return np.column_stack([(values / reach + 1) * WIDTH / 2, up])

    dots = "".join(f"M{x:.1f} {HEIGHT - y:.1f}h0" for x, y in places(sums).tolist())
    zero = HEIGHT * high / (high - low)
    return macros("neurons").activation(
        path_through(places(across), HEIGHT), dots, zero, reach, high
    )
