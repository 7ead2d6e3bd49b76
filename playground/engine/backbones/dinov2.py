"""DINOv2-small, a vision transformer. Each layer scale is folded into the layer before it."""

import numpy as np

from playground.engine.backbones.parts import Arrays, Parts, applied, dense
from playground.engine.backend import Tensor, keras

layers = keras.layers

PATCH, WIDTH, HEADS, BLOCKS = 14, 384, 6, 12
SHOWN = "patches", "encoder_layer_5", "encoder_layer_10"  # layers, on the Inside page


def build(weights: Arrays, side: int) -> Parts:
    image, count = keras.Input((side, side, 3)), (side // PATCH) ** 2
    x = _tokens(image, weights, side // PATCH)
    for name in (f"encoder.layer.{number}" for number in range(BLOCKS - 1)):
        normalised = _norm(x, weights, f"{name}.norm1")
        x = _block(x, normalised, normalised, weights, name)
    name = f"encoder.layer.{BLOCKS - 1}"
    normalised = _norm(x, weights, f"{name}.norm1")
    first = layers.Cropping1D((0, count))  # the class token, which sums up the picture
    patches = layers.Reshape((side // PATCH, side // PATCH, WIDTH))
    outputs = [patches(layers.Cropping1D((1, 0))(normalised)), first(normalised), first(x)]

    # In the last block, only the class token's result is needed.
    maps, query, token = inputs = [keras.Input(each.shape[1:]) for each in outputs]
    tokens = layers.Concatenate(axis=1)([query, layers.Reshape((count, WIDTH))(maps)])
    token = _norm(_block(token, query, tokens, weights, name), weights, "layernorm")
    return Parts(keras.Model(image, outputs), keras.Model(inputs, layers.Flatten()(token)))


def _tokens(image: Tensor, weights: Arrays, across: int) -> Tensor:
    kernel, bias = (
        weights[f"embeddings.patch_embeddings.projection.{n}"] for n in ("weight", "bias")
    )
    embed = layers.Conv2D(WIDTH, PATCH, PATCH, kernel_initializer="zeros", name="patches")
    patches = applied(embed, image, [kernel.transpose(2, 3, 1, 0), bias])
    x = layers.ZeroPadding1D((1, 0))(layers.Reshape((across**2, WIDTH))(patches))
    first, learned = np.split(weights["embeddings.position_embeddings"][0], [1])
    side = round(len(learned) ** 0.5)
    shrink = _bicubic(side, across)
    places = np.einsum(
        "ay,bx,yxc->abc", shrink, shrink, learned.reshape(side, side, -1), optimize=True
    )
    added = np.vstack([first + weights["embeddings.cls_token"][0], places.reshape(-1, WIDTH)])
    # Times one, plus a bias for each place: the stock layer that can add a learned table.
    add = layers.EinsumDense("btc,c->btc", x.shape[1:], bias_axes="tc", name="positions")
    return applied(add, x, [np.ones(WIDTH), added])


def _block(x: Tensor, queries: Tensor, tokens: Tensor, weights: Arrays, name: str) -> Tensor:
    def linear(part: str, scale: str = "") -> tuple[np.ndarray, np.ndarray]:
        factor = weights[f"{name}.{scale}.lambda1"] if scale else np.ones(1, np.float32)
        return weights[f"{name}.{part}.weight"] * factor[:, None], weights[
            f"{name}.{part}.bias"
        ] * factor

    arrays = []
    for kernel, bias in (linear(f"attention.attention.{n}") for n in ("query", "key", "value")):
        arrays += [kernel.T.reshape(WIDTH, HEADS, -1), bias.reshape(HEADS, -1)]
    kernel, bias = linear("attention.output.dense", "layer_scale1")
    arrays += [kernel.T.reshape(HEADS, -1, WIDTH), bias]
    attention = layers.MultiHeadAttention(HEADS, WIDTH // HEADS, kernel_initializer="zeros")
    x = layers.Add()([x, applied(attention, queries, arrays, value=tokens)])
    hidden = dense(_norm(x, weights, f"{name}.norm2"), *linear("mlp.fc1"), activation="gelu")
    change = dense(hidden, *linear("mlp.fc2", "layer_scale2"))
    return layers.Add(name=name.replace(".", "_"))([x, change])


def _norm(x: Tensor, weights: Arrays, name: str) -> Tensor:
    own = [weights[f"{name}.weight"], weights[f"{name}.bias"]]
    return applied(layers.LayerNormalization(epsilon=1e-6), x, own)


def _bicubic(before: int, after: int) -> np.ndarray:
    """The matrix that resizes a row as PyTorch does, with its cubic's parameter of -0.75."""
    centres = (np.arange(after) + 0.5) * before / after - 0.5
    taps = np.floor(centres)[:, None] + np.arange(-1, 3)
    t = np.abs(taps - centres[:, None])
    shares = np.where(t <= 1, (1.25 * t - 2.25) * t * t + 1, -0.75 * (((t - 5) * t + 8) * t - 4))
    matrix = np.zeros((after, before))
    np.add.at(matrix, (np.arange(after)[:, None], taps.clip(0, before - 1).astype(int)), shares)
    return matrix
