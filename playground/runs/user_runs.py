"""One person's runs and data. Pages reach them only through here."""

import json
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

import numpy as np

from playground.data import user_datasets
from playground.data.catalog import data_sets
from playground.data.dataset import DataSet
from playground.data.sizing import architecture_of
from playground.data.splits import splits_of
from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.limits import limits
from playground.model.model import Model
from playground.runs import pretrained
from playground.runs.active_runs import ActiveRuns
from playground.runs.run import Run, Status
from playground.runs.snapshots import MOST_SNAPSHOTS
from playground.runs.store import UNFINISHED, DiskError, Store, Summary
from playground.runs.worker_pool import WorkerPool
from playground.workers import rpc

if TYPE_CHECKING:
    from playground.data.importing import ImportedData  # pandas is slow to import


class Lab:
    def __init__(self, workshop: WorkerPool, folder: Path, owner: str = "") -> None:
        """In a class, `owner` marks the data sets that are this person's."""
        self.workshop, self.folder, self.owner = workshop, folder, owner
        self.call, self.call_bulk = workshop.call, workshop.call_bulk
        self.store = Store(folder / "runs")
        self.keeper = ActiveRuns(self.store)
        workshop.scheduler.serve(self.keeper)
        # A run stays in memory while something uses it, and is read from disk again after that.
        self._open: WeakValueDictionary[str, Run] = WeakValueDictionary()
        self._recent: deque[Run] = deque(maxlen=3)
        self._opening = threading.Lock()

    @property
    def reader(self) -> Run:
        return self.workshop.reader

    def names(self, most: int = 30) -> dict[str, str]:
        """Of the newest runs and the shipped model, by id."""
        names = {run.id: run.name for run in self.keeper.runs if run.save_problem}
        with suppress(DiskError):
            names |= {each.id: each.name for each in self.store.summaries(most)}
        return names | {pretrained.NAME: pretrained.TITLE}

    def races(self) -> dict[str, tuple[str, list[str]]]:
        """By id, the newest first: each race's title, and the ids of its runs."""
        races: dict[str, tuple[str, list[str]]] = {}
        for summary in self.store.summaries():
            if place := json.loads(summary.race):
                races.setdefault(place["id"], (place["title"], []))[1].insert(0, summary.id)
        return races

    def run(self, id: str) -> Run:
        if id == pretrained.NAME:
            return self.reader
        with self._opening:
            run = self._open.get(id)
            if run is None or not self.store.is_current(run):
                run = self._open[id] = self.store.load(id)
                self._recent.append(run)
                if run.status is Status.TRAINING:  # it was cut off just before its test score
                    self.keeper.attend(run)
        return run

    def expect(self, experiment: Experiment) -> None:
        # Only what is quick to get ready: a run of something else would have to wait for it.
        is_small = architecture_of(experiment).parameters < 1_000_000
        if is_small and not experiment.augmentation.styles:
            self.workshop.scheduler.expect(experiment)

    def start(
        self, experiment: Experiment, device: str | None, least_seconds: float, paused: bool = False
    ) -> Run:
        self._check_room(1, _disk_needed(experiment))
        run = Run.to_train(self.with_own_data(experiment), experiment.name, device)
        run.pace.least_seconds = least_seconds
        if paused:
            run.pause()
        return self._add(run)

    def start_race(
        self,
        title: str,
        entrants: Sequence[tuple[str, Experiment]],
        device: str | None,
        least_seconds: float,
        kind: str = "",
    ) -> list[Run]:
        """The race's id begins with `kind`, by which a lesson finds its own."""
        self._check_room(len(entrants), sum(_disk_needed(each) for _, each in entrants))
        when = time.strftime("%d %b %H:%M")
        race = {"id": kind + secrets.token_hex(4), "title": f"{title} · {when}"}
        runs = []
        for label, experiment in entrants:
            runs.append(
                Run.to_train(self.with_own_data(experiment), f"{experiment.name}, {label}", device)
            )
            runs[-1].race = race | {"label": label}
            runs[-1].pace.least_seconds = least_seconds
        return [self._add(run) for run in runs]

    def adopt(self, model: Model, name: str) -> Run:
        self._check_room(more_bytes=4 * model.architecture.parameters)
        return self._add(
            Run.ready_made(Model(self.with_own_data(model.experiment), model.weights), name)
        )

    def command(self, run: Run, action: Callable[[Run], object]) -> None:
        """Pause a run, stop it, rename it: whatever changes it goes through here."""
        with self.keeper.lock:
            with suppress(DiskError):  # then it goes on unsaved, and says so
                self.store.claim(run)
            try:
                action(run)
            finally:
                self.keeper.attend(run)

    def set_going(self, run: Run, action: Callable[[Run], object]) -> None:
        """A command that gives a run more work."""
        self._check_room(runs=run.status is not Status.TRAINING)
        self.command(run, action)

    def rename(self, run: Run, name: str) -> None:
        self.command(run, lambda run: setattr(run, "name", name.strip() or run.name))
        self.keeper.save(run)

    def delete(self, id: str) -> None:
        with self.keeper.lock:
            self.store.delete(id)
            self.keeper.drop(id)
            self._open.pop(id, None)

    def listing(self, most: int = -1) -> list[Summary]:
        """The stored runs as they are to be shown, the newest first."""
        titles, rows = {name: each.title for name, each in self.data_sets().items()}, []
        for each in self.store.summaries(most):
            score = None if self.hides_test(each.data) else each.test_accuracy
            status, data = self._status(each), titles.get(each.data, each.data)
            rows.append(replace(each, status=str(status), data=data, test_accuracy=score))
        return rows

    def hides_test(self, data: str) -> bool:
        """Whether test scores on this data must stay unknown for now, as during a challenge."""
        return False

    def test_accuracy(self, run: Run) -> float | None:
        return None if self.hides_test(run.experiment.data.name) else run.test_accuracy

    def test_probabilities(self, run: Run) -> np.ndarray:
        if (known := run.test_probabilities) is not None:
            return known
        found = self.call_bulk(
            rpc.probabilities, run.latest(), splits_of(run.experiment).test.inputs
        )
        if run.is_over:
            run.test_probabilities = found
        return found

    def data_sets(self) -> dict[str, DataSet]:
        return data_sets(self.owner)

    def data_name(self, name: str) -> str:
        """A link or a file that names someone's data means this person's copy, if they have one."""
        return user_datasets.renamed_for(self.owner, name)

    def with_own_data(self, experiment: Experiment) -> Experiment:
        name = self.data_name(experiment.data.name)
        is_same = name == experiment.data.name
        return experiment if is_same else experiment.with_settings("data", name=name)

    def add_data(self, found: "ImportedData", title: str) -> str:
        self._check_room(more_bytes=found.samples.inputs.nbytes)
        return found.store(title, self.owner)

    def delete_data(self, name: str) -> None:
        if count := sum(each.data == name for each in self.store.summaries()):
            raise PlaygroundError(
                f"It is the data of {count:,} of your runs. Delete those first, on the Runs page."
            )
        if (found := user_datasets.everything(self.owner).get(name)) and found.stored_at:
            found.stored_at.unlink()

    def disk_bytes(self) -> int:
        files = (each.stored_at for each in user_datasets.everything(self.owner).values())
        return self.store.total_bytes() + sum(file.stat().st_size for file in files if file)

    def _check_room(self, runs: int = 0, more_bytes: int = 0) -> None:
        most = limits()
        if len(self.keeper.training) + runs > most.runs_at_once:
            raise PlaygroundError(
                f"You can have {most.runs_at_once} runs training at once. Start fewer, "
                "or wait for some to finish."
            )
        with suppress(DiskError):
            if more_bytes and self.disk_bytes() + more_bytes > most.disk_bytes:
                raise PlaygroundError(
                    f"Your runs and data would take over {most.disk_bytes / 1e6:.0f} MB, which is "
                    "your share of the disk. Delete some, on the Runs and Data pages."
                )

    def _status(self, summary: Summary) -> str:
        if (run := self._open.get(summary.id)) and self.store.is_current(run):
            return run.status
        if summary.status != UNFINISHED:
            return summary.status
        is_fresh = time.time_ns() - summary.saved < 10e9  # so a command must be training it
        return Status.TRAINING if is_fresh else Status.PAUSED

    def _add(self, run: Run) -> Run:
        self._open[run.id] = run
        self.keeper.add(run)
        return run


def _disk_needed(experiment: Experiment) -> int:
    """At most: the weights, the best epoch's, two slots of the optimizer's, and the snapshots."""
    weights = 4 * architecture_of(experiment).parameters
    return int(4 * weights + min(MOST_SNAPSHOTS * weights, limits().snapshot_bytes))
