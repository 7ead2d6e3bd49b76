"""An architecture as Keras layers, run on weights that are passed in and never stored."""

from functools import lru_cache
from typing import Any

from playground.engine.backend import Tensor, keras, to_numpy
from playground.experiment import Architecture, Stage
from playground.experiment.architecture import INPUT
from playground.experiment.blocks import attend
from playground.experiment.encoding import Encoding
from playground.experiment.layers import KerasLayer, UnitLength

Tensors = dict[str, Tensor]


class Attend(keras.layers.Layer):  # type: ignore[misc]
    def __init__(self, heads: int, **settings: Any) -> None:
        super().__init__(**settings)
        self.heads, self.built = heads, True

    def call(self, inputs: list[Tensor]) -> Tensor:
        return attend(inputs[0], inputs[1], inputs[2], self.heads, keras.ops)


def read_by(stage: Stage, outputs: Tensors) -> Tensor:
    """What a stage gets: one tensor, or a list of them."""
    return [outputs[name] for name in stage.reads] if stage.reads[1:] else outputs[stage.reads[0]]


def keras_layers(described: dict[str, KerasLayer], precision: str = "float32") -> list[Any]:
    return [
        (Attend if kind == "attend" else getattr(keras.layers, kind))(
            **arguments, name=name, dtype=precision
        )
        for name, (kind, arguments) in described.items()
    ]


def variables_of(layers: list[Any]) -> dict[str, Any]:
    return {f"{layer.name}/{each.name}": each for layer in layers for each in layer.weights}


class Network:
    """Holds no run's weights, so every run of the same architecture can share it."""

    def __init__(self, architecture: Architecture, precision: str = "float32") -> None:
        self.architecture = architecture
        self.layers = {
            stage.name: keras_layers(
                stage.in_keras(), "float32" if stage.name == "output" else precision
            )
            for stage in architecture.stages
        }
        every_layer = [layer for layers in self.layers.values() for layer in layers]
        for stage in architecture.stages:
            shape = (None, *(stage.output_shape if stage.layer.comes_first else stage.input_shape))
            for layer in self.layers[stage.name][len(stage.reads) > 1 :]:  # a join has no weights
                layer.build(shape)
                shape = layer.compute_output_shape(shape)
        self.variables = variables_of(every_layer)
        self.trainable = [path for path, each in self.variables.items() if each.trainable]
        self.seeds = [
            layer.seed_generator.state for layer in every_layer if hasattr(layer, "seed_generator")
        ]

    def initial_weights(self, initializer: str, seed: int) -> dict[str, Any]:
        weights = {path: variable.value for path, variable in self.variables.items()}
        for number, path in enumerate(path for path in weights if path.endswith("/kernel")):
            config = {} if initializer == "zeros" else {"seed": (seed * 101 + number + 1) % 2**31}
            draw = keras.initializers.get({"class_name": initializer, "config": config})
            weights[path] = draw(weights[path].shape)
        return to_numpy(weights)

    def outputs(self, weights: Tensors, inputs: Tensor) -> Tensors:
        """Every stage's output for raw inputs, by name. "output" is before any softmax."""
        given = standardised(weights, inputs, self.architecture.encoding)
        return self.outputs_after(weights, INPUT, given)

    def outputs_after(self, weights: Tensors, start: str, given: Tensor) -> Tensors:
        """Those of the stages that follow one, if it gave this."""
        stages, outputs = self.architecture.stages, {start: given}
        with self.using(weights):
            for stage in stages[[INPUT, *self.layers].index(start) :]:
                name, values = stage.name, read_by(stage, outputs)
                for layer in self.layers[name]:
                    values = layer(values, training=False)
                if isinstance(stage.layer, UnitLength):
                    values = _without_blanks(values, stage.layer.axes(stage.input_shape))
                if f"{name}/mask" in weights:  # some units are switched off
                    values = values * weights[f"{name}/mask"]
                if f"{name}/nudge" in weights:  # a gradient is wanted here
                    values = values + weights[f"{name}/nudge"]
                outputs[name] = values
        del outputs[start]
        return outputs

    def using(self, weights: Tensors) -> Any:
        pairs = [(variable, weights[path]) for path, variable in self.variables.items()]
        return keras.StatelessScope(pairs, initialize_variables=False)


def standardised(weights: Tensors, inputs: Tensor, encoding: Encoding | None) -> Tensor:
    scale, offset = weights["input/scale"], weights["input/offset"]
    values = keras.ops.cast(inputs, "float32")
    if encoding:
        values = encoding.apply(values, encoding.for_gaps(scale, offset, keras.ops), keras.ops)
    return values * scale + offset


def _without_blanks(values: Tensor, axes: list[int]) -> Tensor:
    """The same values. But a vector of zeros loses its gradient, which would drown all others."""
    is_blank = keras.ops.all(values == 0, axis=axes, keepdims=True)
    return keras.ops.where(is_blank, 0.0, values)


network_for = lru_cache(maxsize=8)(Network)
