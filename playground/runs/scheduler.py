"""Gives each unfinished run one slice at a time, in turn, and saves it as it goes."""

import logging
import threading
import time
from concurrent.futures import CancelledError, Executor
from contextlib import suppress

from playground.engine import tasks
from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.runs.run import Run, Status
from playground.runs.store import DiskError, Store

SAVE_SECONDS = 2.5
IDLE_SECONDS = 0.02
PAUSE_IN_EDITING_SECONDS = 0.3


class Scheduler:
    def __init__(self, worker: Executor, store: Store) -> None:
        self.runs: list[Run] = []  # those with work to do, or with changes that are not yet saved
        self.lock = threading.RLock()  # held while a run is saved or dropped
        self._worker, self._store = worker, store
        self._saved_at: dict[str, float] = {}
        self._expected: tuple[Experiment | None, float] = None, 0
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._keep_going, name="scheduler", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        """Save what there is. A slice that is still under way is given up."""
        self._closed.set()
        for run in list(self.runs):
            self.save(run)

    def expect(self, experiment: Experiment) -> None:
        """Compile this while there is nothing else to do, so that Train answers at once."""
        self._expected = experiment, time.monotonic()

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
            if run not in self.runs:
                self.runs.append(run)

    def drop(self, id: str) -> None:
        with self.lock:
            self.runs = [run for run in self.runs if run.id != id]
            self._saved_at.pop(id, None)

    def take_turns(self) -> bool:
        """One round. False if no run had anything to do."""
        was_busy = False
        for run in list(self.runs):
            if run.status is Status.TRAINING and run.pace.due <= time.monotonic():
                was_busy = True
                self._work(run)
            is_due = (
                time.monotonic()
                > self._saved_at.setdefault(run.id, time.monotonic()) + SAVE_SECONDS
            )
            # A run is saved before its test score is shown, so what has finished is never lost.
            is_settling = run.ending or run.status is not Status.TRAINING
            if not self._closed.is_set() and (is_due or (is_settling and not run.save_problem)):
                self.save(run)
        return was_busy

    def _keep_going(self) -> None:
        while not self._closed.is_set():
            if not self.take_turns() and not self._use_idle_time():
                self._closed.wait(IDLE_SECONDS)

    def _use_idle_time(self) -> bool:
        experiment, since = self._expected
        if experiment is None or self.runs or time.monotonic() < since + PAUSE_IN_EDITING_SECONDS:
            return False
        self._expected = None, 0
        with suppress(PlaygroundError, RuntimeError, CancelledError):  # a real run would report it
            self._worker.submit(tasks.warm_up, experiment).result()
        return True

    def _work(self, run: Run) -> None:
        try:
            run.take_turn(self._worker)
        except Exception as error:  # one run's fault must not end the others
            if self._closed.is_set():
                return
            if not isinstance(error, PlaygroundError):
                logging.getLogger(__name__).exception("%s failed", run.name)
                error = PlaygroundError("Something went wrong; the terminal has the details.")
            run.fail(str(error))

    def save(self, run: Run) -> None:
        with self.lock:
            if run not in self.runs:  # deleted meanwhile
                return
            self._saved_at[run.id] = time.monotonic()
            is_at_rest = run.status is not Status.TRAINING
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
            if is_at_rest and run.status is not Status.TRAINING:
                self.drop(run.id)
