"""Gradients and compiling, in TensorFlow or in JAX."""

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


def compiled(function: Function, xla: bool) -> Function:
    """Compile `function(arrays, *batches)`. The first axis of each batch may vary in length."""
    if USES_JAX:
        return jax.jit(function)
    traced = None

    def call(arrays: Any, *batches: Tensor) -> Any:
        nonlocal traced
        if traced is None:  # tracing is slow, so do it once for batches of every length
            signature = _signature([arrays], batches)
            traced = tf.function(function, signature, autograph=False, jit_compile=xla)
        return traced(arrays, *batches)

    return call


def _signature(fixed: list[Any], batches: tuple[Tensor, ...]) -> list[Any]:
    specs = keras.tree.map_structure(lambda each: tf.TensorSpec(each.shape, each.dtype), fixed)
    return specs + [tf.TensorSpec([None, *each.shape[1:]], each.dtype) for each in batches]


def fused(function: Function) -> Function:
    """Within a compiled function, merge this part's many small operations into a few."""
    return function if USES_JAX else tf.function(function, autograph=False, jit_compile=True)


def repeated(step: Function, xla: bool) -> Function:
    """Compile `carry = step(carry, index, *batches)` into `run(carry, count, *batches)`."""
    if not xla:
        return _one_at_a_time(step)

    def loop(arrays: Any, *batches: Tensor) -> Any:
        carry, count = arrays
        return keras.ops.while_loop(
            lambda index, _: index < count,
            lambda index, carry: (index + 1, step(carry, index, *batches)),
            (0, carry),
        )[1]

    run = compiled(loop, xla=True)
    return lambda carry, count, *batches: run(
        (carry, keras.ops.convert_to_tensor(count, "int32")), *batches
    )


def _one_at_a_time(step: Function) -> Function:
    """Python does the looping. Inside a compiled loop, JAX's CPU convolutions crawl, and
    TensorFlow gives some of the pooling gradients a kernel that is five times slower."""
    traced = None

    def run(carry: Any, count: int, *batches: Tensor) -> Any:
        nonlocal traced
        layout = keras.tree.map_structure(lambda _: 0, carry)  # or the trace would keep the weights

        def flat_step(index: Tensor, values: list[Tensor], *given: Tensor) -> list[Tensor]:
            after = step(keras.tree.pack_sequence_as(layout, values), index, *given)
            return [index + 1, *keras.tree.flatten(after)]

        index, values = to_device(np.int32(0)), keras.tree.flatten(carry)
        traced = traced or _unchecked(flat_step, index, values, *batches)
        for _ in range(count):
            index, *values = traced(index, values, *batches)
        return keras.tree.pack_sequence_as(layout, values)

    return run


def _unchecked(
    function: Function, index: Tensor, values: list[Tensor], *batches: Tensor
) -> Function:
    """Compile for such arguments. A tf.function would check them, at half a millisecond a call.

    TensorFlow has no public way to skip that, so pyproject.toml allows only versions that have
    been tried with call_flat.
    """
    if USES_JAX:
        return jax.jit(function)
    graph = tf.function(function, _signature([index, values], batches), autograph=False)
    concrete = graph.get_concrete_function()
    return lambda index, values, *batches: concrete.inference_fn.call_flat(
        index, *values, *batches, *concrete.captured_inputs
    )
