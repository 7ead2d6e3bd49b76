"""The ticked runs, side by side."""

import numpy as np
import streamlit as st

from playground.analysis.metrics import Predictions
from playground.data.catalog import data_set
from playground.data.sizing import architecture_of
from playground.data.splits import splits_of
from playground.figures import comparison, pictures
from playground.figures.predictions import label_of
from playground.locale import _
from playground.runs.run import Run
from playground.ui.state import draft
from playground.ui.state.options import Page
from playground.ui.state.user_state import UserState
from playground.ui.widgets import components
from playground.ui.widgets.comparison import curves
from playground.ui.widgets.components import chart, html, plain
from playground.ui.widgets.dataset_picker import data_titles
from playground.ui.widgets.sample_gallery import Gallery


def show(state: UserState, runs: list[Run]) -> None:
    if others := [run for run in runs if run.task.metric != runs[0].task.metric]:
        names = plain(", ".join(str(run.title) for run in others))
        st.caption(_("Left out, since their scores are of another kind: {runs}", runs=names))
        runs = [run for run in runs if run not in others]
    left, right = st.columns([1.3, 1], gap="medium")
    with left:
        if any(run.step for run in runs):
            curves(state, [(run.title, [run]) for run in runs])
        else:
            st.caption(_("There are no curves to show: no step was taken here."))
    if len(runs) < 2:
        return
    with right:
        _differences(state, runs)
        if len(runs) == 2:
            _disagreements(state, *runs)
    with left:
        _trade_offs(state, runs)


def _differences(state: UserState, runs: list[Run]) -> None:
    titles = data_titles(state, *(run.experiment.data for run in runs))
    table = comparison.differences(
        [run.title for run in runs],
        [run.as_trained for run in runs],
        [", ".join(map(str, run.departures)) for run in runs],
        [titles[run.experiment.data.name] for run in runs],
    )
    components.show(pictures.heading(_("Settings that differ")) + table, "differences")


def _trade_offs(state: UserState, runs: list[Run]) -> None:
    scores = [state.account.holdout.score(run) for run in runs]
    if len(known := [each for each in scores if each is not None]) < len(runs):
        return
    costs: dict[str, tuple[str, list[float]]] = {
        "parameters": (_("Parameters"), [architecture_of(r.experiment).parameters for r in runs]),
        "seconds": (_("Seconds of training"), [run.seconds for run in runs]),
    }
    for column, (key, (cost, values)) in zip(st.columns(2), costs.items(), strict=True):
        with column:
            titles, metric = [run.title for run in runs], runs[0].task.metric
            figure = comparison.trade_off(titles, values, known, cost, metric)
            components.show(chart(figure, _("Score against: {cost}", cost=cost)), key)


def _disagreements(state: UserState, one: Run, other: Run) -> None:
    source = data_set(one.experiment.data)
    if not (source.is_here and data_set(other.experiment.data).is_here):
        return
    test = splits_of(one.experiment).test
    same = np.array_equal(test.inputs, splits_of(other.experiment).test.inputs, equal_nan=True)
    if not same or one.task != other.task:
        st.caption(_("They have different test samples, so their answers cannot be compared."))
        return
    ours, theirs = map(state.account.holdout.predictions, (one, other))
    if ours is None or theirs is None:
        return
    first, second = (Predictions.of(one.task, "test", test, each) for each in (ours, theirs))
    gaps = np.abs(first.predicted - second.predicted).reshape(len(test), -1).mean(axis=1)
    rows, gallery = np.flatnonzero(gaps), Gallery(state, one.experiment, "test")
    if not source.classes:
        rows = rows[np.argsort(-gaps[rows])]

    def says(row: int) -> str:
        answers = [label_of(each.outputs[[row]], one.task) for each in (first, second)]
        return _("{first} or {second}", first=answers[0], second=answers[1])

    def pick(value: str) -> Page | None:
        if not value.startswith("page:"):
            draft.choose_run(state, one.id)
        return gallery.pick(value)

    title = _(
        "They disagree on {count:,} of {total:,} test samples", count=len(rows), total=len(test)
    )
    wins = _(
        "The first does better on {first:,} of those, and the second on {second:,}.",
        first=np.sum(first.errors < second.errors),
        second=np.sum(second.errors < first.errors),
    )
    samples = gallery.paged(
        f"{one.id} {other.id}",
        rows,
        32,
        lambda page: gallery.show(page, says, {_("Prediction"): says}),
    )
    content = pictures.heading(title) + html.paragraph(wins) + gallery.on_plane(rows) + samples
    components.show(content, "disagreements", on_pick=pick)
