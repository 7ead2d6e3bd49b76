"""The fastest way to train a given network on a given device. No choice here changes the maths."""

from dataclasses import dataclass
from itertools import pairwise

from playground.engine import backend
from playground.experiment import Architecture, Stage
from playground.experiment.layers import Conv, Pool

# These never fall, so pooling before them picks the same winners, and leaves them less to do.
RISING = ("none", "relu", "leaky_relu", "tanh", "sigmoid")
LEAST_STEPS_FOR_XLA = 2000  # a shorter run would not win back the second that it takes to compile
LEAST_POOLED_WORK = 1_000_000  # multiply-adds in a step; below it, leaving TensorFlow costs more
MOST_PATCH_VALUES = 2_000_000  # for one image


@dataclass(frozen=True)
class Plan:
    xla: bool  # compile the whole loop of steps into one program
    precision: str = "float32"  # a Keras dtype policy; the weights stay float32 in any case
    pooled: tuple[str, ...] = ()  # the convolutions that pooled.py takes over


def plan_for(architecture: Architecture, batch_size: int, steps: int, device: str) -> Plan:
    has_maps = any(len(stage.output_shape) == 3 for stage in architecture.stages)
    if device == "GPU":
        is_mixed = has_maps and backend.gpu_has_bfloat16()
        return Plan(xla=True, precision="mixed_bfloat16" if is_mixed else "float32")
    # On a CPU, XLA is excellent for dense layers and ruinous for convolutions.
    if not has_maps or backend.USES_JAX:
        return Plan(xla=not has_maps and (steps >= LEAST_STEPS_FOR_XLA or backend.USES_JAX))
    pooled = tuple(
        stage.name
        for stage, following in pairwise(architecture.stages)
        if pools_first(stage, following) and _suits_our_loops(stage, batch_size)
    )
    return Plan(xla=False, pooled=pooled)


def pools_first(stage: Stage, following: Stage) -> bool:
    """Whether the following stage is a max pooling that can go before this one's activation."""
    is_max = isinstance(following.layer, Pool) and following.layer.mode == "max"
    return is_max and stage.activation in RISING


def _suits_our_loops(stage: Stage, batch_size: int) -> bool:
    return (
        isinstance(stage.layer, Conv)
        and stage.multiply_adds * batch_size >= LEAST_POOLED_WORK
        and stage.multiply_adds / stage.layer.filters <= MOST_PATCH_VALUES
    )
