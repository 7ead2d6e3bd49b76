"""Asking a model questions. Nothing here is compiled, so even the first answer is quick."""

import numpy as np

from playground.engine.backend import keras, to_device, to_numpy
from playground.engine.network import network_for
from playground.engine.records import Model
from playground.experiment import Architecture

BATCH_BYTES = 40_000_000  # small enough to stay in the processor's cache


def in_batches(count: int, architecture: Architecture) -> list[slice]:
    size = int(np.clip(BATCH_BYTES // architecture.bytes_per_sample, 16, 5000))
    return [slice(start, start + size) for start in range(0, count, size)]


def activations(model: Model, inputs: np.ndarray) -> dict[str, np.ndarray]:
    """Every stage's output by name, and "probabilities"."""
    outputs = network_for(model.architecture).outputs(to_device(model.weights), to_device(inputs))
    return to_numpy(outputs | {"probabilities": keras.ops.softmax(outputs["output"])})


def probabilities(model: Model, inputs: np.ndarray) -> np.ndarray:
    network, weights = network_for(model.architecture), to_device(model.weights)
    parts = [
        keras.ops.softmax(network.outputs(weights, to_device(inputs[rows]))["output"])
        for rows in in_batches(len(inputs), network.architecture)
    ]
    return np.concatenate(to_numpy(parts))
