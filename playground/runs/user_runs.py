"""One person's runs: opening, listing, starting, steering and deleting them."""

import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from weakref import WeakValueDictionary

from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.locale import Message, Text
from playground.model.model import Model
from playground.runs import pretrained
from playground.runs.active_runs import ActiveRuns
from playground.runs.driver import Driver
from playground.runs.holdout import Holdout
from playground.runs.index import Summary
from playground.runs.quota import Quota, disk_needed
from playground.runs.run import RaceEntry, Run, Status
from playground.runs.store import DiskError, Store
from playground.runs.worker_pool import WorkerPool

Command = Callable[[Driver], object]


class UserRuns:
    def __init__(
        self, store: Store, active: ActiveRuns, quota: Quota, holdout: Holdout, workers: WorkerPool
    ) -> None:
        self.active = active
        self._store, self._quota, self._holdout, self._workers = store, quota, holdout, workers
        # A run stays in memory while something uses it, and is read from disk again after that.
        self._open: WeakValueDictionary[str, Run] = WeakValueDictionary()
        self._recent: deque[Run] = deque(maxlen=3)
        self._opening = threading.Lock()

    def open(self, id: str) -> Run:
        """As it is now: another program may have trained it, or deleted it."""
        if id == pretrained.NAME:
            return self._workers.reader
        with self._opening:
            run = self._open.get(id)
            if run is None or self.is_stale(run):
                run = self._open[id] = self._store.load(id)
                self._recent.append(run)
                if self._store.is_locked_elsewhere(id):
                    run.target = run.phase.end
                elif run.status is Status.TRAINING:  # it was cut off just before its test score
                    self.active.activate(run)
        return run

    def is_stale(self, run: Run) -> bool:
        if run is self._workers.reader or self.active.find(run.id):
            return False
        was_elsewhere = run.status is Status.TRAINING
        has_been_left = was_elsewhere and not self._store.is_locked_elsewhere(run.id)
        return has_been_left or not self._store.is_current(run)

    def listing(self, most: int = -1) -> list[Summary]:
        """The newest first, with those that could not be saved, and each as it is just now."""
        active = {each.run.id: each.run for each in self.active.drivers}
        stored: dict[str, Summary] = {}
        with suppress(DiskError):
            stored = {each.id: each for each in self._store.summaries(most)}
        for id, run in active.items():
            size = stored[id].bytes if id in stored else 0
            stored[id] = replace(Summary.of(run, 0, size), status=run.status)
        newest = sorted(stored.values(), key=lambda each: -each.created)
        return [self._holdout.masked(each) for each in newest[: most if most > 0 else None]]

    def titles(self, most: int = 30) -> dict[str, Text]:
        """Of the newest runs and the shipped model, by id."""
        titles = {each.id: each.title for each in self.listing(most)}
        return titles | {pretrained.NAME: pretrained.TITLE}

    def races(self) -> dict[str, list[Summary]]:
        """The entrants of each race, by its id. The newest race is first."""
        races: dict[str, list[Summary]] = {}
        for summary in self.listing():
            if summary.race:
                races.setdefault(summary.race.id, []).insert(0, summary)
        return races

    def start(self, *runs: Run) -> None:
        self._quota.check(len(runs), sum(disk_needed(run.experiment) for run in runs))
        for run in runs:
            self._add(run)

    def start_race(
        self,
        title: Text,
        entrants: Sequence[tuple[Text, Experiment]],
        new_run: Callable[[Experiment], Run] = Run.to_train,
        prefix: str = "",
    ) -> str:
        """Returns its id. That begins with `prefix`, by which a lesson finds its own."""
        id, runs = prefix + secrets.token_hex(4), []
        for place, (label, experiment) in enumerate(entrants):
            run = new_run(experiment)
            run.name = Message("{name}, {label}", name=run.name, label=label)
            run.race = RaceEntry(id, title, label)
            run.created += place / 1000  # keeps their order, however coarse the clock is
            runs.append(run)
        self.start(*runs)
        return id

    def add_model(self, model: Model, name: Text) -> Run:
        self._quota.check(more_bytes=4 * model.architecture.parameters)
        run = Run.pretrained(model, name)
        if model.data_set.is_here:
            self._holdout.record(run)
        self._add(run)
        return run

    def command(self, id: str, command: Command) -> None:
        """Steer an unfinished run. A click that comes just after its end changes nothing."""
        run = self.open(id)
        with self.active.lock:
            if not run.is_over:
                command(self._claimed(run))

    def set_going(self, id: str, command: Command) -> None:
        """A command that gives a run more work."""
        self._quota.check(more_runs=self.open(id).status is Status.PAUSED)
        self.command(id, command)

    def rename(self, id: str, name: str) -> None:
        run = self.open(id)
        with self.active.lock:
            driver = self._claimed(run)
            run.name = name.strip() or run.name
            self.active.save(driver)

    def save(self, run: Run) -> None:
        with self.active.lock, suppress(PlaygroundError):  # it has been deleted meanwhile
            if run is not self._workers.reader:
                self.active.save(self._claimed(run))

    def note_watching(self, run: Run) -> None:
        if driver := self.active.find(run.id):
            driver.watched_at = time.monotonic()

    def save_problem(self, run: Run) -> Message | None:
        driver = self.active.find(run.id)
        return driver.save_problem if driver else None

    def delete(self, id: str) -> None:
        with self.active.lock:
            self._store.delete(id)
            self.active.drop(id)
            self._open.pop(id, None)

    def _claimed(self, run: Run) -> Driver:
        with suppress(DiskError):  # then it goes on unsaved, and says so
            self._store.claim(run)
        return self.active.activate(run)

    def _add(self, run: Run) -> None:
        with self._opening:
            self._open[run.id] = run
            self._recent.append(run)
            self.active.add(run)
