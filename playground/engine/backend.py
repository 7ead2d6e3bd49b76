"""All that differs between TensorFlow and JAX: devices, gradients and compiling."""

import os
import platform
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

# These are read when the libraries load, so they come before the imports.
os.environ.setdefault("KERAS_BACKEND", "tensorflow")
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
if platform.machine().lower() in ("x86_64", "amd64"):
    # TensorFlow leaves oneDNN off on some processors where it speeds convolutions up by half.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")

# Keras and TensorFlow import these if they can, at a cost of two seconds and 300 MB.
_unneeded = {"jax", "pandas", "sklearn", "scipy", "matplotlib"} - set(sys.modules)
if os.environ["KERAS_BACKEND"] == "tensorflow":
    sys.modules.update(dict.fromkeys(_unneeded))  # type: ignore[arg-type]

import keras  # noqa: E402

for _name in _unneeded:
    if sys.modules.get(_name) is None:
        sys.modules.pop(_name, None)

from playground.errors import PlaygroundError  # noqa: E402

__all__ = ["keras"]  # the engine takes Keras from here, so that the lines above come first

Tensor = Any
Function = Callable[..., Any]
USES_JAX = keras.backend.backend() == "jax"

if USES_JAX:
    import jax
elif keras.backend.backend() == "tensorflow":
    import tensorflow as tf
else:
    raise PlaygroundError("KERAS_BACKEND must be tensorflow or jax. Change it, or unset it.")


@cache
def devices() -> list[str]:
    """What can train here, the fastest first."""
    gpu = jax.default_backend() == "gpu" if USES_JAX else tf.config.list_physical_devices("GPU")
    return ["GPU", "CPU"] if gpu else ["CPU"]


def nearest(device: str) -> str:
    """In a cluster, a slice of a run on the GPU may land on a worker that has none."""
    return device if device in devices() else "CPU"


def gpu_has_bfloat16() -> bool:
    """NVIDIA's cards have it from compute capability 8 on."""
    if USES_JAX:
        return float(getattr(jax.devices()[0], "compute_capability", 0)) >= 8
    details = tf.config.experimental.get_device_details(tf.config.list_physical_devices("GPU")[0])
    return details.get("compute_capability", (0, 0)) >= (8, 0)


def on(device: str) -> AbstractContextManager[None]:
    return keras.device(f"{device.lower()}:0")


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
            signature = [
                keras.tree.map_structure(lambda a: tf.TensorSpec(a.shape, a.dtype), arrays)
            ]
            signature += [tf.TensorSpec([None, *each.shape[1:]], each.dtype) for each in batches]
            traced = tf.function(function, signature, autograph=False, jit_compile=xla)
        return traced(arrays, *batches)

    return call


def fused(function: Function) -> Function:
    """Within a compiled function, merge this part's many small operations into a few."""
    return function if USES_JAX else tf.function(function, autograph=False, jit_compile=True)


def repeated(step: Function, xla: bool) -> Function:
    """Compile `carry = step(carry, index, *batches)` into `run(carry, count, *batches)`."""
    if USES_JAX and not xla:
        # JAX has only XLA, whose CPU convolutions crawl inside a loop. So loop outside it.
        one_step = jax.jit(step)

        def run_singly(carry: Any, count: int, *batches: Tensor) -> Any:
            for index in range(count):
                carry = one_step(carry, index, *batches)
            return carry

        return run_singly

    def loop(arrays: Any, *batches: Tensor) -> Any:
        carry, count = arrays
        return keras.ops.while_loop(
            lambda index, _: index < count,
            lambda index, carry: (index + 1, step(carry, index, *batches)),
            (0, carry),
        )[1]

    run = compiled(loop, xla)
    return lambda carry, count, *batches: run(
        (carry, keras.ops.convert_to_tensor(count, "int32")), *batches
    )


def to_device(arrays: Any) -> Any:
    return keras.tree.map_structure(keras.ops.convert_to_tensor, arrays)


def to_numpy(tensors: Any) -> Any:
    return keras.tree.map_structure(keras.ops.convert_to_numpy, tensors)
