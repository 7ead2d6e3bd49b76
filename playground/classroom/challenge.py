"""A contest for the best accuracy within a budget of parameters."""

import time

from pydantic import BaseModel, Field

from playground.data.catalog import data_set
from playground.data.sizing import architecture_of
from playground.experiment import Experiment
from playground.runs.run import Run


class Entry(BaseModel):
    validation_accuracy: float
    test_accuracy: float  # shown only once the challenge has ended
    parameters: int

    @property
    def merit(self) -> tuple[float, int]:
        return self.validation_accuracy, -self.parameters


class Challenge(BaseModel):
    start: Experiment  # its data and seed fix the validation split that everyone is judged on
    most_parameters: int
    began: float = Field(default_factory=time.time)
    is_open: bool = True
    entries: dict[str, Entry] = {}  # each learner's best, by their id

    @property
    def title(self) -> str:
        data = data_set(self.start.data).title
        return f"Best accuracy on {data} with at most {self.most_parameters:,} parameters"

    def shares_splits_with(self, experiment: Experiment) -> bool:
        """With another seed, it would train on samples that the others are judged on."""
        ours = self.start.data, self.start.training.seed
        return (experiment.data, experiment.training.seed) == ours

    def objection(self, experiment: Experiment) -> str | None:
        """Why a run of this would not count."""
        if not self.shares_splits_with(experiment):
            return "its data, splits or seed differ from the challenge's"
        if (parameters := architecture_of(experiment).parameters) > self.most_parameters:
            return f"it has {parameters:,} parameters"
        return None

    def admits(self, run: Run) -> bool:
        is_fresh = run.created >= self.began and run.began_here
        return self.is_open and is_fresh and not self.objection(run.experiment)

    def enter(self, learner: str, entry: Entry) -> None:
        if learner not in self.entries or entry.merit > self.entries[learner].merit:
            self.entries = self.entries | {learner: entry}

    def ranking(self) -> list[tuple[int, str, Entry]]:
        """Place, learner and entry. Equal entries share a place."""
        entries = sorted(self.entries.items(), key=lambda each: each[1].merit, reverse=True)
        merits = [entry.merit for _, entry in entries]
        return [(merits.index(entry.merit) + 1, id, entry) for id, entry in entries]
