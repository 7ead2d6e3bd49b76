"""Whether this worker's GPU has failed, and the signals by which its parent learns of it."""

import os
from collections.abc import Callable
from enum import Enum, auto

HAS_FAILED = "PLAYGROUND_GPU_FAILED"  # in the environment, so that a fresh worker can be told


class Signal(Enum):
    IN_USE = auto()  # so a crash before the answer is put down to the GPU
    FAILED = auto()


listeners: list[Callable[[Signal], None]] = []


def send(signal: Signal) -> None:
    for listener in listeners:
        listener(signal)


def give_up() -> None:
    os.environ[HAS_FAILED] = "1"
    send(Signal.FAILED)


def has_failed() -> bool:
    return HAS_FAILED in os.environ
