"""The kinds of layer. Each knows its own arithmetic, and which Keras layer it stands for."""

import math
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

from pydantic import Field

from playground.errors import PlaygroundError
from playground.experiment.backbones import PRETRAINED
from playground.experiment.settings import OneOf, Settings, Usual
from playground.locale import N_, Message, Text, _

Shape = tuple[int, ...]  # (height, width, channels) for maps, (length,) for a row of numbers
KerasLayer = tuple[str, dict[str, Any]]  # a class in keras.layers, and its arguments

BATCH_NORM_EPSILON = 1e-3  # Keras's
ACTIVATIONS = {
    "relu": Message("ReLU"),
    "leaky_relu": Message("Leaky ReLU"),
    "gelu": Message("GELU"),
    "tanh": Message("Tanh"),
    "sigmoid": Message("Sigmoid"),
    "none": Message("None"),
}
Activation = Annotated[
    str,
    OneOf(ACTIVATIONS),
    Field(
        title=N_("Activation"),
        description=N_("The bend that lets layers add up to more than a line."),
    ),
]
Slope = Annotated[
    float,
    Usual((0.01, 0.1, 0.2, 0.3)),
    Field(
        ge=0,
        le=1,
        title=N_("Slope"),
        description=N_("How much of a negative sum leaky ReLU lets through."),
    ),
]
PoolMode = Annotated[
    str,
    OneOf({"max": Message("Max"), "average": Message("Average")}),
    Field(title=N_("Keep"), description=N_("Whether the largest value is kept, or the average.")),
]


BLOCK_INPUT = ""


class Part(NamedTuple):
    """One layer of a block."""

    name: str
    layer: "Layer"
    label: Text = ""
    reads: tuple[str, ...] = ()  # other parts, or BLOCK_INPUT; by default the one before it


class Layer(Settings):
    """By default a layer keeps its input's shape and learns nothing."""

    title: ClassVar[Message]
    explanation: ClassVar[Message]
    backward_rule: ClassVar[Text] = ""  # what it does to a gradient, if it has no kernel
    needs_maps: ClassVar[bool] = False
    comes_first: ClassVar[bool] = False
    is_part: ClassVar[bool] = False  # found only within blocks
    kind: str  # its name in links and files

    @property
    def settings(self) -> list[str]:
        """The fields that make a difference to it."""
        is_leaky = getattr(self, "activation", None) == "leaky_relu"
        unused = ("kind",) if is_leaky else ("kind", "slope")
        return [name for name in type(self).model_fields if name not in unused]

    @property
    def skipped(self) -> int:
        """If it also reads the input of a layer before it: how many layers back that is."""
        return 0

    def summary(self) -> str:
        raise NotImplementedError

    def parts(self, shape: Shape) -> list[Part]:
        """A block has several, and needs nothing below."""
        return [Part("", self)]

    def values_within(self, shape: Shape) -> int:
        """That it holds for one sample, besides its outputs."""
        return 0

    def in_keras(self, shape: Shape) -> KerasLayer:
        raise NotImplementedError

    def output_shape(self, shape: Shape) -> Shape:
        return shape

    def weight_shapes(self, shape: Shape) -> dict[str, Shape]:
        """With Keras's names, in Keras's order."""
        return {}

    def parameters(self, shape: Shape) -> int:
        return sum(map(math.prod, self.weight_shapes(shape).values()))

    def frozen_parameters(self) -> int:
        return 0

    def multiply_adds(self, shape: Shape) -> int:
        return 0

    def window(self) -> tuple[int, int] | None:
        """The side and stride of the patch behind one output, or None if it is all the input."""
        return 1, 1


