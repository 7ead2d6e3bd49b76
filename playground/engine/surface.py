"""The loss on training samples, at weights that the network does not have."""

from functools import lru_cache

import numpy as np

from playground.engine import jit
from playground.engine.backend import Function, Tensor, keras, to_device, to_numpy
from playground.engine.features import network_splits
from playground.engine.network import Tensors, network_for
from playground.engine.objectives import objective_for
from playground.experiment import Architecture, Experiment, Training
from playground.model.model import Model
from playground.model.surface import Slice


def of_line(model: Model, places: np.ndarray, count: int) -> np.ndarray:
    """At each pair of a weight and a bias, all in one go."""
    samples = network_splits(model.experiment).training[:count]
    network, objective = network_for(model.architecture), objective_for(model.task)
    unchanged = {"output/kernel": np.ones((1, 1), "f"), "output/bias": np.zeros(1, "f")}
    weights = to_device(model.weights | unchanged)
    inputs = to_numpy(network.outputs(weights, to_device(samples.inputs))["output"])
    sums = (places[:, :1] * inputs.T + places[:, 1:]).astype(np.float32).reshape(-1, 1)
    labels = np.tile(samples.labels, len(places))
    losses = objective.losses(
        to_device(sums), to_device(labels), weights, model.experiment.training
    )
    return to_numpy(losses).reshape(len(places), -1).mean(axis=1)


def of_slice(experiment: Experiment, plane: Slice, places: np.ndarray, count: int) -> np.ndarray:
    samples, t = network_splits(experiment).training[:count], experiment.training
    architecture = Model(experiment, plane.origin).architecture
    loss = _mean_loss(architecture, Training(loss=t.loss, label_smoothing=t.label_smoothing))
    batch = to_device((samples.inputs, samples.labels))
    return np.array([to_numpy(loss(to_device(plane.weights_at(at)), *batch)) for at in places])


@lru_cache(maxsize=4)
def _mean_loss(architecture: Architecture, training: Training) -> Function:
    network, objective = network_for(architecture), objective_for(architecture.task)

    def loss(weights: Tensors, inputs: Tensor, labels: Tensor) -> Tensor:
        sums = network.outputs(weights, inputs)["output"]
        return keras.ops.mean(
            objective.losses(sums, objective.targets(inputs, labels), weights, training)
        )

    return jit.compiled(loss, xla=False)
