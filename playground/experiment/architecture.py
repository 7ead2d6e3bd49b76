"""Layers applied to an input: the shape, size and reach of each, worked out without Keras."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from playground.errors import PlaygroundError
from playground.experiment.encoding import Encoding
from playground.experiment.layers import BLOCK_INPUT, Backbone, Dense, KerasLayer, Layer, Shape
from playground.experiment.task import Task
from playground.limits import limits
from playground.locale import Text, _

# Training keeps three float32 numbers an output: before and after the activation, and a gradient.
BYTES_PER_OUTPUT = 12
INPUT = "input"  # in a stage's `reads`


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
    index: int = 0  # of the layer or block that it belongs to
    reads: tuple[str, ...] = (INPUT,)  # the stages whose outputs it gets, all of one shape
    label: Text = ""  # within its block
    is_tapped: bool = False  # whether any stage but the next reads it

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
            "{number}. {layer}",
            number=self.index + 1,
            layer=str(self.label).capitalize() or self.layer.summary(),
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
        shape, parameters, previous = self.input_shape, 0, INPUT
        field: int | None = 1 if len(shape) == 3 else None
        spacing = 1  # input pixels between neighbouring outputs
        inputs: list[tuple[str, Shape]] = []  # of each layer so far
        for index, own in enumerate((*self.layers, None)):
            layer, name = (
                (own, f"layer{index + 1}") if own else (self.task.output_layer(shape), "output")
            )
            inputs.append((previous, shape))
            try:
                self._check_place(layer, inputs)
                names = {BLOCK_INPUT: previous}
                for part in layer.parts(shape):
                    reads = tuple(names[each] for each in part.reads) or (previous,)
                    reads = (inputs[index - layer.skipped][0], *reads) if layer.skipped else reads
                    if field and (window := part.layer.window()):
                        field, spacing = field + (window[0] - 1) * spacing, spacing * window[1]
                    else:
                        field = None
                    previous = names[part.name] = f"{name}_{part.name}" if part.name else name
                    shapes = shape, part.layer.output_shape(shape)
                    _check_size(parameters := parameters + part.layer.parameters(shape))
                    yield Stage(previous, part.layer, *shapes, field, index, reads, part.label)
                    shape = shapes[1]
            except PlaygroundError as error:
                raise LayerError(
                    "Layer {number}: {reason}", index=index, reason=error.message
                ) from None

    def _check_place(self, layer: Layer, inputs: list[tuple[str, Shape]]) -> None:
        shape = inputs[-1][1]
        if layer.needs_maps and len(shape) != 3:
            raise PlaygroundError(
                "it works on images, but gets a row of {length} numbers: "
                "remove it, or move it to where the data is still an image.",
                length=shape[0],
            )
        if layer.comes_first and inputs[1:]:
            raise PlaygroundError("it must get the picture itself. Move it to the start.")
        if layer.comes_first and self.task.picture_shape:
            raise PlaygroundError("an autoencoder cannot begin with a backbone. Remove it.")
        if layer.skipped >= len(inputs):
            raise PlaygroundError("there are not so many layers before it: skip over fewer.")
        if (earlier := inputs[-1 - layer.skipped][1]) != shape:
            raise PlaygroundError(
                "it cannot add {earlier} to {shape}: skip over layers that keep the shape.",
                earlier="×".join(map(str, earlier)),
                shape="×".join(map(str, shape)),
            )

    def input_shapes(self) -> list[Shape]:
        """Of each layer and the output layer, as far as they can be worked out."""
        shapes = {0: self.input_shape}
        with suppress(LayerError):
            for stage in self.walk():
                shapes[stage.index + 1] = stage.output_shape
        return [*shapes.values()]

    @cached_property
    def stages(self) -> tuple[Stage, ...]:
        stages = tuple(self.walk())
        tapped = {name for each in stages if each.reads[1:] for name in each.reads}
        tapped |= {b.reads[0] for a, b in pairwise(stages) if b.reads[0] != a.name}
        return tuple(
            replace(each, is_tapped=True) if each.name in tapped else each for each in stages
        )

    @property
    def is_chain(self) -> bool:
        """Whether each stage reads just the one before it."""
        return all(len(each.reads) == 1 for each in self.stages)

    @property
    def code(self) -> Stage | None:
        """In an autoencoder, the last stage of two numbers that all else follows from."""
        found, later_reads = None, set[str]()
        for number, stage in reversed([*enumerate(self.stages)]):
            earlier = {INPUT, *(each.name for each in self.stages[:number])}
            if stage.output_shape == (2,) and not later_reads & earlier:
                found = found or stage
            later_reads |= {*stage.reads}
        return found if self.task.picture_shape else None

    @property
    def parameters(self) -> int:
        return sum(stage.parameters for stage in self.stages)

    @property
    def multiply_adds(self) -> int:
        return sum(stage.multiply_adds for stage in self.stages)

    @property
    def outputs(self) -> int:
        """Of all the layers, for one sample."""
        return sum(
            math.prod(s.output_shape) + s.layer.values_within(s.input_shape) for s in self.stages
        )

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
                index=self.stages[sizes.index(max(sizes))].index,
                batch=batch_size,
                needed=needed / 1e6,
                limit=limits().batch_bytes / 1e6,
            )
        costs = [stage.multiply_adds for stage in self.stages]
        if sum(costs) > limits().sample_multiply_adds:
            raise LayerError(
                "Layer {number}: one sample takes {work:,.1f} million multiply-adds, and the "
                "limit in a class is {limit:,.0f} million: use fewer filters, or pool sooner.",
                index=self.stages[costs.index(max(costs))].index,
                work=sum(costs) / 1e6,
                limit=limits().sample_multiply_adds / 1e6,
            )
        if sum(costs) * batch_size > limits().batch_multiply_adds:
            raise LayerError(
                "Layer {number}: one batch takes {work:,.1f} million multiply-adds, and the "
                "limit in a class is {limit:,.0f} million: use a smaller batch.",
                index=self.stages[costs.index(max(costs))].index,
                work=sum(costs) * batch_size / 1e6,
                limit=limits().batch_multiply_adds / 1e6,
            )


def _check_size(parameters: int) -> None:
    if parameters > limits().parameters:
        raise PlaygroundError(
            "it brings the network to {parameters:,} parameters, and the limit is {limit:,}: "
            "use fewer units or filters, or pool before it.",
            parameters=parameters,
            limit=limits().parameters,
        )
