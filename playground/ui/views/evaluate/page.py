"""How good a network is, and where it goes wrong."""

from typing import Any

import streamlit as st

from playground.analysis.metrics import Predictions
from playground.data.catalog import data_set
from playground.data.splits import splits_of
from playground.experiment.task import Classification, Reconstruction, Regression, Task
from playground.locale import _
from playground.runs.run import Run
from playground.ui.state.options import EvaluateView, Page
from playground.ui.state.session import Session
from playground.ui.state.user_state import UserState
from playground.ui.views.evaluate import embedding
from playground.ui.views.evaluate.classification import ClassificationReport
from playground.ui.views.evaluate.reconstruction import ReconstructionReport
from playground.ui.views.evaluate.regression import RegressionReport
from playground.ui.views.evaluate.report import Report
from playground.ui.widgets import snapshots
from playground.ui.widgets.binding import option
from playground.ui.widgets.controls import switch
from playground.ui.widgets.downloading import require_backbone, require_data
from playground.ui.widgets.live import Live, Panels
from playground.ui.widgets.run_picker import has_weights, heading
from playground.ui.widgets.sample_gallery import Gallery, open_sample

REPORTS: dict[type[Task], type[Report]] = {
    Classification: ClassificationReport,
    Regression: RegressionReport,
    Reconstruction: ReconstructionReport,
}


def show(session: Session) -> None:
    state, run = session.state, session.state.run_or_reader
    source, report = data_set(run.experiment.data), REPORTS[type(run.task)]
    views = (*report.views, *[EvaluateView.COLUMNS] * bool(source.features), EvaluateView.MAP)
    with heading(state, _("Evaluate"), run):
        view = switch(
            _("View"), option(state.options.evaluate, "view"), {v: v.label for v in views}
        )
    if not (has_weights(state, run) and require_data(state, source)):
        return

    if not require_backbone(state, run.experiment):
        return
    main, slider = st.columns([2, 1], gap="medium", vertical_alignment="center")
    with slider:
        step = snapshots.step_slider(state, run)
    top_row = main.container(horizontal=True, vertical_alignment="center")
    if view is EvaluateView.MAP:
        embedding.show(session, run, step, top_row)
        return

    with top_row:
        report.controls(state, source, view)

    def panels() -> Panels:
        return report(state, run, step, _predictions(state, run, step)).panels(view)

    def pick_in_chart(picked: Any) -> Page | None:
        """A cell of a matrix, or a sample's dot."""
        if isinstance(picked, int):
            return open_sample(state, run.experiment, _predictions(state, run, step).split, picked)
        state.options.run.cell = picked
        return None

    live, pick = Live(panels, [run], seconds=2), Gallery(state, run.experiment, "").pick
    with top_row:
        live.place("summary")
    left, right = st.columns(2, gap="medium")
    with left:
        live.place("left-chart", on_pick=pick_in_chart)
        live.place("left", on_pick=pick)
    with right:
        live.place("right", on_pick=pick)
        live.place("right-chart")


def _predictions(state: UserState, run: Run, step: int | None) -> Predictions:
    """The test split is for the final weights only. Everything earlier is shown on validation."""
    on_test = state.account.holdout.predictions(run) if step is None else None
    if on_test is None:
        return snapshots.on_validation(state, run, step)
    return Predictions.of(run.task, "test", splits_of(run.experiment).test, on_test)
