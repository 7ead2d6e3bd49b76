"""The ticked runs, side by side."""

import numpy as np
import streamlit as st

from playground.data.catalog import data_set
from playground.data.sizing import architecture_of
from playground.data.splits import splits_of
from playground.figures import comparison, pictures
from playground.locale import _
from playground.runs.run import Run
from playground.ui.state import draft
from playground.ui.state.options import Page
from playground.ui.state.user_state import UserState
from playground.ui.widgets import components
from playground.ui.widgets.comparison import curves
from playground.ui.widgets.components import chart, html
from playground.ui.widgets.dataset_picker import data_titles
from playground.ui.widgets.sample_gallery import Gallery


def show(state: UserState, runs: list[Run]) -> None:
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
    scores = [state.account.holdout.accuracy(run) for run in runs]
    if len(accuracies := [each for each in scores if each is not None]) < len(runs):
        return
    costs: dict[str, tuple[str, list[float]]] = {
        "parameters": (_("Parameters"), [architecture_of(r.experiment).parameters for r in runs]),
        "seconds": (_("Seconds of training"), [run.seconds for run in runs]),
    }
    for column, (key, (cost, values)) in zip(st.columns(2), costs.items(), strict=True):
        with column:
            figure = comparison.trade_off([run.title for run in runs], values, accuracies, cost)
            components.show(chart(figure, _("Accuracy against: {cost}", cost=cost)), key)


def _disagreements(state: UserState, one: Run, other: Run) -> None:
    source = data_set(one.experiment.data)
    if not (source.is_here and data_set(other.experiment.data).is_here):
        return
    test = splits_of(one.experiment).test
    if not np.array_equal(test.inputs, splits_of(other.experiment).test.inputs):
        st.caption(_("They have different test samples, so their answers cannot be compared."))
        return
    ours, theirs = map(state.account.holdout.probabilities, (one, other))
    if ours is None or theirs is None:
        return
    first, second = ours.argmax(axis=1), theirs.argmax(axis=1)
    rows, gallery = np.flatnonzero(first != second), Gallery(state, one.experiment, "test")

    def says(row: int) -> str:
        names = {"first": source.classes[first[row]], "second": source.classes[second[row]]}
        return _("{first} or {second}", **names)

    def pick(value: str) -> Page | None:
        if not value.startswith("page:"):
            draft.choose_run(state, one.id)
        return gallery.pick(value)

    title = _(
        "They disagree on {count:,} of {total:,} test samples", count=len(rows), total=len(test)
    )
    wins = _(
        "The first is right on {first:,} of those, and the second on {second:,}.",
        first=np.sum(first[rows] == test.labels[rows]),
        second=np.sum(second[rows] == test.labels[rows]),
    )
    samples = gallery.paged(
        f"{one.id} {other.id}",
        rows,
        32,
        lambda page: gallery.show(page, says, {_("Prediction"): says}),
    )
    content = pictures.heading(title) + html.paragraph(wins) + gallery.on_plane(rows) + samples
    components.show(content, "disagreements", on_pick=pick)
