"""A network's layers as training runs them: rearranged where that is the same for less work."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby, pairwise
from typing import Any

from playground.engine.backend import USES_JAX, Function, Tensor, keras
from playground.engine.network import Network, Tensors, read_by, standardised
from playground.engine.plan import Plan, pools_first
from playground.experiment import Stage
from playground.experiment.architecture import INPUT
from playground.experiment.layers import BatchNorm, Conv, Dropout, Pool

if not USES_JAX:
    from playground.engine.kernels import native

ops = keras.ops


def training_pass(
    network: Network, plan: Plan, weights: Tensors, inputs: Tensor, seed: Tensor
) -> tuple[Tensor, Tensors]:
    """The output with dropout on, and batch normalisation's updated running averages."""
    encoding = network.architecture.encoding
    values = standardised(weights, inputs, None if encoding and encoding.is_plain else encoding)
    with network.using(weights) as scope:
        seed_dropout(network, scope, seed)
        for operation in _operations(network, plan, weights):
            values = operation(values)
    averages = {
        path: scope.get_current_value(variable)
        for path, variable in network.variables.items()
        if not variable.trainable
    }
    return values, averages


def seed_dropout(network: Network, scope: Any, seed: Tensor) -> None:
    for number, state in enumerate(network.seeds, start=1):
        own_seed = seed + ops.convert_to_tensor([0, number], "int32")
        scope.add_update((state, ops.cast(own_seed, state.dtype)))


def _operations(network: Network, plan: Plan, weights: Tensors) -> list[Function]:
    stages = network.architecture.stages
    is_native = not (plan.xla or USES_JAX)  # XLA merges small operations by itself
    order: dict[str, list[Function]] = {}
    for stage in stages:
        layers = network.layers[stage.name]
        order[stage.name] = [partial(layer, training=True) for layer in layers]
        if is_native:
            order[stage.name][:1] = _natively(stage, layers[0], weights) or order[stage.name][:1]

    for index, (stage, following) in enumerate(pairwise(stages)):
        if not pools_first(stage, following):
            continue
        own, pooling = order[stage.name], order[following.name]
        if stage.name in plan.pooled:
            from playground.engine.kernels.conv_pool import ConvolveAndPool  # slow to import

            both = ConvolveAndPool(stage, following, any(s.parameters for s in stages[:index]))
            learned = {name: weights[f"{stage.name}/{name}"] for name in stage.weight_shapes}
            own[:2], pooling[:] = [partial(both, **learned)], []
        pooling += own[1:]  # the bias and the activation
        del own[1:]

    if not network.architecture.is_chain:
        return _with_branches(stages, order, plan.parts)
    operations: list[Function] = []
    for has_parts, group in groupby(stages, lambda stage: isinstance(stage.layer, Conv | Pool)):
        in_a_row = [operation for stage in group for operation in order[stage.name]]
        shared_out = has_parts and plan.parts > 1
        operations += [partial(native.in_parts, in_a_row, plan.parts)] if shared_out else in_a_row
    return operations


def _with_branches(
    stages: Sequence[Stage], order: dict[str, list[Function]], parts: int
) -> list[Function]:
    """Outputs that are read further on are kept as they pass."""
    kept: Tensors = {}

    def keep(name: str, values: Tensor) -> Tensor:
        kept[name] = values
        return values

    # Where the samples have nothing to do with each other, the batch is shared out only once.
    is_separable = parts > 1 and not any(isinstance(s.layer, BatchNorm | Dropout) for s in stages)
    operations: list[Function] = [partial(keep, INPUT)]
    for stage in stages:
        own = order[stage.name]
        if parts > 1 and not is_separable and isinstance(stage.layer, Conv | Pool) and own:
            own = [partial(native.in_parts, own, parts)]
        operations += [lambda _, stage=stage: read_by(stage, kept), *own, partial(keep, stage.name)]
    return [partial(native.in_parts, operations, parts)] if is_separable else operations


def _natively(stage: Stage, layer: Any, weights: Tensors) -> list[Function]:
    """What can stand in for the stage's first layer, if anything."""
    cast = partial(ops.cast, dtype=layer.compute_dtype)
    if isinstance(stage.layer, Conv):
        kernel, bias = (cast(weights[f"{stage.name}/{name}"]) for name in ("kernel", "bias"))
        return [
            lambda maps: layer.convolution_op(cast(maps), kernel),
            partial(native.add_bias, bias=bias),
        ]
    if isinstance(stage.layer, BatchNorm) and len(stage.input_shape) == 3:
        return [lambda maps: native.normalise_maps(layer, cast(maps))]
    return []
