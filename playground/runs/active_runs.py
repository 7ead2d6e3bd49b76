"""Holds the drivers of one person's unfinished runs, and saves the runs as they go."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from playground.errors import PlaygroundError
from playground.limits import limits
from playground.locale import Message
from playground.runs.driver import Driver
from playground.runs.run import Run, Status
from playground.runs.store import DiskError, Store

UNWATCHED = Message(
    "It paused because nobody was watching, which gives others a turn. Press Resume."
)


class ActiveRuns:
    def __init__(self, store: Store, on_scored: Callable[[Run], object] | None = None) -> None:
        self.drivers: list[Driver] = []  # of runs with work to do, or with unsaved changes
        self.lock = threading.RLock()  # held while a run is saved or dropped
        self.on_scored = on_scored
        self._store = store
        self._saved_at: dict[str, float] = {}

    @property
    def training(self) -> list[Driver]:
        return [each for each in self.drivers if each.run.status is Status.TRAINING]

    def find(self, id: str) -> Driver | None:
        return next((each for each in self.drivers if each.run.id == id), None)

    def add(self, run: Run) -> Driver:
        """Number a new run, store it, and take it on."""
        with suppress(DiskError):  # saving will then say what is wrong
            run.number = self._store.next_number()
        with self.lock:
            driver = self.activate(run)
            self.save(driver)
        return driver

    def activate(self, run: Run) -> Driver:
        """Hold `lock` until the driver has its command, or it may be dropped as idle."""
        with self.lock:
            if not (driver := self.find(run.id)):
                driver = Driver(run)
                self.drivers = [*self.drivers, driver]
            driver.watched_at = time.monotonic()
            return driver

    def drop(self, id: str) -> None:
        with self.lock:
            self.drivers = [each for each in self.drivers if each.run.id != id]
            self._saved_at.pop(id, None)

    def maintain(self, save_seconds: float) -> None:
        """Pause what nobody watches. Save what has come to rest, or has long gone unsaved."""
        for driver in self.drivers:
            now, run = time.monotonic(), driver.run
            is_unwatched = now > driver.watched_at + limits().unwatched_seconds
            if run.status is Status.TRAINING and is_unwatched:
                driver.pause(UNWATCHED)
            is_done = driver.is_at_rest and not driver.save_problem
            if is_done or now > self._saved_at.setdefault(run.id, now) + save_seconds:
                self.save(driver)

    def save(self, driver: Driver) -> None:
        with self.lock:
            if driver not in self.drivers:  # deleted meanwhile
                return
            run, was_at_rest = driver.run, driver.is_at_rest
            self._saved_at[run.id] = time.monotonic()
            try:
                self._store.save(run)
            except DiskError as error:
                driver.save_problem = Message(
                    "This run is not saved. {reason}", reason=error.message
                )
                return
            except PlaygroundError as error:  # it belongs to another process
                driver.pause(error.message)
            driver.save_problem = None
            if was_at_rest and driver.is_at_rest:
                self._store.release(run.id)
                self.drop(run.id)
