"""The data sets that one person can use: the built-in ones, their own, and a teacher's."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from playground.data import sizing, user_datasets
from playground.data.catalog import data_sets
from playground.data.dataset import DataSet
from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.runs.quota import Quota
from playground.runs.user_runs import UserRuns

if TYPE_CHECKING:
    from playground.data.importing import ImportedData  # pandas is slow to import


class DatasetLibrary:
    def __init__(
        self, owner: str, shared: Callable[[], set[str]], runs: UserRuns, quota: Quota
    ) -> None:
        self._owner, self._shared, self._runs, self._quota = owner, shared, runs, quota

    def all(self) -> dict[str, DataSet]:
        shared = {name: user_datasets.find(name) for name in sorted(self._shared())}
        return data_sets(self._owner) | {name: each for name, each in shared.items() if each}

    def resolve(self, name: str) -> str:
        """A link or a file that names someone's data means this person's copy, if they have one."""
        return name if name in self._shared() else user_datasets.renamed_for(self._owner, name)

    def resolved(self, experiment: Experiment) -> Experiment:
        """As this person would train it."""
        if (name := self.resolve(experiment.data.name)) != experiment.data.name:
            experiment = experiment.with_settings("data", name=name)
        with suppress(PlaygroundError):  # whoever uses the data will say that it is missing
            experiment = sizing.suited(experiment)
        return experiment

    def owns(self, name: str) -> bool:
        return name in user_datasets.everything(self._owner)

    def add(self, imported: "ImportedData", title: str) -> str:
        self._quota.check(more_bytes=imported.samples.inputs.nbytes)
        return imported.store(title, self._owner)

    def rename(self, name: str, title: str) -> None:
        if self.owns(name) and title.strip():
            user_datasets.rename(name, title)

    def delete(self, name: str) -> None:
        if name in self._shared():
            raise PlaygroundError("It was given to the class, whose runs need it, so it must stay.")
        if count := sum(each.data == name for each in self._runs.listing()):
            raise PlaygroundError(
                "It is the data of {count:,} of your runs. Delete those first, on the Runs page.",
                count=count,
            )
        if self.owns(name):
            user_datasets.delete(name)
