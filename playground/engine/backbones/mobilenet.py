"""MobileNetV3-Large, as timm has it. Each batch normalisation is folded into its convolution."""

from itertools import count, takewhile

import numpy as np

from playground.engine.backbones.parts import Arrays, Parts, applied, dense
from playground.engine.backend import Tensor, keras

layers = keras.layers

SIDE = 128  # in cross-validation it did better than 96, 112, 144, 168 and 224
STRIDES = 1, 2, 2, 2, 1, 2  # of each stage's first block
FIRST_HARD_SWISH, KEPT_STAGE = 3, 4
EPSILON = 1e-5
SHOWN = "conv_stem", "stage2", "stage3", "stage5", "stage6"  # layers, on the Inside page


def build(weights: Arrays, side: int) -> Parts:
    image = keras.Input((side, side, 3))
    x = layers.Resizing(SIDE, SIDE)(image)
    x = _conv(x, weights, "conv_stem", "bn1", "hard_silu", 2)
    for stage, stride in enumerate(STRIDES):
        activation = "hard_silu" if stage >= FIRST_HARD_SWISH else "relu"
        names = (f"blocks.{stage}.{number}" for number in count())
        for number, name in enumerate(takewhile(lambda n: f"{n}.conv_dw.weight" in weights, names)):
            x = _block(x, weights, name, activation, 1 if number else stride)
        x = layers.Identity(name=f"stage{stage + 1}")(x)
        if stage == KEPT_STAGE:
            kept = x
    last = _conv(x, weights, "blocks.6.0.conv", "blocks.6.0.bn1", "hard_silu")

    maps = [keras.Input(each.shape[1:]) for each in (kept, last)]
    pooled = layers.GlobalAveragePooling2D()(maps[1])
    what = dense(
        pooled, weights["conv_head.weight"], weights["conv_head.bias"], activation="hard_silu"
    )
    # A coarse grid keeps where things are, which tells poses apart.
    where = layers.AveragePooling2D(kept.shape[1] // 4)(maps[0])
    features = layers.Concatenate()([what, layers.Flatten()(where)])
    return Parts(keras.Model(image, [kept, last]), keras.Model(maps, features))


def _block(x: Tensor, weights: Arrays, name: str, activation: str, stride: int) -> Tensor:
    """Widen, filter each channel by itself, perhaps reweigh the channels, and narrow again."""
    given, norms = x, (f"{name}.bn{number}" for number in count(1))
    widens = f"{name}.conv_pwl.weight" in weights
    if widens:
        x = _conv(x, weights, f"{name}.conv_pw", next(norms), activation)
    x = _conv(x, weights, f"{name}.conv_dw", next(norms), activation, stride)
    if f"{name}.se.conv_reduce.weight" in weights:
        gate = layers.GlobalAveragePooling2D(keepdims=True)(x)
        for part, function in ("reduce", "relu"), ("expand", "hard_sigmoid"):
            own = (weights[f"{name}.se.conv_{part}.{each}"] for each in ("weight", "bias"))
            gate = dense(gate, *own, activation=function)
        x = layers.Multiply()([x, gate])
    x = _conv(x, weights, f"{name}.conv_pwl" if widens else f"{name}.conv_pw", next(norms))
    return layers.Add()([given, x]) if given.shape == x.shape else x


def _conv(
    x: Tensor, weights: Arrays, name: str, norm: str, activation: str | None = None, stride: int = 1
) -> Tensor:
    scale = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + EPSILON)
    bias = weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * scale
    kernel = weights[f"{name}.weight"].transpose(2, 3, 1, 0) * scale
    size = len(kernel)
    if stride > 1:  # PyTorch pads both sides alike, and Keras's "same" then does not
        x = layers.ZeroPadding2D(size // 2)(x)
    settings = {
        "strides": stride,
        "padding": "valid" if stride > 1 else "same",
        "activation": activation,
        "name": name.replace(".", "_"),
    }
    if name.endswith("conv_dw"):
        layer = layers.DepthwiseConv2D(size, depthwise_initializer="zeros", **settings)
        return applied(layer, x, [kernel.swapaxes(2, 3), bias])
    layer = layers.Conv2D(len(bias), size, kernel_initializer="zeros", **settings)
    return applied(layer, x, [kernel, bias])
