"""One person's share of the trainers and of the disk."""

from contextlib import suppress

from playground.data import user_datasets
from playground.data.sizing import architecture_of
from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.limits import limits
from playground.runs.active_runs import ActiveRuns
from playground.runs.snapshots import MOST_SNAPSHOTS
from playground.runs.store import DiskError, Store


class Quota:
    def __init__(self, store: Store, active: ActiveRuns, owner: str) -> None:
        self._store, self._active, self._owner = store, active, owner

    def disk_bytes(self) -> int:
        files = (each.stored_at for each in user_datasets.everything(self._owner).values())
        return self._store.total_bytes() + sum(file.stat().st_size for file in files if file)

    def check(self, more_runs: int = 0, more_bytes: int = 0) -> None:
        most = limits()
        if len(self._active.training) + more_runs > most.runs_at_once:
            raise PlaygroundError(
                "You can have {count} runs training at once. Start fewer, "
                "or wait for some to finish.",
                count=most.runs_at_once,
            )
        with suppress(DiskError):
            if more_bytes and self.disk_bytes() + more_bytes > most.disk_bytes:
                raise PlaygroundError(
                    "Your runs and data would take over {size:.0f} MB, which is your share of the "
                    "disk. Delete some, on the Runs and Data pages.",
                    size=most.disk_bytes / 1e6,
                )


def disk_needed(experiment: Experiment) -> int:
    """At most: the weights, the best epoch's, two slots of the optimizer's, and the snapshots."""
    weights = 4 * architecture_of(experiment).parameters
    return int(4 * weights + min(MOST_SNAPSHOTS * weights, limits().snapshot_bytes))
