"""What the Evaluate page shows for any task. Each task's own report adds its views."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

import numpy as np
from markupsafe import Markup

from playground.analysis.metrics import Predictions
from playground.data.baseline import baseline_of
from playground.data.dataset import DataSet
from playground.figures import pictures, rows
from playground.locale import _
from playground.runs.run import Run
from playground.ui.state.options import EvaluateView
from playground.ui.state.user_state import UserState
from playground.ui.widgets.components import html
from playground.ui.widgets.live import Panels
from playground.ui.widgets.sample_gallery import Gallery
from playground.workers import rpc

P = TypeVar("P", bound=Predictions)
MOST_RANKED = 30


@dataclass(frozen=True)
class Report(Generic[P]):
    """Each view is drawn by the method of its name."""

    views: ClassVar[tuple[EvaluateView, ...]]

    state: UserState
    run: Run
    step: int | None
    predictions: P

    @classmethod
    def controls(cls, state: UserState, source: DataSet, view: EvaluateView) -> None:
        """Any that the view has."""

    @property
    def gallery(self) -> Gallery:
        return Gallery(self.state, self.run.experiment, self.predictions.split)

    def panels(self, view: EvaluateView) -> Panels:
        draw: Callable[[], Panels] = getattr(self, view.name.lower())
        return {"summary": self._summary(), **draw()}

    def columns(self) -> Panels:
        model, metric = self.run.model_at(self.step), self.run.task.metric
        ask = self.state.account.workers.call_bulk
        losses = ask(rpc.permutation_importance, model, self.predictions.samples).mean(axis=1)
        names, order = model.data_set.feature_names, np.argsort(-losses)[:MOST_RANKED]
        bars = [(names[column], float(losses[column])) for column in order]
        title = _(
            "How much worse the {metric} gets when one column is shuffled", metric=metric.noun
        )
        paragraphs = [
            _(
                "This is permutation importance. One column's values are dealt out among the "
                "samples at random, so that it says nothing, and the network is scored again."
            ),
            _(
                "It shows what this network relies on, and not what causes what. Of two columns "
                "that say the same, each can look unimportant."
            ),
        ]
        if len(order) < len(names):
            counts = {"shown": len(order), "tried": len(losses), "total": len(names)}
            paragraphs.append(
                _("The top {shown} of the first {tried} columns, of {total:,} in all.", **counts)
            )
        ranking = rows.signed_bars(bars, lambda size: rows.change_text(size, metric.is_share))
        return {
            "left": pictures.heading(title) + ranking,
            "right": Markup().join(map(html.paragraph, paragraphs)),
        }

    def further_scores(self) -> str:
        raise NotImplementedError

    def _summary(self) -> Markup:
        predictions, metric = self.predictions, self.run.task.metric
        count, baseline = len(predictions.samples), baseline_of(self.run.experiment)
        remark = baseline.remark(baseline.score(predictions.samples))
        samples = (
            _("Measured on {count:,} test samples, where {baseline}.", count=count, baseline=remark)
            if predictions.split == "test"
            else _(
                "Measured on {count:,} validation samples, where {baseline}.",
                count=count,
                baseline=remark,
            )
        )
        headline = f"{metric.label} {metric.written(predictions.score)}"
        return html.score(headline, f"{samples} {self.further_scores()}")
