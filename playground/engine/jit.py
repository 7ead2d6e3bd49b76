"""Gradients, compiling and two operations that matter for speed, in TensorFlow or in JAX."""

from typing import Any

import numpy as np

from playground.engine.backend import USES_JAX, Function, Tensor, keras, to_device

if USES_JAX:
    import jax
else:
    import tensorflow as tf


def gradients(function: Function, at: Any) -> tuple[Any, Any]:
    """For a function that returns (value, extras): the value's gradients, and the extras."""
    if USES_JAX:
        return jax.grad(function, has_aux=True)(at)
    with tf.GradientTape() as tape:
        tape.watch(at)
        value, extras = function(at)
    return tape.gradient(value, at, unconnected_gradients="zero"), extras


def take(array: Tensor, indices: Tensor) -> Tensor:
    """Along the first axis. Keras's own spends six more operations on negative indices."""
    return array[indices] if USES_JAX else tf.gather(array, indices)


def cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    """For each row. TensorFlow finds the gradient in the same operation."""
    if USES_JAX:
        return -(targets * jax.nn.log_softmax(logits)).sum(axis=1)
    return tf.raw_ops.SoftmaxCrossEntropyWithLogits(features=logits, labels=targets).loss


def fused(function: Function) -> Function:
    """Within a compiled function, merge this part's many small operations into a few."""
    return function if USES_JAX else tf.function(function, autograph=False, jit_compile=True)


def compiled(function: Function, xla: bool) -> Function:
    """Compile `function(arrays, *samples)`. Any number of samples needs only one trace."""
    if USES_JAX:
        return jax.jit(function)
    traces: dict[tuple, Function] = {}

    def call(arrays: Any, *samples: Tensor) -> Any:
        shapes = tuple(each.shape for each in keras.tree.flatten(arrays))
        if shapes not in traces:
            signature = _signature(arrays, samples)
            traces[shapes] = tf.function(function, signature, autograph=False, jit_compile=xla)
        return traces[shapes](arrays, *samples)

    return call


def repeated(step: Function, xla: bool) -> Function:
    """Compile `carry = step(carry, index, batches, *samples)`, to be called with a count."""
    if not xla:
        return _one_at_a_time(step)

    def loop(arrays: Any, *samples: Tensor) -> Any:
        carry, count, batches = arrays
        return keras.ops.while_loop(
            lambda index, _: index < count,
            lambda index, carry: (index + 1, step(carry, index, batches, *samples)),
            (0, carry),
        )[1]

    run = compiled(loop, xla=True)
    return lambda carry, count, batches, *samples: run(
        (carry, to_device(np.int32(count)), batches), *samples
    )


def _one_at_a_time(step: Function) -> Function:
    """Python does the looping. Inside a compiled loop, JAX's CPU convolutions crawl, and
    TensorFlow gives some of the pooling gradients a kernel that is five times slower."""
    traces: dict[tuple, Function] = {}

    def run(carry: Any, count: int, batches: Any, *samples: Tensor) -> Any:
        # Without the arrays, or the trace would keep them.
        layout = keras.tree.map_structure(lambda _: 0, (0, carry, batches))

        def flat_step(arrays: list[Tensor], *given: Tensor) -> list[Tensor]:
            index, before, coming = keras.tree.pack_sequence_as(layout, arrays)
            return [index + 1, *keras.tree.flatten(step(before, index, coming, *given))]

        values, shapes = [to_device(np.int32(0)), *keras.tree.flatten(carry)], batches[0].shape
        if shapes not in traces:
            traces[shapes] = _unchecked(flat_step, [*values, *batches], samples)
        for _ in range(count):
            values = traces[shapes]([*values, *batches], *samples)
        return keras.tree.pack_sequence_as(layout[1], values[1:])

    return run


def _unchecked(function: Function, arrays: list[Tensor], samples: tuple[Tensor, ...]) -> Function:
    """Compile for such arguments. A tf.function would check them, at half a millisecond a call.

    TensorFlow has no public way to skip that, so pyproject.toml allows only versions that have
    been tried with call_flat.
    """
    if USES_JAX:
        return jax.jit(function)
    graph = tf.function(function, _signature(arrays, samples), autograph=False)
    concrete = graph.get_concrete_function()
    call, captured = concrete.inference_fn.call_flat, concrete.captured_inputs
    return lambda arrays, *samples: call(*arrays, *samples, *captured)


def _signature(arrays: Any, samples: tuple[Tensor, ...]) -> list[Any]:
    specs = keras.tree.map_structure(lambda each: tf.TensorSpec(each.shape, each.dtype), arrays)
    return [specs, *(tf.TensorSpec([None, *each.shape[1:]], each.dtype) for each in samples)]
