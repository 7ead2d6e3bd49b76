"""What everyone on this server shares: the workers and the scheduler. They outlive any tab."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import cached_property, partial
from itertools import cycle
from typing import Any, TypeVar

import numpy as np

from playground.data.sizing import architecture_of
from playground.experiment import Experiment
from playground.experiment.recipes import DEFAULT, recipes
from playground.limits import in_classroom
from playground.locale import Message
from playground.runs import pretrained
from playground.runs.run import Run
from playground.runs.scheduler import Scheduler
from playground.workers import rpc, threads
from playground.workers.process_executor import CPU_ONLY, ProcessExecutor

T = TypeVar("T")
MOST_TRAINERS = 4  # each takes some 700 MB


class WorkerPool:
    def __init__(self, cluster: str | None = None) -> None:
        warm_up = partial(rpc.warm_up, recipes()[DEFAULT].experiment)
        self._trainers: Callable[[], Sequence[Executor]]
        self._cluster_problem: Callable[[], Message | None] = lambda: None
        if cluster:
            from playground.workers.dask_executor import DaskExecutor  # Dask is an extra

            dask = DaskExecutor(cluster)
            self._executors: Sequence[Executor] = [dask]
            self._trainers, self._cluster_problem = dask.lanes, lambda: dask.problem
        else:
            self._executors = _local_trainers(warm_up)
            self._trainers = lambda: self._executors
        # Training yields the processor to pages and predictions, and they never queue behind it.
        self.predictor = ProcessExecutor("predictor", niceness=1, environment=CPU_ONLY)
        self.scheduler = Scheduler(self._trainers)
        self._bulk_lock, self._next_trainer = threading.Lock(), cycle(self._executors)
        self._devices = self._executors[0].submit(rpc.devices)
        self._gpu_problem = self._executors[0].submit(rpc.gpu_problem)
        self._warm = [each.submit(warm_up) for each in self._executors][-1]
        self.can_answer = False  # whether a call would return without waiting for Keras to start
        self._devices.add_done_callback(lambda _: self._warm_up_predictor())

    @property
    def devices(self) -> list[str]:
        """What can train here, the fastest first. Empty until a trainer has looked."""
        found = self._devices
        return found.result() if found.done() and not found.exception() else []

    @property
    def gpu_problem(self) -> Message | None:
        """Why a GPU that was found at start-up cannot be used."""
        found = self._gpu_problem
        return found.result() if found.done() and not found.exception() else None

    @cached_property
    def reader(self) -> Run:
        return pretrained.run()

    @property
    def waiting_for(self) -> Message | None:
        """Why no run can begin yet, if none can."""
        starting = Message("Keras is starting, which takes a few seconds")
        return self._cluster_problem() or (None if self._warm.done() else starting)

    def when_warm(self, action: Callable[[], object]) -> None:
        self._warm.add_done_callback(lambda _: action())

    def call(self, task: Callable[..., T], *arguments: Any) -> T:
        """A question about a few samples, which is answered at once."""
        return self.predictor.call(task, *arguments)

    def call_bulk(self, task: Callable[..., T], *arguments: Any) -> T:
        """A question about thousands. In a class, it must not hold up the others' drawings."""
        if not in_classroom() or self.waiting_for:
            return self.call(task, *arguments)
        return self.call_trainer(task, *arguments)

    def call_trainer(self, task: Callable[..., T], *arguments: Any) -> T:
        with self._bulk_lock:  # one at a time, so that slices get in between
            return next(self._next_trainer).submit(task, *arguments).result()

    def expect_questions(self, experiment: Experiment) -> None:
        """A backbone takes seconds to build, which can be over before anyone asks."""
        if architecture_of(experiment).pretrained:
            self.predictor.submit(rpc.warm_up, experiment)

    def close(self) -> None:
        self.scheduler.close()
        for each in (self.predictor, *self._executors):
            each.shutdown()

    def _warm_up_predictor(self) -> None:
        # One after the other: on two cores, loading both at once holds up the first page.
        if self.devices:
            blank = np.zeros((1, 28, 28, 1), np.float32)
            answer = self.predictor.submit(rpc.predict, self.reader.latest(), blank)
            answer.add_done_callback(lambda _: setattr(self, "can_answer", True))


def _local_trainers(warm_up: Callable[[], object]) -> list[ProcessExecutor]:
    """One run is fastest with every core. Many are fastest side by side, with fewer each."""
    cores = os.cpu_count() or 1
    count = min(cores, MOST_TRAINERS) if in_classroom() else 1
    trainers = [
        ProcessExecutor(f"trainer-{n + 1}", 10, threads.environment(count)) for n in range(count)
    ]
    for trainer in trainers:
        trainer.warm_up = warm_up
    return trainers
