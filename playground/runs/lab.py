"""The app's long-lived parts: the two workers and the scheduler. They outlive any browser tab."""

from collections.abc import Callable
from typing import Any, TypeVar

from playground.engine import tasks
from playground.experiment import Experiment
from playground.experiment.recipes import DEFAULT, recipes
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
    def runs(self) -> list[Run]:
        return self.scheduler.runs

    @property
    def devices(self) -> list[str]:
        """What can train here, the fastest first. Empty until the trainer has looked."""
        found = self._devices
        return found.result() if found.done() and not found.exception() else []

    def is_warm(self) -> bool:
        return self._warm.done()

    def when_warm(self, action: Callable[[], object]) -> None:
        self._warm.add_done_callback(lambda _: action())

    def new_run(self, experiment: Experiment, device: str | None) -> Run:
        return Run(experiment, f"Run {len(self.runs) + 1} · {experiment.name}", device)

    def ask(self, task: Callable[..., T], *arguments: Any) -> T:
        return self.predictor.submit(task, *arguments).result()

    def close(self) -> None:
        self.scheduler.close()
        self.predictor.shutdown()
        self.trainer.shutdown()

    def _wake_predictor(self) -> None:
        # One after the other: on two cores, loading both at once holds up the first page.
        if self.devices:
            self.predictor.submit(tasks.devices)
