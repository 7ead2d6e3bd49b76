"""Learning-rate schedules: from progress through a run (0 to 1) to a share of the full rate."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from playground.locale import Message

WARM_UP = 0.1
SHORT_WARM_UP = 0.05


class Schedule(NamedTuple):
    label: Message
    share: Callable[[np.ndarray], np.ndarray]
    in_keras: str  # the same, in an exported script that has `rate` and `steps`


def cosine(progress: np.ndarray) -> np.ndarray:
    return (1 + np.cos(np.pi * progress)) / 2


def warm_cosine(progress: np.ndarray) -> np.ndarray:
    falling = cosine((progress - WARM_UP) / (1 - WARM_UP))
    return np.where(progress < WARM_UP, progress / WARM_UP, falling)


def warm_linear(progress: np.ndarray) -> np.ndarray:
    return np.minimum(progress / SHORT_WARM_UP, (1 - progress) / (1 - SHORT_WARM_UP))


_KERAS = "keras.optimizers.schedules"
SCHEDULES = {
    "constant": Schedule(Message("Constant"), np.ones_like, "rate"),
    "steps": Schedule(
        Message("A tenth at each third"),
        lambda progress: 0.1 ** np.floor(progress * 3),
        f"{_KERAS}.ExponentialDecay(rate, steps / 3, 0.1, staircase=True)",
    ),
    "cosine": Schedule(Message("Cosine decay"), cosine, f"{_KERAS}.CosineDecay(rate, steps)"),
    "warm_cosine": Schedule(
        Message("Warm-up, then cosine"),
        warm_cosine,
        f"{_KERAS}.CosineDecay(0.0, {1 - WARM_UP} * steps, "
        f"warmup_target=rate, warmup_steps={WARM_UP} * steps)",
    ),
    "warm_linear": Schedule(
        Message("Warm-up, then linear"),
        warm_linear,
        f"WarmUpThenLinear(rate, steps, {SHORT_WARM_UP})",
    ),
}
