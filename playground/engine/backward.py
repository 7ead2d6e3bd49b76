"""A backward pass taken slowly, layer by layer, keeping every number on the way."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from playground.data.samples import Samples
from playground.engine import backend, jit, training
from playground.engine.backend import Function, Tensor, keras, to_device, to_numpy
from playground.engine.features import network_inputs
from playground.engine.network import Tensors, network_for, read_by, standardised
from playground.engine.objectives import objective_for
from playground.engine.training_pass import seed_dropout
from playground.experiment import Architecture, Experiment
from playground.experiment.architecture import INPUT
from playground.experiment.layers import Dropout
from playground.model.backward import Backward, NextStep, Trace
from playground.model.model import Model
from playground.model.train_state import Phase, TrainState

ops = keras.ops


def of_samples(model: Model, samples: Samples) -> Backward:
    """As the network answers: with no dropout, and batch normalisation's running averages."""
    inputs = to_device(network_inputs(model.experiment, samples.inputs))
    return _backward(
        model,
        inputs,
        objective_for(model.task).targets(inputs, to_device(samples.labels)),
        len(samples),
        None,
    )


def of_next_step(experiment: Experiment, state: TrainState, phase: Phase, device: str) -> Backward:
    """With the very batch, warps and dropout that the step will have."""
    model, device = Model(experiment, state.weights), backend.nearest(device)
    with backend.on(device):
        batch = training.next_batch(experiment, state.step, state.weights["input/scale"], device)
        draw = _dropout(model.architecture, len(batch.inputs), batch.plan.xla)
        masks = draw(to_device(model.weights), batch.seed)
        backward = _backward(model, batch.inputs, batch.labels, batch.size, masks)
    after = training.advance(experiment, state, phase, 1, device).state
    rate = phase.rates(np.array([state.step])).item()
    return replace(backward, next_step=NextStep(state, after, rate, batch.plan.precision))


@lru_cache(maxsize=4)
def _dropout(architecture: Architecture, count: int, xla: bool) -> Function:
    """What each dropout layer multiplies by. From one seed, XLA draws other numbers."""
    network = network_for(architecture)

    def masks(weights: Tensors, seed: Tensor) -> Tensors:
        with network.using(weights) as scope:
            seed_dropout(network, scope, seed)
            return {
                s.name: network.layers[s.name][0](ops.ones((count, *s.input_shape)), training=True)
                for s in architecture.stages
                if isinstance(s.layer, Dropout)
            }

    return jit.compiled(masks, xla=xla)


def _backward(
    model: Model, inputs: Tensor, labels: Tensor, count: int, masks: Tensors | None
) -> Backward:
    """With `masks`, as in training. Any samples after the first `count` only fill the batch."""
    architecture, weights = model.architecture, to_device(model.weights)
    network, objective = network_for(architecture), objective_for(model.task)
    given = standardised(weights, inputs, architecture.encoding)
    activations = {
        stage.name: network.layers[stage.name][-1]
        for stage in architecture.stages
        if stage.activation != "none"
    }

    def mean_loss(at: Tensors) -> tuple[Tensor, tuple[Tensors, Tensors, Tensor]]:
        sums, outputs = {}, {INPUT: given}
        with network.using(weights | at):
            for stage, (name, layers) in zip(
                architecture.stages, network.layers.items(), strict=True
            ):
                values = read_by(stage, outputs)
                for layer in layers[:-1] if name in activations else layers:
                    if masks and name in masks:
                        values = values * masks[name]
                    else:
                        values = layer(values, training=masks is not None)
                sums[name] = values
                values = activations[name](values) if name in activations else values
                values = outputs[name] = values + at[name]
        losses = objective.losses(values, labels, weights, model.experiment.training)[:count]
        return ops.mean(losses), (sums, outputs, losses)

    # The gradient at a layer's output is the gradient at a nudge of zero added to it.
    nudges = {s.name: ops.zeros((len(inputs), *s.output_shape)) for s in architecture.stages}
    learned = {path: weights[path] for path in network.trainable}
    gradients, (sums, outputs, losses) = jit.gradients(mean_loss, nudges | learned)

    def rows(values: Tensor) -> np.ndarray:
        return to_numpy(values)[:count].reshape(count, -1)

    traces, flat = [], {name: rows(values) for name, values in outputs.items()}
    for stage in architecture.stages:
        name, read = stage.name, [flat[each] for each in stage.reads]
        slopes = _slopes(activations.get(name, ops.copy), sums[name])
        inputs = np.hstack(read) if read[1:] else read[0]
        traces.append(
            Trace(inputs, rows(sums[name]), rows(slopes), flat[name], rows(gradients[name]))
        )
    predictions = objective.prediction(outputs["output"], weights)
    by_sample = (each[:count] for each in to_numpy([predictions, labels, losses]))
    return Backward(
        model, traces, to_numpy({path: gradients[path] for path in learned}), *by_sample
    )


def _slopes(function: Any, sums: Tensor) -> Tensor:
    return jit.gradients(lambda at: (ops.sum(function(at)), None), sums)[0]
