"""An architecture as Keras layers, run on weights that are passed in and never stored."""

from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

from playground.engine.backend import Function, Tensor, keras, to_numpy
from playground.engine.plan import pools_first
from playground.experiment import Architecture
from playground.experiment.layers import KerasLayer, UnitLength

Tensors = dict[str, Tensor]


def keras_layers(described: dict[str, KerasLayer], precision: str = "float32") -> list[Any]:
    return [
        getattr(keras.layers, kind)(**arguments, name=name, dtype=precision)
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
        shape = (None, *architecture.input_shape)
        for layer in every_layer:
            layer.build(shape)
            shape = layer.compute_output_shape(shape)
        self.variables = variables_of(every_layer)
        self.trainable = [path for path, each in self.variables.items() if each.trainable]
        self._seeds = [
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
        """Every stage's output for raw inputs, by name. "output" is before the softmax."""
        outputs = {}
        values = _standardised(weights, inputs)
        with self._using(weights):
            for stage in self.architecture.stages:
                name = stage.name
                for layer in self.layers[name]:
                    values = layer(values, training=False)
                if isinstance(stage.layer, UnitLength):
                    values = _without_blanks(values, stage.layer.axes(stage.input_shape))
                if f"{name}/mask" in weights:  # some units are switched off
                    values = values * weights[f"{name}/mask"]
                if f"{name}/nudge" in weights:  # a gradient is wanted here
                    values = values + weights[f"{name}/nudge"]
                outputs[name] = values
        return outputs

    def training_pass(
        self, weights: Tensors, inputs: Tensor, seed: Tensor, pooled: tuple[str, ...]
    ) -> tuple[Tensor, Tensors]:
        """The output with dropout on, and batch normalisation's updated running averages."""
        values = _standardised(weights, inputs)
        with self._using(weights) as scope:
            for number, state in enumerate(self._seeds, start=1):
                own_seed = seed + keras.ops.convert_to_tensor([0, number], "int32")
                scope.add_update((state, keras.ops.cast(own_seed, state.dtype)))
            for operation in self._training_order(weights, pooled):
                values = operation(values)
        averages = {
            path: scope.get_current_value(variable)
            for path, variable in self.variables.items()
            if not variable.trainable
        }
        return values, averages

    def _training_order(self, weights: Tensors, pooled: tuple[str, ...]) -> list[Function]:
        """The layers, rearranged where that gives the same result for less work."""
        stages = self.architecture.stages
        order: dict[str, list[Function]] = {
            name: [partial(layer, training=True) for layer in layers]
            for name, layers in self.layers.items()
        }
        in_a_row: list[Function] = []  # pooled convolutions with nothing between them
        for index, (stage, following) in enumerate(pairwise(stages)):
            own, pooling = order[stage.name], order[following.name]
            if pools_first(stage, following) and stage.activation != "none":
                pooling.append(own.pop())
            if stage.name in pooled:
                from playground.engine.kernels.conv_pool import (
                    ConvolveAndPool,
                    in_parts,  # slow to import
                )

                both = ConvolveAndPool(stage, following, any(s.parameters for s in stages[:index]))
                learned = {name: weights[f"{stage.name}/{name}"] for name in stage.weight_shapes}
                order[stage.name] = order[following.name] = []
                if index < 2 or stages[index - 2].name not in pooled:
                    in_a_row = []
                    order[stage.name] = [partial(in_parts, in_a_row)]
                in_a_row += [partial(both, **learned), *pooling[1:]]
        return [operation for operations in order.values() for operation in operations]

    def _using(self, weights: Tensors) -> Any:
        pairs = [(variable, weights[path]) for path, variable in self.variables.items()]
        return keras.StatelessScope(pairs, initialize_variables=False)


def _standardised(weights: Tensors, inputs: Tensor) -> Tensor:
    return keras.ops.cast(inputs, "float32") * weights["input/scale"] + weights["input/offset"]


def _without_blanks(values: Tensor, axes: list[int]) -> Tensor:
    """The same values. But a vector of zeros loses its gradient, which would drown all others."""
    is_blank = keras.ops.all(values == 0, axis=axes, keepdims=True)
    return keras.ops.where(is_blank, 0.0, values)


network_for = lru_cache(maxsize=8)(Network)
