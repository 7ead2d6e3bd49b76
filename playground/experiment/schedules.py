"""Learning-rate schedules: from progress through a run (0 to 1) to a share of the full rate."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

WARM_UP = 0.1


class Schedule(NamedTuple):
    label: str
    share: Callable[[np.ndarray], np.ndarray]


def cosine(progress: np.ndarray) -> np.ndarray:
    return (1 + np.cos(np.pi * progress)) / 2


def warm_cosine(progress: np.ndarray) -> np.ndarray:
    falling = cosine((progress - WARM_UP) / (1 - WARM_UP))
    return np.where(progress < WARM_UP, progress / WARM_UP, falling)


SCHEDULES = {
    "constant": Schedule("Constant", np.ones_like),
    "steps": Schedule("A tenth at each third", lambda progress: 0.1 ** np.floor(progress * 3)),
    "cosine": Schedule("Cosine decay", cosine),
    "warm_cosine": Schedule("Warm-up, then cosine", warm_cosine),
}
