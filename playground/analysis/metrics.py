"""A model's answers for some samples, and the measures that follow from them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from playground.data.samples import Samples
from playground.experiment.task import Classification, Reconstruction, Regression, Task


@dataclass(frozen=True, eq=False)
class Predictions:
    task: Task
    split: str
    samples: Samples
    outputs: np.ndarray

    @staticmethod
    def of(task: Task, split: str, samples: Samples, outputs: np.ndarray) -> "Predictions":
        kind = {
            Classification: ClassPredictions,
            Regression: ValuePredictions,
            Reconstruction: PicturePredictions,
        }[type(task)]
        return kind(task, split, samples, outputs)

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.task.answers(self.outputs)

    @property
    def score(self) -> float:
        return self.task.score(self.outputs, self.task.targets(self.samples))

    @property
    def errors(self) -> np.ndarray:
        """How far off each sample is."""
        raise NotImplementedError

    def measures(self) -> dict[str, Any]:
        """By the names that the API gives them."""
        raise NotImplementedError


class ValuePredictions(Predictions):
    @cached_property
    def residuals(self) -> np.ndarray:
        return self.samples.labels.astype(float) - self.predicted

    @property
    def errors(self) -> np.ndarray:
        return np.abs(self.residuals)

    @property
    def mae(self) -> float:
        return float(self.errors.mean())

    @property
    def r2(self) -> float:
        """0 if the labels do not vary, as in scikit-learn."""
        variance = self.samples.labels.var(dtype=float)
        return float(1 - self.score**2 / variance) if variance else 0

    def worst_first(self) -> np.ndarray:
        return np.argsort(-self.errors, kind="stable")

    def measures(self) -> dict[str, Any]:
        return {"rmse": self.score, "mae": self.mae, "r2": self.r2}


class PicturePredictions(ValuePredictions):
    task: Reconstruction

    @cached_property
    def errors(self) -> np.ndarray:
        return self.task.errors(self.outputs, self.task.targets(self.samples))

    def measures(self) -> dict[str, Any]:
        return {"rmse": self.score}


class ClassPredictions(Predictions):
    @property
    def errors(self) -> np.ndarray:
        return self.wrong.astype(int)

    def measures(self) -> dict[str, Any]:
        return {"accuracy": self.score, "confusion": self.confusion, "classes": self.task.classes}

    @cached_property
    def confidence(self) -> np.ndarray:
        return self.outputs.max(axis=1)

    @cached_property
    def wrong(self) -> np.ndarray:
        return self.predicted != self.samples.labels

    def accuracy_interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which stays sensible close to 100%."""
        from scipy.stats import binomtest  # slow to import

        return binomtest(int(np.sum(~self.wrong)), len(self.wrong)).proportion_ci(method="wilson")

    def calibration(self) -> np.ndarray:
        """A row for each tenth of confidence that occurs: its mean, its accuracy and its count."""
        tenths = np.searchsorted(np.linspace(0, 1, 11)[1:-1], self.confidence)
        bins = (tenths == tenth for tenth in np.unique(tenths))
        return np.array(
            [(self.confidence[b].mean(), 1 - self.wrong[b].mean(), b.sum()) for b in bins]
        )

    @cached_property
    def confusion(self) -> np.ndarray:
        """Counts, with a row for each true class and a column for each predicted one."""
        counts = np.zeros((len(self._classes),) * 2, int)
        np.add.at(counts, (self.samples.labels, self.predicted), 1)
        return counts

    def per_class(self) -> np.ndarray:
        """A row for each class: precision, recall, F1 and count. NaN for 0 out of 0."""
        from sklearn.metrics import precision_recall_fscore_support as measure

        columns = measure(
            self.samples.labels,
            self.predicted,
            labels=self._classes,
            average=None,
            zero_division=np.nan,
        )
        return np.column_stack(columns)

    def surest_first(self, chosen: np.ndarray) -> np.ndarray:
        """The rows where `chosen` is true, the most confident first."""
        rows = np.flatnonzero(chosen)
        return rows[np.argsort(-self.confidence[rows], kind="stable")]

    def in_cell(self, true: int, guess: int) -> np.ndarray:
        return self.surest_first((self.samples.labels == true) & (self.predicted == guess))

    def confusions(self) -> list[tuple[int, int]]:
        """The (true, predicted) pairs that are mistakes, the commonest first."""
        pairs = [
            (int(true), int(guess)) for true, guess in np.argwhere(self.confusion) if true != guess
        ]
        return sorted(pairs, key=lambda pair: -self.confusion[pair])

    @property
    def _classes(self) -> np.ndarray:
        return np.arange(self.outputs.shape[1])