class Conv(Layer):
    title = Message("Convolution")
    explanation = Message(
        "Slides small filters over the image; each makes a map of where it matches."
    )
    needs_maps = True

    kind: Literal["conv"] = "conv"
    filters: int = Field(
        16, ge=1, le=512, title=N_("Filters"), description=N_("How many patterns it looks for.")
    )
    size: int = Field(
        3, ge=1, le=11, title=N_("Size"), description=N_("A filter's side, in pixels.")
    )
    stride: int = Field(
        1, ge=1, le=4, title=N_("Stride"), description=N_("How far a filter moves.")
    )
    padding: Annotated[str, OneOf({"valid": Message("None"), "same": Message("Zeros")})] = Field(
        "valid",
        title=N_("Padding"),
        description=N_("A border of zeros lets filters reach the edge."),
    )
    activation: Activation = "relu"
    slope: Slope = 0.2

    def summary(self) -> str:
        if self.stride > 1:
            return _("Conv {filters}@{size}×{size} /{stride}", **dict(self))
        return _("Conv {filters}@{size}×{size}", **dict(self))

    def in_keras(self, shape: Shape) -> KerasLayer:
        window = {"kernel_size": self.size, "strides": self.stride, "padding": self.padding}
        return "Conv2D", {"filters": self.filters, **window}

    def output_shape(self, shape: Shape) -> Shape:
        height, width = shape[:2]
        lost = self.size - 1 if self.padding == "valid" else 0
        if lost >= min(height, width):
            raise PlaygroundError(
                "a {size}×{size} filter does not fit this {height}×{width} input: "
                "use padding, or remove a pooling layer.",
                size=self.size,
                height=height,
                width=width,
            )
        sides = (math.ceil((side - lost) / self.stride) for side in (height, width))
        return (*sides, self.filters)

    def weight_shapes(self, shape: Shape) -> dict[str, Shape]:
        return {"kernel": (self.size, self.size, shape[-1], self.filters), "bias": (self.filters,)}

    def multiply_adds(self, shape: Shape) -> int:
        return self.size**2 * shape[-1] * math.prod(self.output_shape(shape))

    def window(self) -> tuple[int, int]:
        return self.size, self.stride

    def margins(self, shape: Shape) -> list[tuple[int, int]]:
        """The zeros added before and after each axis. As in Keras, an odd one goes after."""
        sides = zip(shape[:2], self.output_shape(shape), strict=False)
        missing = (
            max((outputs - 1) * self.stride + self.size - side, 0) for side, outputs in sides
        )
        return [(each // 2, each - each // 2) for each in missing]


class Pool(Layer):
    title = Message("Pooling")
    explanation = Message("Shrinks each map by keeping one number from every small square.")
    backward_rule = Message(
        "Max pooling hands it all to the largest input. Averaging shares it out."
    )
    needs_maps = True

    kind: Literal["pool"] = "pool"
    mode: PoolMode = "max"
    size: int = Field(
        2, ge=2, le=8, title=N_("Size"), description=N_("A square's side, in pixels.")
    )

    def summary(self) -> str:
        if self.mode == "max":
            return _("Max pool {size}×{size}", size=self.size)
        return _("Average pool {size}×{size}", size=self.size)

    def in_keras(self, shape: Shape) -> KerasLayer:
        return f"{self.mode.title()}Pooling2D", {"pool_size": self.size}

    def output_shape(self, shape: Shape) -> Shape:
        height, width, channels = shape
        if self.size > min(height, width):
            raise PlaygroundError(
                "a {size}×{size} square does not fit this {height}×{width} input: "
                "remove this layer, or use padding in an earlier one.",
                size=self.size,
                height=height,
                width=width,
            )
        return height // self.size, width // self.size, channels

    def window(self) -> tuple[int, int]:
        return self.size, self.size


class GlobalPool(Layer):
    title = Message("Global pooling")
    explanation = Message("Boils each whole map down to one number.")
    backward_rule = Pool.backward_rule
    needs_maps = True

    kind: Literal["global_pool"] = "global_pool"
    mode: PoolMode = "average"

    def summary(self) -> str:
        return _("Global max") if self.mode == "max" else _("Global average")

    def in_keras(self, shape: Shape) -> KerasLayer:
        return f"Global{self.mode.title()}Pooling2D", {}

    def output_shape(self, shape: Shape) -> Shape:
        return (shape[-1],)

    def window(self) -> None:
        return None


class Dense(Layer):
    title = Message("Dense")
    explanation = Message("Every unit weighs all the numbers that come in, and adds them up.")

    kind: Literal["dense"] = "dense"
    units: int = Field(
        32, ge=1, le=4096, title=N_("Units"), description=N_("How many weighted sums it makes.")
    )
    activation: Activation = "relu"
    slope: Slope = 0.2

    def summary(self) -> str:
        return _("Dense {units}", units=self.units)

    def in_keras(self, shape: Shape) -> KerasLayer:
        return "Dense", {"units": self.units}

    def output_shape(self, shape: Shape) -> Shape:
        return (self.units,)

    def weight_shapes(self, shape: Shape) -> dict[str, Shape]:
        return {"kernel": (math.prod(shape), self.units), "bias": (self.units,)}

    def multiply_adds(self, shape: Shape) -> int:
        return math.prod(shape) * self.units

    def window(self) -> None:
        return None


class Dropout(Layer):
    title = Message("Dropout")
    explanation = Message(
        "Silences random units, only while training, so that none is relied on too much."
    )
    backward_rule = Message(
        "In training, a dropped value gets nothing back, and the others get more."
    )

    kind: Literal["dropout"] = "dropout"
    rate: Annotated[float, Usual((0.1, 0.2, 0.25, 0.3, 0.4, 0.5))] = Field(
        0.25,
        ge=0,
        le=0.9,
        title=N_("Rate"),
        description=N_("The share of units silenced at each step."),
    )

    def summary(self) -> str:
        return _("Dropout {rate:g}", rate=self.rate)

    def in_keras(self, shape: Shape) -> KerasLayer:
        return "Dropout", {"rate": self.rate}


class BatchNorm(Layer):
    title = Message("Batch normalisation")
    explanation = Message(
        "Rescales each channel to a steady range, which makes deep networks learn faster."
    )
    backward_rule = Message(
        "It is multiplied by the slope of any activation function, and by the layer's own scale. "
        "In training, more comes back through the batch's mean and variance."
    )

    kind: Literal["batch_norm"] = "batch_norm"
    activation: Activation = "none"
    slope: Slope = 0.2

    def summary(self) -> str:
        return _("Batch norm")

    def in_keras(self, shape: Shape) -> KerasLayer:
        # Keras's usual 0.99 needs some 500 steps to settle, and many runs here are shorter.
        return "BatchNormalization", {"momentum": 0.9}

    def weight_shapes(self, shape: Shape) -> dict[str, Shape]:
        return dict.fromkeys(("gamma", "beta", "moving_mean", "moving_variance"), shape[-1:])

    def multiply_adds(self, shape: Shape) -> int:
        return math.prod(shape)


class Crop(Layer):
    title = Message("Crop")
    explanation = Message("Keeps the middle of the image, and cuts off its border.")
    backward_rule = Message("A crop hands it back as it is.")
    needs_maps = True

    kind: Literal["crop"] = "crop"
    height: int = Field(
        24, ge=1, le=4096, title=N_("Height"), description=N_("How many rows of pixels are kept.")
    )
    width: int = Field(
        24, ge=1, le=4096, title=N_("Width"), description=N_("How many columns of pixels are kept.")
    )

    def summary(self) -> str:
        return _("Crop {height}×{width}", height=self.height, width=self.width)

    def in_keras(self, shape: Shape) -> KerasLayer:
        extra = shape[0] - self.height, shape[1] - self.width
        return "Cropping2D", {"cropping": tuple((each // 2, each - each // 2) for each in extra)}

    def output_shape(self, shape: Shape) -> Shape:
        height, width, channels = shape
        if self.height > height or self.width > width:
            raise PlaygroundError(
                "the crop is larger than this {height}×{width} input: keep fewer rows and columns.",
                height=height,
                width=width,
            )
        return self.height, self.width, channels


class UnitLength(Layer):
    title = Message("Unit normalisation")
    explanation = Message(
        "Divides numbers by their length as a vector, so that their squares add up to 1."
    )
    backward_rule = Message("It is divided by the length, and more comes back through that length.")

    kind: Literal["unit_length"] = "unit_length"
    along: Annotated[
        str,
        OneOf(
            {
                "all": Message("Everything"),
                "rows": Message("Each row"),
                "columns": Message("Each column"),
            }
        ),
    ] = Field(
        "all", title=N_("Vector"), description=N_("Which of an image's pixels make up a vector.")
    )

    def summary(self) -> str:
        return _("Unit length")

    def in_keras(self, shape: Shape) -> KerasLayer:
        return "UnitNormalization", {"axis": self.axes(shape)}

    def axes(self, shape: Shape) -> list[int]:
        """Of a batch. A row of numbers is always one vector."""
        if self.along == "all" or len(shape) == 1:
            return list(range(1, len(shape) + 1))
        return [1 if self.along == "columns" else 2]

    def window(self) -> None:
        return None


class Backbone(Layer):
    title = Message("Pretrained backbone")
    explanation = Message(
        "Networks that have seen millions of pictures turn this one into features. "
        "They are frozen, so only the layers after them learn."
    )
    needs_maps = comes_first = True

    kind: Literal["backbone"] = "backbone"
    network: Annotated[
        str,
        OneOf({"both": Message("Both"), **{key: each.title for key, each in PRETRAINED.items()}}),
    ] = Field(
        "both",
        title=N_("Network"),
        description=N_("MobileNetV3 is convolutional and quick. DINOv2 is a transformer."),
    )

    @property
    def networks(self) -> tuple[str, ...]:
        return tuple(name for name in PRETRAINED if self.network in (name, "both"))

    @property
    def feature_counts(self) -> list[int]:
        """Of each kind, in order."""
        return [count for name in self.networks for count in PRETRAINED[name].features]

    def summary(self) -> str:
        return _("Backbone") if self.networks[1:] else PRETRAINED[self.network].title

    def in_keras(self, shape: Shape) -> KerasLayer:
        return "Identity", {}  # the engine gives the network the features, and not the picture

    def output_shape(self, shape: Shape) -> Shape:
        return (sum(self.feature_counts),)

    def frozen_parameters(self) -> int:
        return sum(PRETRAINED[name].parameters for name in self.networks)

    def window(self) -> None:
        return None


class LayerNorm(Layer):
    title = Message("Layer normalisation")
    explanation = Message(
        "Rescales the channels at each place to a steady range, sample by sample."
    )
    backward_rule = Message(
        "It is multiplied by the layer's scale. More comes back through the mean and variance."
    )

    kind: Literal["layer_norm"] = "layer_norm"

    def summary(self) -> str:
        return _("Layer norm")

    def in_keras(self, shape: Shape) -> KerasLayer:
        return "LayerNormalization", {}

    def weight_shapes(self, shape: Shape) -> dict[str, Shape]:
        return {"gamma": shape[-1:], "beta": shape[-1:]}


class Reshape(Layer):
    title = Message("Reshape")
    explanation = Message("Lays the same numbers out as square maps.")
    backward_rule = Message("Reshaping hands it back as it is.")

    kind: Literal["reshape"] = "reshape"
    side: int = Field(7, ge=1, le=168, title=N_("Side"), description=N_("A map's side, in pixels."))

    def summary(self) -> str:
        return _("Reshape {side}×{side}", side=self.side)

    def in_keras(self, shape: Shape) -> KerasLayer:
        return "Reshape", {"target_shape": self.output_shape(shape)}

    def output_shape(self, shape: Shape) -> Shape:
        channels, rest = divmod(math.prod(shape), self.side**2)
        if rest:
            raise PlaygroundError(
                "{count:,} numbers do not fill maps of {side}×{side}: give the layer before it a "
                "multiple of {area} units.",
                count=math.prod(shape),
                side=self.side,
                area=self.side**2,
            )
        return self.side, self.side, channels

    def window(self) -> None:
        return None


class Upsample(Layer):
    title = Message("Upsampling")
    explanation = Message("Enlarges each map, by repeating every number over a small square.")
    backward_rule = Message("What comes back to each of its copies is added up.")
    needs_maps = True

    kind: Literal["upsample"] = "upsample"
    size: int = Field(
        2, ge=2, le=8, title=N_("Size"), description=N_("A square's side, in pixels.")
    )

    def summary(self) -> str:
        return _("Upsample ×{size}", size=self.size)

    def in_keras(self, shape: Shape) -> KerasLayer:
        return "UpSampling2D", {"size": self.size}

    def output_shape(self, shape: Shape) -> Shape:
        return shape[0] * self.size, shape[1] * self.size, shape[2]

    def window(self) -> None:
        return None
