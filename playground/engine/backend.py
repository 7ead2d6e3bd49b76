"""Loading Keras on TensorFlow or JAX, and what the devices here can do."""

import os
import platform
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from numpy._core._multiarray_umath import __cpu_features__

from playground.errors import PlaygroundError
from playground.locale import Message
from playground.workers import gpu
from playground.workers.rpc import GpuError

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

try:
    import keras
except ImportError as error:
    if "msvcp140" not in str(error):
        raise
    raise PlaygroundError(
        "TensorFlow needs msvcp140_1.dll, which Windows comes without. Install the Microsoft "
        "Visual C++ Redistributable from https://aka.ms/vs/17/release/vc_redist.x64.exe, "
        "and start again."
    ) from None
finally:
    for _name in _unneeded:
        if sys.modules.get(_name) is None:
            sys.modules.pop(_name, None)

__all__ = ["keras"]  # the engine takes Keras from here, so that the lines above come first

Tensor = Any
Function = Callable[..., Any]
USES_JAX = keras.backend.backend() == "jax"

# By default, NVIDIA's cards multiply float32 as TF32, which keeps 10 of its 23 bits.
if USES_JAX:
    import jax

    jax.config.update("jax_default_matmul_precision", "float32")
elif keras.backend.backend() == "tensorflow":
    import tensorflow as tf

    tf.config.experimental.enable_tensor_float_32_execution(False)
else:
    raise PlaygroundError("KERAS_BACKEND must be tensorflow or jax. Change it, or unset it.")


def devices() -> list[str]:
    """What can train here, the fastest first."""
    return ["GPU", "CPU"] if not gpu.has_failed() and _gpu_works() else ["CPU"]


def gpu_problem() -> Message | None:
    """Why a GPU that was found is not among the devices."""
    return _gpu_failure().message if "GPU" not in devices() and gpu.has_failed() else None


def nearest(device: str) -> str:
    """In a cluster, a slice of a run on the GPU may land on a worker that has none."""
    if device == "CPU" or device in devices():
        return device
    if gpu.has_failed():
        raise _gpu_failure()
    return "CPU"


@contextmanager
def on(device: str) -> Iterator[None]:
    """Compute there. Whatever goes wrong with a GPU comes out as a GpuError."""
    if device == "GPU":
        gpu.send(gpu.Signal.IN_USE)
    try:
        with _placed_on(device):
            yield
    except Exception as error:
        if device != "GPU" or not _is_from_device(error):
            raise
        traceback.print_exc()
        if _is_out_of_memory(error):  # it will still do for a smaller network
            raise GpuError(
                "The GPU ran out of memory, so the CPU trains instead. "
                "A smaller network or batch may fit."
            ) from None
        gpu.give_up()
        raise _gpu_failure() from None


def _gpu_failure() -> GpuError:
    return GpuError(
        "The GPU failed, so the CPU trains until the next start. "
        "The card or its driver may be too old for cuDNN."
    )


def _placed_on(device: str) -> Any:
    return jax.default_device(device.lower()) if USES_JAX else tf.device(f"{device}:0")


def _is_from_device(error: Exception) -> bool:
    kind = jax.errors.JaxRuntimeError if USES_JAX else tf.errors.OpError
    return isinstance(error, kind) or _is_out_of_memory(error)


def _is_out_of_memory(error: Exception) -> bool:
    if USES_JAX:  # which raises more than one kind of error for it
        return "RESOURCE_EXHAUSTED" in str(error)
    return isinstance(error, tf.errors.ResourceExhaustedError)


def _finds_gpu() -> bool:
    if USES_JAX:
        return jax.default_backend() == "gpu"
    return bool(tf.config.list_physical_devices("GPU"))


@cache
def _gpu_works() -> bool:
    """A card can be listed and yet be of no use. This needs cuDNN, cuBLAS and XLA's compiler."""

    def compute(images: Tensor, kernel: Tensor) -> Tensor:
        maps = keras.ops.reshape(keras.ops.conv(images, kernel), (-1, 8))
        return keras.ops.log(keras.ops.matmul(maps, kernel[0, 0]))

    try:
        if not _finds_gpu():
            return False
        with on("GPU"):
            compiled = jax.jit(compute) if USES_JAX else tf.function(compute, jit_compile=True)
            ones = to_device((np.ones((2, 8, 8, 8), "float32"), np.ones((3, 3, 8, 8), "float32")))
            np.testing.assert_allclose(to_numpy(compiled(*ones)), np.log(3 * 3 * 8 * 8), rtol=1e-3)
    except Exception:
        traceback.print_exc()
        gpu.give_up()
    return not gpu.has_failed()


def gpu_has_bfloat16() -> bool:
    """NVIDIA's cards have it from compute capability 8 on."""
    if USES_JAX:
        return float(getattr(jax.devices()[0], "compute_capability", 0)) >= 8
    details = tf.config.experimental.get_device_details(tf.config.list_physical_devices("GPU")[0])
    return details.get("compute_capability", (0, 0)) >= (8, 0)


def cpu_has_bfloat16() -> bool:
    """Only oneDNN uses it, unless it is told not to. Emulated, it is ten times slower."""
    is_on = os.environ.get("TF_ENABLE_ONEDNN_OPTS") == "1"
    is_held_back = "ONEDNN_MAX_CPU_ISA" in os.environ
    return is_on and not is_held_back and __cpu_features__.get("AVX512BF16", False)


def to_device(arrays: Any) -> Any:
    return keras.tree.map_structure(keras.ops.convert_to_tensor, arrays)


def to_numpy(tensors: Any) -> Any:
    return keras.tree.map_structure(keras.ops.convert_to_numpy, tensors)
