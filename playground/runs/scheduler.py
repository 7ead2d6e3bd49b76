"""Gives runs their turns. The next slice goes to whoever has had the least time so far.

Time is counted for each person, not each run, so a race or a huge network slows only its owner.
"""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Executor
from contextlib import suppress
from weakref import WeakKeyDictionary

from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.runs.active_runs import ActiveRuns
from playground.runs.pacing import SLICE_SECONDS
from playground.runs.run import Run
from playground.workers import rpc

ROUND_SECONDS = 2.5  # slices shrink, to give everyone a turn in this time
OVERDUE_SECONDS = 3.5  # whoever has waited so long goes first, however much time they have had
LEAST_SLICE_SECONDS = 0.12  # below it, a slice's fixed cost would outweigh its steps
WORTH_MOVING_SECONDS = 3  # a run that has had less stays with the trainer that compiled it
SAVE_SECONDS = 2.5
IDLE_SECONDS = 0.02
PAUSE_IN_EDITING_SECONDS = 0.3


class Scheduler:
    def __init__(
        self, trainers: Callable[[], Sequence[Executor]], slice_seconds: float = SLICE_SECONDS
    ) -> None:
        """Each trainer takes one slice at a time. A cluster's may come and go."""
        self._trainers, self._slice_seconds = trainers, slice_seconds
        self._used: dict[ActiveRuns, float] = {}  # seconds of a trainer's time
        self._served_at: dict[ActiveRuns, float] = {}
        self._floor = 0.0  # what the latest in line had used; time spent idle earns no credit
        self._last_turns: WeakKeyDictionary[Run, tuple[float, Executor]] = WeakKeyDictionary()
        self._expected: tuple[Experiment | None, float] = None, 0
        self._lock, self._closed = threading.Lock(), threading.Event()
        threading.Thread(target=self._oversee, name="scheduler", daemon=True).start()

    def serve(self, keeper: ActiveRuns) -> None:
        with self._lock:
            self._used[keeper] = 0

    def expect(self, experiment: Experiment) -> None:
        """Compile this while there is nothing else to do, so that Train answers at once."""
        if experiment != self._expected[0]:
            self._expected = experiment, time.monotonic()

    def close(self) -> None:
        """Save what there is. A slice that is still under way is given up."""
        self._closed.set()
        for keeper in self._busy_keepers():
            for run in keeper.runs:
                keeper.save(run)

    def _busy_keepers(self) -> list[ActiveRuns]:
        return [keeper for keeper in list(self._used) if keeper.runs]

    def _oversee(self) -> None:
        lanes = 0
        while not self._closed.is_set():
            while lanes < len(self._trainers()):
                threading.Thread(target=self._feed, args=(lanes,), daemon=True).start()
                lanes += 1
            keepers = self._busy_keepers()
            for keeper in keepers:  # in a crowd, a run gains less between saves, so save less often
                try:
                    keeper.look_after(SAVE_SECONDS * max(1, len(keepers) / 5))
                except Exception:  # one person's fault must not end everyone's saving
                    logging.getLogger(__name__).exception("Could not save a run")
                    self._closed.wait(1)
            self._closed.wait(IDLE_SECONDS)

    def _feed(self, lane: int) -> None:
        """Keep one trainer busy."""
        compiled = None
        while not self._closed.is_set():
            trainers, (expected, since) = self._trainers(), self._expected
            is_settled = time.monotonic() > since + PAUSE_IN_EDITING_SECONDS
            if lane >= len(trainers):
                self._closed.wait(1)
            elif turn := self._next_turn(trainers[lane], len(trainers)):
                self._take(*turn, trainers[lane])
            elif expected and expected is not compiled and is_settled and not self._busy_keepers():
                compiled = expected
                with suppress(PlaygroundError, RuntimeError, CancelledError):  # a run would say why
                    trainers[lane].submit(rpc.warm_up, expected).result()
            else:
                self._closed.wait(IDLE_SECONDS)

    def _next_turn(self, trainer: Executor, lanes: int) -> tuple[ActiveRuns, Run] | None:
        now = time.monotonic()

        def place_in_line(turn: tuple[ActiveRuns, Run]) -> tuple[float, float, float]:
            keeper, run = turn
            overdue_since = min(self._served_at.get(keeper, 0) + OVERDUE_SECONDS, now)
            return overdue_since, self._used[keeper], self._last_turns.get(run, (0,))[0]

        def can_go(run: Run) -> bool:
            when, where = self._last_turns.get(run, (0, trainer))
            is_stuck = now > when + 2 * OVERDUE_SECONDS
            may_move = run.pace.seconds > WORTH_MOVING_SECONDS or is_stuck
            return not run.has_turn and run.pace.due <= now and (where is trainer or may_move)

        with self._lock:
            keepers = self._busy_keepers()
            waiting = [(each, run) for each in keepers for run in each.training if can_go(run)]
            if not waiting:
                return None
            for keeper, _ in waiting:
                self._used[keeper] = max(self._used[keeper], self._floor)
            self._floor = min(self._used[keeper] for keeper, _ in waiting)
            keeper, run = min(waiting, key=place_in_line)
            run.has_turn, self._last_turns[run], self._served_at[keeper] = True, (now, trainer), now
            share = max(ROUND_SECONDS * lanes / len(keepers), LEAST_SLICE_SECONDS)
            run.pace.slice_seconds = min(share, self._slice_seconds)
            self._used[keeper] += run.pace.slice_seconds  # in advance, for the other lanes to see
            return keeper, run

    def _take(self, keeper: ActiveRuns, run: Run, trainer: Executor) -> None:
        paid_until = time.monotonic() + run.pace.slice_seconds
        try:
            if run.ending:  # saved before its score is shown, so what has finished is never lost
                keeper.save(run)
            run.take_turn(trainer, keeper.on_scored)
        except Exception as error:  # one run's fault must not end the others
            if self._closed.is_set():
                return
            if not isinstance(error, PlaygroundError):
                logging.getLogger(__name__).exception("Run %s failed", run.id)
                error = PlaygroundError("Something went wrong; the terminal has the details.")
            run.fail(str(error))
        with self._lock:
            self._used[keeper] += time.monotonic() - paid_until
            run.has_turn = False
