"""The app's long-lived parts: the two workers and the scheduler. They outlive any browser tab."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from playground.data.splits import splits_of
from playground.engine import tasks
from playground.engine.records import Model
from playground.experiment import Experiment
from playground.experiment.recipes import DEFAULT, recipes
from playground.runs import shipped
from playground.runs.run import Run
from playground.runs.scheduler import Scheduler
from playground.runs.worker import CPU_ONLY, Worker

T = TypeVar("T")


class Lab:
    def __init__(self) -> None:
        # Training yields the processor to pages and predictions, and they never queue behind it.
        self.trainer = Worker("trainer", niceness=10)
        self.predictor = Worker("predictor", niceness=1, environment=CPU_ONLY)
        self.scheduler = Scheduler(self.trainer)
        self._devices = self.trainer.submit(tasks.devices)
        self._warm = self.trainer.submit(tasks.warm_up, recipes()[DEFAULT].experiment)
        self._devices.add_done_callback(lambda _: self._wake_predictor())

    @property
    def devices(self) -> list[str]:
        """What can train here, the fastest first. Empty until the trainer has looked."""
        found = self._devices
        return found.result() if found.done() and not found.exception() else []

    @cached_property
    def reader(self) -> Run:
        run = Run.ready_made(shipped.reader(), "reader · ready-trained")
        run.id = shipped.NAME
        return run

    def is_warm(self) -> bool:
        return self._warm.done()

    def when_warm(self, action: Callable[[], object]) -> None:
        self._warm.add_done_callback(lambda _: action())

    def everything(self) -> list[Run]:
        """The newest run first, and the shipped model last."""
        return [*reversed(self.scheduler.runs), self.reader]

    def run(self, id: str) -> Run:
        return next(run for run in self.everything() if run.id == id)

    def new_run(self, experiment: Experiment, device: str | None) -> Run:
        return Run(experiment, self._numbered(experiment.name), device)

    def add(self, run: Run) -> Run:
        self.scheduler.runs.append(run)
        return run

    def adopt(self, model: Model, name: str) -> Run:
        return self.add(Run.ready_made(model, self._numbered(name)))

    def ask(self, task: Callable[..., T], *arguments: Any) -> T:
        return self.predictor.submit(task, *arguments).result()

    def test_probabilities(self, run: Run) -> np.ndarray:
        if (known := run.test_probabilities) is not None:
            return known
        found = self.ask(tasks.probabilities, run.model, splits_of(run.experiment).test.inputs)
        if run.is_over:
            run.test_probabilities = found
        return found

    def close(self) -> None:
        self.scheduler.close()
        self.predictor.shutdown()
        self.trainer.shutdown()

    def _numbered(self, name: str) -> str:
        return f"Run {len(self.scheduler.runs) + 1} · {name}"

    def _wake_predictor(self) -> None:
        # One after the other: on two cores, loading both at once holds up the first page.
        if self.devices:
            blank = np.zeros((1, 28, 28, 1), np.float32)
            self.predictor.submit(tasks.probabilities, self.reader.model, blank)
