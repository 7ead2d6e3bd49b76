"""The app's long-lived parts: the workers, the scheduler and the store. They outlive any tab."""

import secrets
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np

from playground.data.sizing import architecture_of
from playground.data.splits import splits_of
from playground.engine import tasks
from playground.engine.records import Model
from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.experiment.recipes import DEFAULT, recipes
from playground.runs import shipped
from playground.runs.run import Run, Status
from playground.runs.scheduler import Scheduler
from playground.runs.store import DiskError, Store
from playground.runs.worker import CPU_ONLY, Worker

T = TypeVar("T")


class Lab:
    def __init__(self) -> None:
        # Training yields the processor to pages and predictions, and they never queue behind it.
        self.trainer = Worker("trainer", niceness=10)
        self.predictor = Worker("predictor", niceness=1, environment=CPU_ONLY)
        self.store = Store()
        self.scheduler = Scheduler(self.trainer, self.store)
        self.scheduler.start()
        # A run stays in memory while something uses it, and is read from disk again after that.
        self._open: WeakValueDictionary[str, Run] = WeakValueDictionary()
        self._recent: deque[Run] = deque(maxlen=3)
        self._opening = threading.Lock()
        self._devices = self.trainer.submit(tasks.devices)
        self.trainer.warm_up = partial(tasks.warm_up, recipes()[DEFAULT].experiment)
        self._warm = self.trainer.submit(self.trainer.warm_up)
        self._devices.add_done_callback(lambda _: self._wake_predictor())

    @property
    def devices(self) -> list[str]:
        """What can train here, the fastest first. Empty until the trainer has looked."""
        found = self._devices
        return found.result() if found.done() and not found.exception() else []

    @cached_property
    def reader(self) -> Run:
        return shipped.run()

    def is_warm(self) -> bool:
        return self._warm.done()

    def when_warm(self, action: Callable[[], object]) -> None:
        self._warm.add_done_callback(lambda _: action())

    def names(self, most: int = 30) -> dict[str, str]:
        """Of the newest runs and the shipped model, by id."""
        names = {run.id: run.name for run in self.scheduler.runs if run.save_problem}
        with suppress(DiskError):
            names |= {each.id: each.name for each in self.store.summaries()[:most]}
        return names | {shipped.NAME: shipped.TITLE}

    def run(self, id: str) -> Run:
        if id == shipped.NAME:
            return self.reader
        with self._opening:
            run = self._open.get(id)
            if run is None or not self.store.is_current(run):
                run = self._open[id] = self.store.load(id)
                self._recent.append(run)
                if run.status is Status.TRAINING:  # it was cut off just before its test score
                    self.scheduler.attend(run)
        return run

    def latest(self) -> Run | None:
        with suppress(PlaygroundError, IndexError):
            return self.run(self.store.summaries()[0].id)
        return None

    def expect(self, experiment: Experiment) -> None:
        # Only what is quick to get ready: a run of something else would have to wait for it.
        if (
            architecture_of(experiment).parameters < 1_000_000
            and not experiment.augmentation.styles
        ):
            self.scheduler.expect(experiment)

    def start(
        self, experiment: Experiment, device: str | None, least_seconds: float, paused: bool = False
    ) -> Run:
        run = Run(experiment, experiment.name, device)
        run.pace.least_seconds = least_seconds
        if paused:
            run.pause()
        return self._add(run)

    def start_race(
        self,
        setting: str,
        entrants: list[tuple[str, Experiment]],
        device: str | None,
        least_seconds: float,
    ) -> None:
        title = f"{setting} · {entrants[0][1].name} · {time.strftime('%d %b %H:%M')}"
        race = {"id": secrets.token_hex(4), "title": title}
        for label, experiment in entrants:
            run = Run(experiment, f"{experiment.name}, {label}", device)
            run.race = race | {"label": label}
            run.pace.least_seconds = least_seconds
            self._add(run)

    def adopt(self, model: Model, name: str) -> Run:
        return self._add(Run.ready_made(model, name))

    def command(self, run: Run, action: Callable[[Run], object]) -> None:
        """Pause a run, resume it, rename it: whatever changes it goes through here."""
        with self.scheduler.lock:
            with suppress(DiskError):  # then it goes on unsaved, and says so
                self.store.claim(run)
            try:
                action(run)
            finally:
                self.scheduler.attend(run)

    def rename(self, run: Run, name: str) -> None:
        self.command(run, lambda run: setattr(run, "name", name.strip() or run.name))
        self.scheduler.save(run)

    def delete(self, id: str) -> None:
        with self.scheduler.lock:
            self.store.delete(id)
            self.scheduler.drop(id)
            self._open.pop(id, None)

    def ask(self, task: Callable[..., T], *arguments: Any) -> T:
        return self.predictor.submit(task, *arguments).result()

    def test_probabilities(self, run: Run) -> np.ndarray:
        if (known := run.test_probabilities) is not None:
            return known
        found = self.ask(tasks.probabilities, run.latest(), splits_of(run.experiment).test.inputs)
        if run.is_over:
            run.test_probabilities = found
        return found

    def close(self) -> None:
        self.scheduler.close()
        self.predictor.shutdown()
        self.trainer.shutdown()

    def _add(self, run: Run) -> Run:
        self._open[run.id] = run
        self.scheduler.add(run)
        return run

    def _wake_predictor(self) -> None:
        # One after the other: on two cores, loading both at once holds up the first page.
        if self.devices:
            blank = np.zeros((1, 28, 28, 1), np.float32)
            self.predictor.submit(tasks.probabilities, self.reader.latest(), blank)
