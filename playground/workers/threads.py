"""How a trainer uses the processor. TensorFlow reads it from the environment, once."""

import os

WITHIN, BETWEEN = "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS"  # operations
MOST_PARTS = 8


def environment(trainers: int = 1) -> dict[str, str]:
    """For each of so many trainers on this computer."""
    cores = os.cpu_count() or 1
    if trainers > 1:
        return {WITHIN: str(cores // trainers), BETWEEN: "1"}
    # Two cores do better with half a batch each than by sharing every operation.
    return {WITHIN: "1", BETWEEN: "2"} if cores == 2 and WITHIN not in os.environ else {}


def side_by_side() -> int:
    """How many parts of a batch it takes to keep this process's cores busy."""
    return max(1, int(os.environ.get(BETWEEN, 1))) if os.environ.get(WITHIN) == "1" else 1


def in_all() -> int:
    return max(
        side_by_side(), int(os.environ.get(WITHIN, 0)) or min(os.cpu_count() or 1, MOST_PARTS)
    )
