"""A convolution and the max pooling after it, as one TensorFlow operation with a cheap gradient.

Only the winner of each pooling square reaches the next layer, and a ReLU silences many winners.
So three quarters or more of the gradient that comes back to the convolution is zero. TensorFlow
multiplies all those zeros out; the loops in conv_pool_loops.py skip them. This is for the CPU only.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf
from threadpoolctl import threadpool_limits

from playground.engine.backend import Tensor
from playground.engine.kernels import conv_pool_loops
from playground.experiment import Stage
from playground.experiment.layers import Conv, Pool

threadpool_limits(1, "blas")  # the samples are shared out among threads already


class ConvolveAndPool:
    def __init__(self, first: Stage, second: Stage, follows_weights: bool) -> None:
        """If nothing before it learns, its input needs no gradient."""
        conv, pool = first.layer, second.layer
        assert isinstance(conv, Conv) and isinstance(pool, Pool)
        self._shape, self._follows_weights = second.output_shape, follows_weights
        self._margins = conv.margins(first.input_shape) if conv.padding == "same" else [(0, 0)] * 2

        _, width, channels = first.input_shape
        down, across, y, x, line = np.indices((pool.size, pool.size, *self._shape[:2], conv.size))
        rows = (y * pool.size + down) * conv.stride + line
        columns = (x * pool.size + across) * conv.stride
        starts = (rows * (width + sum(self._margins[1])) + columns) * channels
        self._patches = starts.reshape(pool.size**2, -1, conv.size), conv.size * channels

    def __call__(self, images: Tensor, kernel: Tensor, bias: Tensor) -> Tensor:
        def operation(*given: Tensor) -> tuple[Tensor, Callable]:
            pooled, corners = _in_graph(self._forward, given, ["float32", "uint8"])
            pooled.set_shape((images.shape[0], *self._shape))

            def gradient(incoming: Tensor) -> list[Tensor]:
                found = _in_graph(self._backward, [*given, corners, incoming], ["float32"] * 3)
                for each, original in zip(found, given, strict=True):
                    each.set_shape(original.shape)
                return [found[0] if self._follows_weights else None, *found[1:]]

            return pooled, gradient

        if np.any(self._margins):
            images = tf.pad(images, [(0, 0), *self._margins, (0, 0)])
        return tf.custom_gradient(operation)(images, kernel, bias)

    def _forward(self, images: np.ndarray, kernel: np.ndarray, bias: np.ndarray) -> Any:
        shape = (len(images), *self._shape)
        pooled, corners = _aligned(shape, np.float32), _aligned(shape, np.uint8)
        weights = np.vstack([kernel.reshape(-1, len(bias)), bias])
        conv_pool_loops.forward(*_flat(images, pooled, corners), weights, *self._patches)
        return pooled, corners

    def _backward(
        self, images: np.ndarray, kernel: np.ndarray, bias: np.ndarray, *rest: Any
    ) -> Any:
        length = kernel.size // len(bias)
        filters = _aligned((len(bias), length + 8 - length % 8), np.float32)  # whole vectors of 8
        filters.fill(0)
        filters[:, :length] = kernel.reshape(length, -1).T
        for_images = _aligned(
            images.shape if self._follows_weights else (len(images), 0), np.float32
        )
        sums = conv_pool_loops.backward(*_flat(images, *rest, for_images), filters, *self._patches)
        for_weights = np.ascontiguousarray(sums.T)
        return for_images, for_weights[:length].reshape(kernel.shape), for_weights[-1]


def _flat(*arrays: np.ndarray) -> list[np.ndarray]:
    return [each.reshape(len(each), math.prod(each.shape[1:])) for each in arrays]


def _in_graph(function: Callable, tensors: Any, dtypes: list[str]) -> list[Tensor]:
    return tf.numpy_function(function, list(tensors), dtypes, stateful=False)


def _aligned(shape: tuple[int, ...], dtype: type) -> np.ndarray:
    """An empty array that starts at a multiple of 64 bytes, which TensorFlow takes uncopied."""
    memory = np.empty(math.prod(shape) * np.dtype(dtype).itemsize + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start - 64].view(dtype).reshape(shape)
