"""Layers that branch and join, and the blocks that are made of several layers."""

import math
from typing import Any, Literal

import numpy as np
from pydantic import Field

from playground.errors import PlaygroundError
from playground.experiment.layers import (
    BLOCK_INPUT,
    Activation,
    BatchNorm,
    Conv,
    Dense,
    KerasLayer,
    Layer,
    LayerNorm,
    Part,
    Shape,
    Slope,
)
from playground.locale import N_, Message, _

Tensor = Any


class Skip(Layer):
    title = Message("Skip connection")
    explanation = Message("Adds on what went into an earlier layer, which so skips those between.")
    backward_rule = Message("A sum hands it back whole to both of its parts.")

    kind: Literal["skip"] = "skip"
    over: int = Field(
        1, ge=1, le=23, title=N_("Over"), description=N_("How many layers before it are skipped.")
    )
    activation: Activation = "none"
    slope: Slope = 0.2

    @property
    def skipped(self) -> int:
        return self.over

    def summary(self) -> str:
        return _("Skip over {count}", count=self.over)

    def in_keras(self, shape: Shape) -> KerasLayer:
        return "Add", {}


class Residual(Layer):
    title = Message("Residual block")
    explanation = Message(
        "Two layers work out a change, and it is added to their input. On maps they are "
        "convolutions with batch normalisation, and otherwise dense."
    )

    kind: Literal["residual"] = "residual"
    activation: Activation = "relu"
    slope: Slope = 0.2
    skip: bool = Field(
        True, title=N_("Skip"), description=N_("Without it, they are just two more layers.")
    )

    def summary(self) -> str:
        return _("Residual") if self.skip else _("Plain block")

    def parts(self, shape: Shape) -> list[Part]:
        own = {"activation": self.activation, "slope": self.slope}
        if len(shape) == 3:
            conv = Conv.parse({"filters": shape[-1], "padding": "same", "activation": "none"})
            layers = [conv, BatchNorm.parse(own)] * 2
        else:
            dense = Dense.parse({"units": shape[0], **own})
            layers = [dense, dense.changed(activation="none")]
        parts = [
            Part(f"part{n}", layer, Message("{step}) {layer}", step=n, layer=layer.title))
            for n, layer in enumerate(layers, start=1)
        ]
        joined = Part("sum", Skip(), Message("input + change"), (BLOCK_INPUT, parts[-1].name))
        return parts + [joined] * self.skip


def positions(height: int, width: int, channels: int) -> list:
    """Waves of several lengths, across and down, so that each place has a pattern of its own."""
    rows, columns, channel = np.indices((height, width, channels))
    speed = 1.5 * 0.05 ** (channel // 4 * 4 / channels)
    along = np.where(channel % 2, rows, columns)
    return np.sin(along * speed + channel // 2 % 2 * np.pi / 2).round(4).tolist()


class Positions(Layer):
    explanation = Message("Adds a fixed pattern to each patch, which tells where it lies.")
    backward_rule = Message("Adding a fixed number hands it back as it is.")
    is_part = True

    kind: Literal["positions"] = "positions"

    def in_keras(self, shape: Shape) -> KerasLayer:
        return "Rescaling", {"scale": 1.0, "offset": positions(*shape)}


class Patches(Layer):
    title = Message("Patches")
    explanation = Message(
        "Cuts the image into squares, and turns each into a row of numbers that also tells where "
        "it lies."
    )
    needs_maps = True

    kind: Literal["patches"] = "patches"
    size: int = Field(
        7, ge=1, le=32, title=N_("Size"), description=N_("A square's side, in pixels.")
    )
    width: int = Field(
        48, ge=4, le=512, title=N_("Width"), description=N_("How many numbers each patch becomes.")
    )

    def summary(self) -> str:
        return _("Patches {size}×{size}", size=self.size)

    def parts(self, shape: Shape) -> list[Part]:
        if math.gcd(*shape[:2]) % self.size:
            raise PlaygroundError(
                "{size}×{size} patches do not fill this {height}×{width} input: "
                "choose a size that divides it.",
                size=self.size,
                height=shape[0],
                width=shape[1],
            )
        return [
            Part("embedding", _on_each(self.width, self.size), Message("embedding")),
            Part("positions", Positions(), Message("+ position")),
        ]


def attend(query: Tensor, key: Tensor, value: Tensor, heads: int, ops: Any) -> Tensor:
    """Each patch takes a mix of all the values, by how well its query matches their keys."""
    height, width, channels = query.shape[1:]
    by_head = (-1, height * width, heads, channels // heads)
    q, k, v = (ops.transpose(ops.reshape(x, by_head), (0, 2, 1, 3)) for x in (query, key, value))
    scores = ops.matmul(q * by_head[-1] ** -0.5, ops.transpose(k, (0, 1, 3, 2)))
    mixes = ops.matmul(ops.softmax(scores), v)
    return ops.reshape(ops.transpose(mixes, (0, 2, 1, 3)), (-1, height, width, channels))


class Attend(Layer):
    explanation = Message("Each patch takes a mix of all the values, by its query and their keys.")
    backward_rule = Message(
        "Every patch's mix hands some back, through the softmax for a query or a key."
    )
    is_part = True

    kind: Literal["attend"] = "attend"
    heads: int = 1

    def in_keras(self, shape: Shape) -> KerasLayer:
        return "attend", {"heads": self.heads}  # the function above, as Keras has no such layer

    def multiply_adds(self, shape: Shape) -> int:
        return 2 * math.prod(shape) * math.prod(shape[:2])

    def values_within(self, shape: Shape) -> int:
        return self.heads * math.prod(shape[:2]) ** 2

    def window(self) -> None:
        return None


class Attention(Layer):
    title = Message("Transformer block")
    explanation = Message(
        "Attention lets each patch gather from the others, and then two small layers work on each. "
        "Both begin with layer normalisation, and are added to their input."
    )
    needs_maps = True

    kind: Literal["attention"] = "attention"
    heads: int = Field(
        4, ge=1, le=16, title=N_("Heads"), description=N_("How many mixes each patch gathers.")
    )
    hidden: int = Field(
        96, ge=1, le=512, title=N_("Hidden units"), description=N_("Of the layers for each patch.")
    )

    def summary(self) -> str:
        return _("Transformer")

    def parts(self, shape: Shape) -> list[Part]:
        if shape[-1] % self.heads:
            raise PlaygroundError(
                "{heads} heads cannot share {channels} channels equally: change the heads, or put "
                "Patches before it.",
                heads=self.heads,
                channels=shape[-1],
            )
        same, hidden = _on_each(shape[-1]), _on_each(self.hidden).changed(activation="relu")
        return [
            Part("norm1", LayerNorm(), Message("first normalisation")),
            Part("query", same, Message("query")),
            Part("key", same, Message("key"), ("norm1",)),
            Part("value", same, Message("value"), ("norm1",)),
            Part("mix", Attend(heads=self.heads), Message("attention"), ("query", "key", "value")),
            Part("joined", same, Message("heads joined")),
            Part("sum1", Skip(), Message("input + attention"), (BLOCK_INPUT, "joined")),
            Part("norm2", LayerNorm(), Message("second normalisation")),
            Part("hidden", hidden, Message("hidden units")),
            Part("change", same, Message("change")),
            Part("sum2", Skip(), Message("input + change"), ("sum1", "change")),
        ]


def _on_each(units: int, size: int = 1) -> Conv:
    """One dense layer for every square. Its stride may be past the editor's limit."""
    return Conv.model_construct(filters=units, size=size, stride=size, activation="none")
