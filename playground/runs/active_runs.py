"""Holds one person's unfinished runs, and saves them as they go."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from playground.errors import PlaygroundError
from playground.limits import limits
from playground.runs.run import Run, Status
from playground.runs.store import DiskError, Store

UNWATCHED = "It paused because nobody was watching, which gives others a turn. Press Resume."


class ActiveRuns:
    def __init__(self, store: Store) -> None:
        self.runs: list[Run] = []  # those with work to do, or with changes that are not yet saved
        self.lock = threading.RLock()  # held while a run is saved or dropped
        self.on_scored: Callable[[Run], object] | None = None
        self._store = store
        self._saved_at: dict[str, float] = {}

    @property
    def training(self) -> list[Run]:
        return [run for run in self.runs if run.status is Status.TRAINING]

    def add(self, run: Run) -> None:
        """Number a new run, store it, and take it on."""
        with suppress(DiskError):  # saving will then say what is wrong
            run.name = f"Run {self._store.next_number()} · {run.name}"
        with self.lock:
            self.attend(run)
            self.save(run)

    def attend(self, run: Run) -> None:
        """Call it after each command to a run."""
        with self.lock:
            run.watched_at = time.monotonic()
            run.note = "" if run.note == UNWATCHED else run.note
            if run not in self.runs:
                self.runs = [*self.runs, run]

    def drop(self, id: str) -> None:
        with self.lock:
            self.runs = [run for run in self.runs if run.id != id]
            self._saved_at.pop(id, None)

    def look_after(self, save_seconds: float) -> None:
        """Pause what nobody watches. Save what has come to rest, or has long gone unsaved."""
        for run in self.runs:
            now = time.monotonic()
            if run.status is Status.TRAINING and now > run.watched_at + limits().unwatched_seconds:
                run.note = UNWATCHED
                run.pause()
            is_done = run.is_at_rest and not run.save_problem
            if is_done or now > self._saved_at.setdefault(run.id, now) + save_seconds:
                self.save(run)

    def save(self, run: Run) -> None:
        with self.lock:
            if run not in self.runs:  # deleted meanwhile
                return
            self._saved_at[run.id] = time.monotonic()
            was_at_rest = run.is_at_rest
            try:
                self._store.save(run)
            except DiskError as error:
                run.save_problem = f"This run is not saved yet. {error}"
                return
            except PlaygroundError as error:  # it belongs to another process
                run.pause()
                run.save_problem = str(error)
            else:
                run.save_problem = ""
            if was_at_rest and run.is_at_rest:
                self.drop(run.id)
