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

    def read(stage: Stage, _latest: Tensor) -> Tensor:
        return read_by(stage, kept)

    # Where samples have nothing to do with each other, the batch is shared out only once.
    is_separable = not any(isinstance(each.layer, BatchNorm | Dropout) for each in stages)
    steps: list[tuple[Function, bool]] = [(partial(keep, INPUT), is_separable)]  # and if in parts
    for previous, stage in zip([INPUT, *order], stages, strict=False):
        if stage.reads != (previous,):
            steps.append((partial(read, stage), is_separable))
        mixes_samples, has_maps = (
            isinstance(stage.layer, BatchNorm | Dropout),
            len(stage.input_shape) == 3,
        )
        for number, operation in enumerate(order[stage.name]):
            needs_whole = not number and (mixes_samples or len(stage.reads) > 1)
            steps.append((operation, is_separable or (has_maps and not needs_whole)))
        if stage.is_tapped:
            steps.append((partial(keep, stage.name), is_separable))

    operations: list[Function] = []
    for is_shared, group in groupby(steps, lambda step: step[1] and parts > 1):
        in_a_row = [operation for operation, _is_shared in group]
        is_worth_it = is_shared and len(in_a_row) > 1
        operations += [partial(native.in_parts, in_a_row, parts)] if is_worth_it else in_a_row
    return operations


def _natively(stage: Stage, layer: Any, weights: Tensors) -> list[Function]:
    """What can stand in for the stage's first layer, if anything."""
    cast = partial(ops.cast, dtype=layer.compute_dtype)
    if isinstance(stage.layer, Conv):
        kernel, bias = (cast(weights[f"{stage.name}/{name}"]) for name in ("kernel", "bias"))
        multiply = _times if stage.layer.window() == (1, 1) else layer.convolution_op
        return [
            lambda maps: multiply(cast(maps), kernel),
            partial(native.add_bias, bias=bias),
        ]
    if isinstance(stage.layer, BatchNorm) and len(stage.input_shape) == 3:
        return [lambda maps: native.normalise_maps(layer, cast(maps))]
    return []


def _times(maps: Tensor, kernel: Tensor) -> Tensor:
    """A 1×1 convolution, as the plain product that it is."""
    rows = ops.reshape(maps, (-1, kernel.shape[2])) @ ops.reshape(kernel, kernel.shape[2:])
    return ops.reshape(rows, (*maps.shape[:3], kernel.shape[3]))
