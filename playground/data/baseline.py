"""The score to beat: that of always giving one answer, the commonest class or the mean."""

from typing import NamedTuple

import numpy as np

from playground.data.caches import cached
from playground.data.catalog import data_set
from playground.data.samples import Samples
from playground.data.splits import split
from playground.experiment import Data, Experiment
from playground.experiment.task import Task
from playground.locale import _


class Baseline(NamedTuple):
    task: Task
    prediction: np.ndarray  # from the training split
    on_split: dict[str, float]

    def score(self, samples: Samples) -> float:
        answers = np.broadcast_to(self.prediction, (len(samples), len(self.prediction)))
        return self.task.score(answers, self.task.targets(samples))

    def remark(self, score: float) -> str:
        """To stand beside a network's score on the same samples."""
        guess, written = (
            self.task.baseline_text(self.prediction),
            self.task.metric.written(score, 1),
        )
        return _("{guess} gets {score}", guess=guess, score=written)


def baseline_of(experiment: Experiment) -> Baseline:
    return _baseline(experiment.data, experiment.training.seed)


def baseline_score(experiment: Experiment, split: str) -> float | None:
    """None if the data is not on this computer."""
    return baseline_of(experiment).on_split[split] if data_set(experiment.data).is_here else None


@cached(256)
def _baseline(data: Data, seed: int) -> Baseline:
    task, splits = data_set(data).task, split(data, seed)
    found = Baseline(task, task.baseline(task.targets(splits.training)), {})
    found.on_split.update({name: found.score(each) for name, each in vars(splits).items()})
    return found
