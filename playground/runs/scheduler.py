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
from playground.locale import Message
from playground.runs.active_runs import ActiveRuns
from playground.runs.driver import Driver
from playground.runs.pacing import SLICE_SECONDS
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
        self._last_turns: WeakKeyDictionary[Driver, tuple[float, Executor]] = WeakKeyDictionary()
        self._expected: tuple[Experiment | None, float] = None, 0
        self._lock, self._closed = threading.Lock(), threading.Event()
        threading.Thread(target=self._supervise, name="scheduler", daemon=True).start()

    def serve(self, owner: ActiveRuns) -> None:
        with self._lock:
            self._used[owner] = 0

    def expect(self, experiment: Experiment) -> None:
        """Compile this while there is nothing else to do, so that Train answers at once."""
        if experiment != self._expected[0]:
            self._expected = experiment, time.monotonic()

    def close(self) -> None:
        """Save what there is. A slice that is still under way is given up."""
        self._closed.set()
        for owner in self._busy_owners():
            for driver in owner.drivers:
                owner.save(driver)

    def _busy_owners(self) -> list[ActiveRuns]:
        return [owner for owner in list(self._used) if owner.drivers]

    def _supervise(self) -> None:
        lanes = 0
        while not self._closed.is_set():
            while lanes < len(self._trainers()):
                threading.Thread(target=self._feed, args=(lanes,), daemon=True).start()
                lanes += 1
            owners = self._busy_owners()
            for owner in owners:  # in a crowd, a run gains less between saves, so save less often
                try:
                    owner.maintain(SAVE_SECONDS * max(1, len(owners) / 5))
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
            elif expected and expected is not compiled and is_settled and not self._busy_owners():
                compiled = expected
                with suppress(PlaygroundError, RuntimeError, CancelledError):  # a run would say why
                    trainers[lane].submit(rpc.warm_up, expected).result()
            else:
                self._closed.wait(IDLE_SECONDS)

    def _next_turn(self, trainer: Executor, lanes: int) -> tuple[ActiveRuns, Driver] | None:
        now = time.monotonic()

        def place_in_line(turn: tuple[ActiveRuns, Driver]) -> tuple[float, float, float]:
            owner, driver = turn
            overdue_since = min(self._served_at.get(owner, 0) + OVERDUE_SECONDS, now)
            return overdue_since, self._used[owner], self._last_turns.get(driver, (0,))[0]

        def can_go(driver: Driver) -> bool:
            when, where = self._last_turns.get(driver, (0, trainer))
            is_stuck = now > when + 2 * OVERDUE_SECONDS
            may_move = driver.pacer.seconds > WORTH_MOVING_SECONDS or is_stuck
            return (
                not driver.has_turn and driver.pacer.due <= now and (where is trainer or may_move)
            )

        with self._lock:
            owners = self._busy_owners()
            waiting = [
                (each, driver) for each in owners for driver in each.training if can_go(driver)
            ]
            if not waiting:
                return None
            for owner, _ in waiting:
                self._used[owner] = max(self._used[owner], self._floor)
            self._floor = min(self._used[owner] for owner, _ in waiting)
            owner, driver = min(waiting, key=place_in_line)
            driver.has_turn = True
            self._last_turns[driver], self._served_at[owner] = (now, trainer), now
            share = max(ROUND_SECONDS * lanes / len(owners), LEAST_SLICE_SECONDS)
            driver.pacer.slice_seconds = min(share, self._slice_seconds)
            self._used[owner] += driver.pacer.slice_seconds  # in advance, for other lanes to see
            return owner, driver

    def _take(self, owner: ActiveRuns, driver: Driver, trainer: Executor) -> None:
        paid_until = time.monotonic() + driver.pacer.slice_seconds
        try:
            if driver.run.ending:  # so that a score is never shown of what a kill could lose
                owner.save(driver)
            driver.take_turn(trainer, owner.on_scored)
        except Exception as error:  # one run's fault must not end the others
            if self._closed.is_set():
                return
            if isinstance(error, PlaygroundError):
                driver.fail(error.message)
            else:
                logging.getLogger(__name__).exception("Run %s failed", driver.run.id)
                driver.fail(Message("Something went wrong; the terminal has the details."))
        with self._lock:
            self._used[owner] += time.monotonic() - paid_until
            driver.has_turn = False
