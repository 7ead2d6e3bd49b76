"""How good a network is, and where it goes wrong."""

from functools import partial

import streamlit as st

from playground.analysis.metrics import Predictions
from playground.data.splits import splits_of
from playground.locale import _
from playground.runs.run import Run
from playground.ui.state.options import EvaluateView
from playground.ui.state.session import Session
from playground.ui.state.user_state import UserState
from playground.ui.views.evaluate import embedding
from playground.ui.views.evaluate.panels import Report
from playground.ui.widgets import snapshots
from playground.ui.widgets.binding import option
from playground.ui.widgets.controls import select, switch
from playground.ui.widgets.dataset_download import require_data
from playground.ui.widgets.live import Live, Panels
from playground.ui.widgets.run_picker import has_weights, heading
from playground.ui.widgets.sample_gallery import Gallery


def show(session: Session) -> None:
    state, run = session.state, session.state.run_or_reader
    options = state.options.evaluate
    with heading(state, _("Evaluate"), run):
        view = switch(_("View"), option(options, "view"), EvaluateView.labels())
    if not (has_weights(state, run) and require_data(state, run.latest().data_set)):
        return

    main, slider = st.columns([2, 1], gap="medium", vertical_alignment="center")
    with slider:
        step = snapshots.step_slider(state, run)
    top_row = main.container(horizontal=True, vertical_alignment="center")
    if view is EvaluateView.MAP:
        embedding.show(session, run, step, top_row)
        return

    draw = partial(Report.mistakes)
    with top_row:
        if view is EvaluateView.CONFUSION:
            cells = {False: _("Counts"), True: _("Shares")}
            as_shares = switch(_("Cells"), option(options, "as_shares"), cells)
            draw = partial(Report.confusion, as_shares=as_shares, cell=state.options.run.cell)
        elif view is EvaluateView.CALIBRATION:
            draw = partial(Report.calibration, run=run, step=step)
        elif view is EvaluateView.ONE_CLASS:
            names = dict(enumerate(run.latest().data_set.classes))
            look = {"width": 150, "label_visibility": "collapsed"}
            label = select(_("Class"), option(options, "label"), names, **look)
            draw = partial(Report.one_class, label=label)

    def panels() -> Panels:
        predictions = _predictions(state, run, step)
        report = Report(predictions, Gallery(state, run.experiment, predictions.split))
        return {"summary": report.summary(), **draw(report)}

    live, pick = Live(panels, [run], seconds=2), Gallery(state, run.experiment, "").pick
    with top_row:
        live.place("summary")
    left, right = st.columns(2, gap="medium")
    with left:
        pick_cell = partial(setattr, state.options.run, "cell")
        live.place("left-chart", on_pick=pick_cell if view is EvaluateView.CONFUSION else None)
        live.place("left", on_pick=pick)
    with right:
        live.place("right", on_pick=pick)


def _predictions(state: UserState, run: Run, step: int | None) -> Predictions:
    """The test split is for the final weights only. Everything earlier is shown on validation."""
    on_test = state.account.holdout.probabilities(run) if step is None else None
    if on_test is None:
        return snapshots.on_validation(state, run, step)
    return Predictions("test", splits_of(run.experiment).test, on_test)
