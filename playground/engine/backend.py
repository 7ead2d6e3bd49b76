"""Loading Keras on TensorFlow or JAX, and what the devices here can do."""

import os
import platform
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from numpy._core._multiarray_umath import __cpu_features__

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


def cpu_has_bfloat16() -> bool:
    """Only oneDNN uses it, unless it is told not to. Emulated, it is ten times slower."""
    is_on = os.environ.get("TF_ENABLE_ONEDNN_OPTS") == "1"
    is_held_back = "ONEDNN_MAX_CPU_ISA" in os.environ
    return is_on and not is_held_back and __cpu_features__.get("AVX512BF16", False)


def on(device: str) -> AbstractContextManager[None]:
    return keras.device(f"{device.lower()}:0")


def to_device(arrays: Any) -> Any:
    return keras.tree.map_structure(keras.ops.convert_to_tensor, arrays)


def to_numpy(tensors: Any) -> Any:
    return keras.tree.map_structure(keras.ops.convert_to_numpy, tensors)
