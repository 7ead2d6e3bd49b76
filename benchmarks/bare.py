"""The yardstick: one traced TensorFlow step, with nothing around it.

Weights are in variables, Adam is TensorFlow's fused in-place one, pooling comes before the bias and
the activation, shapes are fixed, and nothing is measured or checked.
"""

import time

import numpy as np
import tensorflow as tf

from playground.data.sizing import architecture_of, total_steps
from playground.data.splits import splits_of
from playground.engine.plan import plan_for


def forward(stages, weights, values, dtype):
    values, finish = tf.cast(values, dtype), lambda values: values
    for stage in stages:
        layer, own = stage.layer, [tf.cast(each, dtype) for each in weights[stage.name]]
        if layer.kind == "pool":
            values = tf.nn.max_pool2d(values, layer.size, layer.size, "VALID")
            continue
        values = finish(values)
        if layer.kind == "dropout":
            values, finish = tf.nn.dropout(values, layer.rate), lambda values: values
            continue
        if layer.kind == "conv":
            values = tf.nn.conv2d(values, own[0], layer.stride, layer.padding.upper())
        else:
            values = tf.reshape(values, (values.shape[0], -1)) @ own[0]
        activation = getattr(tf.nn, stage.activation, tf.identity)

        def finish(values, bias=own[1], activation=activation):
            return activation(tf.nn.bias_add(values, bias))

    return tf.cast(finish(values), "float32")


def samples_per_second(experiment, steps):
    """In the precision that the engine would choose."""
    architecture, size = architecture_of(experiment), experiment.training.batch_size
    is_mixed = plan_for(architecture, total_steps(experiment), "CPU").precision != "float32"
    samples, rng = splits_of(experiment).training[:], np.random.default_rng(0)
    inputs, labels = tf.constant(samples.inputs), tf.constant(samples.labels)
    weights = {
        stage.name: [
            tf.Variable(rng.normal(0, 0.05, shape), dtype="float32")
            for shape in stage.weight_shapes.values()
        ]
        for stage in architecture.stages
    }
    variables = tf.nest.flatten(weights)
    slots = [[tf.Variable(tf.zeros_like(each)) for _ in range(2)] for each in variables]

    @tf.function(autograph=False)
    def step(rows):
        batch = tf.cast(tf.gather(inputs, rows), "float32") / float(samples.inputs.max())
        with tf.GradientTape() as tape:
            logits = forward(
                architecture.stages, weights, batch, "bfloat16" if is_mixed else "float32"
            )
            loss = tf.nn.sparse_softmax_cross_entropy_with_logits(tf.gather(labels, rows), logits)
        gradients = tape.gradient(loss, variables)
        for variable, (m, v), gradient in zip(variables, slots, gradients, strict=True):
            settings = {"lr": 0.001, "beta1": 0.9, "beta2": 0.999, "epsilon": 1e-7}
            powers = {"beta1_power": 0.0, "beta2_power": 0.0}
            tf.raw_ops.ResourceApplyAdam(
                var=variable.handle, m=m.handle, v=v.handle, grad=gradient, **settings, **powers
            )

    batches = [tf.constant(rows) for rows in rng.integers(len(samples), size=(steps, size))]
    for rows in batches[: steps // 4]:
        step(rows)
    started = time.perf_counter()
    for rows in batches:
        step(rows)
    return steps * size / (time.perf_counter() - started)
