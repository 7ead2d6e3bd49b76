"""A contest for the best score within a budget of parameters."""

import time
from typing import NamedTuple

from pydantic import AliasChoices, BaseModel, Field

from playground.data.catalog import data_set
from playground.data.sizing import architecture_of
from playground.experiment import Experiment
from playground.experiment.task import Metric
from playground.locale import Message
from playground.runs.run import Run


class Entry(BaseModel):
    # The second names are format 1's.
    validation_score: float = Field(
        validation_alias=AliasChoices("validation_score", "validation_accuracy")
    )
    test_score: float = Field(validation_alias=AliasChoices("test_score", "test_accuracy"))
    parameters: int


class Standing(NamedTuple):
    place: int
    learner: str  # their id
    parameters: int
    validation_score: float
    test_score: float | None  # only once the challenge has ended


class Challenge(BaseModel):
    start: Experiment  # its data and seed fix the validation split that everyone is judged on
    most_parameters: int
    began: float = Field(default_factory=time.time)
    is_open: bool = True
    entries: dict[str, Entry] = {}  # each learner's best, by their id

    @property
    def metric(self) -> Metric:
        return data_set(self.start.data).task.metric

    def merit(self, entry: Entry) -> tuple[float, int]:
        return self.metric.merit(entry.validation_score), -entry.parameters

    @property
    def title(self) -> Message:
        return Message(
            "Best {metric} on {data} with at most {count:,} parameters",
            metric=self.metric.noun,
            data=data_set(self.start.data).title,
            count=self.most_parameters,
        )

    def shares_splits_with(self, experiment: Experiment) -> bool:
        """With another seed, it would train on samples that the others are judged on."""
        ours = self.start.data, self.start.training.seed
        return (experiment.data, experiment.training.seed) == ours

    def objection(self, experiment: Experiment) -> Message | None:
        """Why a run of this would not count."""
        if not self.shares_splits_with(experiment):
            return Message(
                "This network would not count: its data, splits or seed differ from the "
                "challenge's."
            )
        if architecture_of(experiment).pretrained and not architecture_of(self.start).pretrained:
            return Message("This network would not count: it has a pretrained backbone.")
        if (count := architecture_of(experiment).parameters) > self.most_parameters:
            return Message(
                "This network would not count: it has {count:,} parameters.", count=count
            )
        return None

    def admits(self, run: Run) -> bool:
        is_fresh = run.began >= self.began and run.began_here
        return self.is_open and is_fresh and not self.objection(run.experiment)

    def enter(self, learner: str, run: Run) -> None:
        entry = Entry(
            validation_score=run.validation_score or 0,
            test_score=run.test_score or 0,
            parameters=architecture_of(run.experiment).parameters,
        )
        if learner not in self.entries or self.merit(entry) > self.merit(self.entries[learner]):
            self.entries = self.entries | {learner: entry}

    def ranking(self) -> list[Standing]:
        """Equal entries share a place."""
        entries = sorted(self.entries.items(), key=lambda each: self.merit(each[1]), reverse=True)
        merits = [self.merit(entry) for id, entry in entries]
        return [
            Standing(
                merits.index(self.merit(entry)) + 1,
                id,
                entry.parameters,
                entry.validation_score,
                None if self.is_open else entry.test_score,
            )
            for id, entry in entries
        ]
