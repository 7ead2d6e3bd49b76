"""Adversarial examples: gradient descent on the pixels, with the weights held still."""

from functools import lru_cache

import numpy as np

from playground.engine import jit
from playground.engine.backend import Function, Tensor, keras, to_device, to_numpy
from playground.engine.network import Tensors, network_for
from playground.experiment import Architecture
from playground.model.model import Model

STEPS = 30


def fooled(model: Model, pixels: np.ndarray, wanted: int, most: float) -> np.ndarray:
    """The picture, with each value changed by `most` at most, towards the wanted class."""
    gradient, weights = _gradient(model.architecture), to_device(model.weights)
    target = to_device(np.eye(len(model.task.classes), dtype=np.float32)[[wanted]])
    changed = pixels[None].astype(np.float32)
    low, high = (np.clip(changed + each, 0, model.data_set.brightest) for each in (-most, most))
    for size in np.linspace(most / 3, most / 30, STEPS, dtype=np.float32):
        slope = to_numpy(gradient(weights, to_device(changed), target))
        changed = np.clip(changed - size * np.sign(slope), low, high)
    return changed[0]


@lru_cache(maxsize=4)
def _gradient(architecture: Architecture) -> Function:
    network = network_for(architecture)

    def gradient(weights: Tensors, pixels: Tensor, target: Tensor) -> Tensor:
        def loss(at: Tensor) -> tuple[Tensor, None]:
            return keras.ops.sum(
                jit.cross_entropy(network.outputs(weights, at)["output"], target)
            ), None

        return jit.gradients(loss, pixels)[0]

    return jit.compiled(gradient, xla=False)
