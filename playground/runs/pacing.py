"""How many steps make a slice, and when the next one is due."""

import math
import time
from collections import deque

from playground.runs.run import Run

SLICE_SECONDS = 0.22
SLOW_MOTION_FRAME_SECONDS = 0.1


class Pacer:
    def __init__(self, run: Run) -> None:
        self._run = run
        self.slice_seconds = SLICE_SECONDS
        self.due = 0.0
        self.seconds = 0.0  # of all slices but the first, which compiles
        self._recent: deque[tuple[int, float]] = deque(maxlen=5)  # steps, seconds

    def next_steps(self) -> int:
        if not self._recent:
            return 1  # the first slice compiles, and should still put a point on the curves soon
        # The faster of the last two, since a slow slice may have waited for a compiler.
        speed = max(steps / seconds for steps, seconds in list(self._recent)[-2:])
        steps = max(speed * self.slice_seconds, 4 if len(self._recent) == 1 else 1)
        return math.ceil(min(steps, self._speed_limit() * SLOW_MOTION_FRAME_SECONDS))

    def record(self, steps: int, seconds: float) -> None:
        self.seconds += seconds * bool(self._recent)
        if steps:
            self._recent.append((steps, seconds))
        self.due = time.monotonic() - seconds + steps / self._speed_limit()

    def steps_per_second(self) -> float | None:
        recent = list(self._recent)[1:]
        if not recent:
            return None
        steps, seconds = map(sum, zip(*recent, strict=True))
        return min(steps / seconds, self._speed_limit())

    def _speed_limit(self) -> float:
        phase, least_seconds = self._run.phase, self._run.slow_motion
        if not least_seconds:
            return math.inf
        return max((phase.end - phase.start) / least_seconds, 2)
