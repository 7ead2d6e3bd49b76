"""TensorFlow never gives back the memory of a compiled step. This tells when to start afresh."""

import time

MOST_UNUSED = 8
UNUSED_AFTER_SECONDS = 10

_last_used: dict[object, float] = {}


def note_use(program: object) -> None:
    _last_used[program] = time.monotonic()


def needs_recycling() -> bool:
    limit = time.monotonic() - UNUSED_AFTER_SECONDS
    return sum(moment < limit for moment in _last_used.values()) >= MOST_UNUSED
