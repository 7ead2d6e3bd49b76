"""What the backbones share."""

from typing import Any, NamedTuple

import numpy as np

from playground.engine.backend import Tensor, keras

Arrays = dict[str, np.ndarray]  # by the publisher's names, in PyTorch's layouts


class Parts(NamedTuple):
    """Two Keras models, so that a heat map needs gradients only through the short second one."""

    trunk: Any  # from standardised pixels to a list of tensors, most of them maps
    top: Any  # from those to a row of features


def applied(layer: Any, inputs: Any, weights: list[np.ndarray], **more: Any) -> Tensor:
    outputs = layer(inputs, **more)
    layer.set_weights(weights)
    return outputs


def dense(x: Tensor, kernel: np.ndarray, bias: np.ndarray, **settings: Any) -> Tensor:
    layer = keras.layers.Dense(len(bias), kernel_initializer="zeros", **settings)
    return applied(layer, x, [kernel.reshape(len(bias), -1).T, bias])
