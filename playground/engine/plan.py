"""The fastest way to train a given network on a given device. Only precision changes the maths."""

from dataclasses import dataclass
from itertools import pairwise

from playground.engine import backend
from playground.experiment import Architecture, Stage
from playground.experiment.layers import Conv, Pool
from playground.workers import threads

# These never fall, so pooling before them picks the same winners, and leaves them less to do.
RISING = ("none", "relu", "leaky_relu", "tanh", "sigmoid")
LEAST_STEPS_FOR_XLA = 2000  # a shorter run would not win back the second that it takes to compile
LEAST_POOLED_WORK = 1_000_000  # multiply-adds for a sample; below it, TensorFlow alone is as fast
# On a CPU, bfloat16 speeds up products and slows down all else. So there must be enough of them.
LEAST_BFLOAT16_WORK, LEAST_BFLOAT16_WORK_FOR_AN_OUTPUT = 500_000, 50
LEAST_WORK_TO_SHARE = 50_000
MOST_PATCH_VALUES = 2_000_000  # for one image


@dataclass(frozen=True)
class Plan:
    xla: bool  # compile the whole loop of steps into one program
    precision: str = "float32"  # a Keras dtype policy; the weights stay float32 in any case
    pooled: tuple[str, ...] = ()  # the convolutions that conv_pool.py takes over
    parts: int = 1  # of a batch, which go through convolutions side by side


def plan_for(architecture: Architecture, steps: int, device: str) -> Plan:
    has_maps = any(len(stage.output_shape) == 3 for stage in architecture.stages)
    if device == "GPU":
        is_mixed = has_maps and backend.gpu_has_bfloat16()
        return Plan(xla=True, precision="mixed_bfloat16" if is_mixed else "float32")
    if backend.USES_JAX:
        return Plan(xla=not has_maps)
    # On a CPU, XLA is excellent for dense layers and ruinous for convolutions. But it cannot
    # run large products side by side, where each has only one thread.
    parts = threads.side_by_side()
    if not has_maps and (parts == 1 or architecture.multiply_adds < LEAST_BFLOAT16_WORK):
        return Plan(xla=steps >= LEAST_STEPS_FOR_XLA)
    enough = max(LEAST_BFLOAT16_WORK, LEAST_BFLOAT16_WORK_FOR_AN_OUTPUT * architecture.outputs)
    if architecture.multiply_adds >= enough and backend.cpu_has_bfloat16():
        return Plan(xla=False, precision="mixed_bfloat16", parts=parts)
    pooled = [
        stage
        for stage, following in pairwise(architecture.stages)
        if isinstance(stage.layer, Conv)
        and architecture.is_chain
        and pools_first(stage, following)
        and stage.multiply_adds / stage.layer.filters <= MOST_PATCH_VALUES
    ]
    if sum(stage.multiply_adds for stage in pooled) >= LEAST_POOLED_WORK:
        return Plan(xla=False, pooled=tuple(stage.name for stage in pooled), parts=threads.in_all())
    return Plan(xla=False, parts=parts if architecture.multiply_adds >= LEAST_WORK_TO_SHARE else 1)


def pools_first(stage: Stage, following: Stage) -> bool:
    """Whether the following stage is a max pooling that can go before this one's activation."""
    is_max = isinstance(following.layer, Pool) and following.layer.mode == "max"
    return is_max and stage.activation in RISING and not stage.is_tapped
