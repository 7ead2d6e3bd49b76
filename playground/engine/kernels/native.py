"""TensorFlow's own single operations, for what Keras spells out in many slower ones."""

import math
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from playground.engine.backend import Tensor, keras

add_bias = tf.nn.bias_add


def in_parts(operations: list[Callable], count: int, images: Tensor) -> Tensor:
    """Each of so many threads takes some of the samples through all the operations."""
    sizes = [size for part in range(count) if (size := (images.shape[0] + part) // count)]
    results = []
    for part in tf.split(images, sizes) if len(sizes) > 1 else [images]:
        for operation in operations:
            part = operation(part)
        results.append(part)
    return tf.concat(results, axis=0) if len(results) > 1 else results[0]


def normalise_maps(layer: Any, maps: Tensor) -> Tensor:
    """What this BatchNormalization layer does in training."""
    gamma, beta = (keras.ops.convert_to_tensor(each) for each in (layer.gamma, layer.beta))
    # With other numbers of channels, oneDNN's bfloat16 is several times slower than its float32.
    given = tf.cast(maps, "float32") if maps.shape[-1] % 16 else maps
    result, mean, variance, *_ = tf.raw_ops.FusedBatchNormV3(
        x=given, scale=gamma, offset=beta, mean=[], variance=[], epsilon=layer.epsilon
    )
    count = math.prod(maps.shape[:3])
    variance *= (count - 1) / count  # Keras does without Bessel's correction
    for average, latest in (layer.moving_mean, mean), (layer.moving_variance, variance):
        average.assign(average * layer.momentum + latest * (1 - layer.momentum))
    return tf.cast(result, maps.dtype)
