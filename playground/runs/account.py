"""All that is one person's. Pages reach runs and data only through the asker's own account."""

from collections.abc import Callable
from pathlib import Path

from playground.runs.active_runs import ActiveRuns
from playground.runs.dataset_library import DatasetLibrary
from playground.runs.holdout import Holdout
from playground.runs.quota import Quota
from playground.runs.run import Run
from playground.runs.store import Store
from playground.runs.user_runs import UserRuns
from playground.runs.worker_pool import WorkerPool


class Account:
    def __init__(
        self,
        workers: WorkerPool,
        folder: Path,
        owner: str = "",
        shared_data: Callable[[], set[str]] = set,
        secret_data: Callable[[], str | None] = lambda: None,
        on_scored: Callable[[Run], object] | None = None,
    ) -> None:
        """The arguments after `folder` are how a class reaches into it."""
        store = Store(folder / "runs")
        active = ActiveRuns(store, on_scored)
        self.workers, self.folder, self.owner = workers, folder, owner
        self.quota = Quota(store, active, owner)
        self.holdout = Holdout(workers, secret_data, lambda run: self.runs.save(run))
        self.runs: UserRuns = UserRuns(store, active, self.quota, self.holdout, workers)
        self.datasets = DatasetLibrary(owner, shared_data, self.runs, self.quota)
        workers.scheduler.serve(active)
