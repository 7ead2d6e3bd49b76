"""Layers applied to an input: the shape, size and reach of each, worked out without Keras."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from playground.errors import PlaygroundError
from playground.experiment.encoding import Encoding
from playground.experiment.layers import Backbone, Dense, KerasLayer, Layer, Shape
from playground.experiment.task import Task
from playground.limits import limits
from playground.locale import _

# Training keeps three float32 numbers an output: before and after the activation, and a gradient.
BYTES_PER_OUTPUT = 12


class LayerError(PlaygroundError):
    """A fault in the layer at `index`. Its sentence calls that {number}, counting from 1."""

    def __init__(self, key: str, /, *, index: int = 0, **values: object) -> None:
        super().__init__(key, number=index + 1, **values)
        self.index = index


@dataclass(frozen=True)
class Stage:
    """One layer in its place in a network."""

    name: str
    layer: Layer
    input_shape: Shape
    output_shape: Shape
    receptive_field: int | None  # the side of the input square behind one output; None for all

    @property
    def activation(self) -> str:
        return getattr(self.layer, "activation", "none")

    @property
    def weight_shapes(self) -> dict[str, Shape]:
        return self.layer.weight_shapes(self.input_shape)

    @property
    def parameters(self) -> int:
        return self.layer.parameters(self.input_shape)

    @property
    def multiply_adds(self) -> int:
        return self.layer.multiply_adds(self.input_shape)

    def in_keras(self) -> dict[str, KerasLayer]:
        """The stock Keras layers that make it up, by name."""
        layers: dict[str, KerasLayer] = {}
        if isinstance(self.layer, Dense) and len(self.input_shape) > 1:
            layers["flatten"] = "Flatten", {}
        layers[self.name] = self.layer.in_keras(self.input_shape)
        if self.activation == "leaky_relu":
            slope = dict(self.layer)["slope"]
            layers[f"{self.name}_activation"] = "LeakyReLU", {"negative_slope": slope}
        elif self.activation != "none":
            layers[f"{self.name}_activation"] = "Activation", {"activation": self.activation}
        return layers

    @property
    def title(self) -> str:
        if self.name == "output":
            return _("Output")
        return _(
            "{number}. {layer}", number=self.name.removeprefix("layer"), layer=self.layer.summary()
        )


@dataclass(frozen=True)
class Architecture:
    layers: tuple[Layer, ...]
    sample_shape: Shape
    task: Task
    encoding: Encoding | None = None  # of rows; images are only scaled

    @property
    def input_shape(self) -> Shape:
        """What the first layer gets."""
        return (len(self.encoding.inputs),) if self.encoding else self.sample_shape

    @property
    def backbone(self) -> Backbone | None:
        return next((each for each in self.layers[:1] if isinstance(each, Backbone)), None)

    @property
    def pretrained(self) -> tuple[str, ...]:
        """The networks in its backbone."""
        return self.backbone.networks if self.backbone and len(self.sample_shape) == 3 else ()

    @property
    def scaled_shape(self) -> Shape:
        """What is standardised and then learned from: the inputs, or a backbone's features."""
        return self.stages[0].output_shape if self.backbone else self.input_shape

    def walk(self) -> Iterator[Stage]:
        """Each stage in turn, the output layer last. Raises LayerError at one that cannot be."""
        output = Dense(units=len(self.task.outputs), activation=self.task.output_activation)
        shape, parameters = self.input_shape, 0
        field: int | None = 1 if len(shape) == 3 else None
        spacing = 1  # input pixels between neighbouring outputs
        for index, layer in enumerate((*self.layers, output)):
            if layer.needs_maps and len(shape) != 3:
                raise LayerError(
                    "Layer {number}: it works on images, but gets a row of {length} numbers: "
                    "remove it, or move it to where the data is still an image.",
                    index=index,
                    length=shape[0],
                )
            if layer.comes_first and index:
                raise LayerError(
                    "Layer {number}: it must get the picture itself. Move it to the start.",
                    index=index,
                )
            try:
                output_shape = layer.output_shape(shape)
            except PlaygroundError as error:
                raise LayerError(
                    "Layer {number}: {reason}", index=index, reason=error.message
                ) from None
            parameters += layer.parameters(shape)
            if parameters > limits().parameters:
                raise LayerError(
                    "Layer {number}: it brings the network to {parameters:,} parameters, and the "
                    "limit is {limit:,}: use fewer units or filters, or pool before it.",
                    index=index,
                    parameters=parameters,
                    limit=limits().parameters,
                )
            if field and (window := layer.window()):
                field, spacing = field + (window[0] - 1) * spacing, spacing * window[1]
            else:
                field = None
            name = "output" if layer is output else f"layer{index + 1}"
            yield Stage(name, layer, shape, output_shape, field)
            shape = output_shape

    @cached_property
    def stages(self) -> tuple[Stage, ...]:
        return tuple(self.walk())

    @property
    def parameters(self) -> int:
        return sum(stage.parameters for stage in self.stages)

    @property
    def multiply_adds(self) -> int:
        return sum(stage.multiply_adds for stage in self.stages)

    @property
    def outputs(self) -> int:
        """Of all the layers, for one sample."""
        return sum(math.prod(stage.output_shape) for stage in self.stages)

    @property
    def bytes_per_sample(self) -> int:
        return BYTES_PER_OUTPUT * self.outputs

    def check(self, batch_size: int) -> None:
        """Refuse a network that is impossible, or too large to train with this batch size."""
        needed = self.bytes_per_sample * batch_size
        if needed > limits().batch_bytes:
            sizes = [math.prod(stage.output_shape) for stage in self.stages]
            raise LayerError(
                "Layer {number}: a batch of {batch:,} needs {needed:,.0f} MB for the layers' "
                "outputs, and the limit is {limit:,.0f} MB: use a smaller batch, or fewer "
                "filters here.",
                index=sizes.index(max(sizes)),
                batch=batch_size,
                needed=needed / 1e6,
                limit=limits().batch_bytes / 1e6,
            )
        costs = [stage.multiply_adds for stage in self.stages]
        if sum(costs) > limits().sample_multiply_adds:
            raise LayerError(
                "Layer {number}: one sample takes {work:,.1f} million multiply-adds, and the "
                "limit in a class is {limit:,.0f} million: use fewer filters, or pool sooner.",
                index=costs.index(max(costs)),
                work=sum(costs) / 1e6,
                limit=limits().sample_multiply_adds / 1e6,
            )
        if sum(costs) * batch_size > limits().batch_multiply_adds:
            raise LayerError(
                "Layer {number}: one batch takes {work:,.1f} million multiply-adds, and the "
                "limit in a class is {limit:,.0f} million: use a smaller batch.",
                index=costs.index(max(costs)),
                work=sum(costs) * batch_size / 1e6,
                limit=limits().batch_multiply_adds / 1e6,
            )
