"""A model's answers for some samples, and the measures that follow from them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from playground.data.samples import Samples


@dataclass(frozen=True, eq=False)
class Predictions:
    split: str
    samples: Samples
    probabilities: np.ndarray

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.probabilities.argmax(axis=1)

    @cached_property
    def confidence(self) -> np.ndarray:
        return self.probabilities.max(axis=1)

    @cached_property
    def wrong(self) -> np.ndarray:
        return self.predicted != self.samples.labels

    @property
    def accuracy(self) -> float:
        return self.samples.accuracy_of(self.probabilities)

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
        return np.arange(self.probabilities.shape[1])
