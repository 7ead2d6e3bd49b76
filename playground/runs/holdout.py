"""The pages' only way to test samples and test scores, which stay secret during a challenge."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

import numpy as np

from playground.data import user_datasets
from playground.data.baseline import baseline_score
from playground.data.splits import splits_of
from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.model.model import Model
from playground.runs.index import Summary
from playground.runs.run import Run
from playground.runs.worker_pool import WorkerPool
from playground.workers import rpc


class Holdout:
    def __init__(
        self,
        workers: WorkerPool,
        secret_data: Callable[[], str | None],
        save: Callable[[Run], None],
    ) -> None:
        self._workers, self._secret_data, self._save = workers, secret_data, save

    def is_secret(self, data: str) -> bool:
        """Also for someone's own copy of the challenge's data."""
        secret, unowned = self._secret_data(), user_datasets.renamed_for
        return secret is not None and unowned("", data) == unowned("", secret)

    def require_open(self, experiment: Experiment) -> None:
        if self.is_secret(experiment.data.name):
            raise PlaygroundError(
                "That holds the test split, so it must wait until the challenge has ended."
            )

    def split_to_show(self, experiment: Experiment) -> Literal["test", "validation"]:
        return "validation" if self.is_secret(experiment.data.name) else "test"

    def masked(self, summary: Summary) -> Summary:
        is_secret = self.is_secret(summary.data)
        return replace(summary, test_score=None, test_baseline=None) if is_secret else summary

    def score(self, run: Run) -> float | None:
        return None if self.is_secret(run.experiment.data.name) else run.test_score

    def baseline(self, run: Run) -> float | None:
        return None if self.score(run) is None else baseline_score(run.experiment, "test")

    def predictions(self, run: Run) -> np.ndarray | None:
        """Only of a run's final weights, which never change."""
        if not (run.is_over and run.state) or self.is_secret(run.experiment.data.name):
            return None
        if run.test_predictions is None:
            self.record(run)
            self._save(run)
        return run.test_predictions

    def record(self, run: Run) -> None:
        """For a run that was trained elsewhere, or that failed."""
        run.record_test_score(self._predict(run.latest()))

    def score_of(self, model: Model) -> float | None:
        if self.is_secret(model.experiment.data.name):
            return None
        return model.task.score(
            self._predict(model), model.task.targets(splits_of(model.experiment).test)
        )

    def _predict(self, model: Model) -> np.ndarray:
        inputs = splits_of(model.experiment).test.inputs
        return self._workers.call_bulk(rpc.predict, model, inputs)
