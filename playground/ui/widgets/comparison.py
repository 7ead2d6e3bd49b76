"""Runs side by side: any that the user ticks, or those of a race or a lesson."""

from collections.abc import Callable

import numpy as np
import streamlit as st
from markupsafe import Markup

from playground.experiment.task import ACCURACY, Metric
from playground.figures import comparison, pictures
from playground.figures.comparison import Quantity, Track, XAxis
from playground.locale import Text, _
from playground.runs.run import Run, Status
from playground.ui.state import training
from playground.ui.state.user_state import UserState
from playground.ui.widgets.binding import option
from playground.ui.widgets.components import chart, html
from playground.ui.widgets.controls import button, switch
from playground.ui.widgets.live import Live, Panels

Groups = list[tuple[Text, list[Run]]]


def curves(
    state: UserState, groups: Groups, height: int = 380, more: Callable[[], Panels] = dict
) -> Live:
    """A line for each group, all of one task. The caller may place "standings" and `more`."""
    options = state.options.runs
    metric = groups[0][1][0].task.metric if groups else ACCURACY
    with st.container(horizontal=True):
        titles = {each: each.label_for(metric) for each in Quantity}
        quantity = switch(_("Measure"), option(options, "quantity"), titles)
        x_axis = switch(_("Against"), option(options, "x_axis"), XAxis.labels())
    everyone = [run for name, runs in groups for run in runs]

    def panels() -> Panels:
        tracks = [
            (name, [Track(run.history, run.experiment) for run in runs]) for name, runs in groups
        ]
        figure = comparison.overlay(tracks, x_axis, quantity, height)
        alt = _("{measure} of each run", measure=titles[quantity])
        overlay = chart(figure, alt, (quantity, x_axis, [run.id for run in everyone]))
        return {"overlay": overlay, "standings": _standings(state, groups, metric), **more()}

    live = Live(panels, everyone, seconds=0.4)
    live.place("overlay")
    return live


def steering(state: UserState, runs: list[Run]) -> None:
    """Buttons for several runs at once."""
    ids = [run.id for run in runs]
    if any(run.status is Status.TRAINING for run in runs):
        button(_("Pause all"), training.pause, state, *ids)
    else:
        button(_("Resume all"), training.resume, state, *ids, type="primary")
    button(_("Stop all"), training.stop, state, *ids)


def _standings(state: UserState, groups: Groups, metric: Metric) -> Markup:
    holdout = state.account.holdout
    rows = [
        (
            name,
            ", ".join(str(each.label) for each in sorted({run.status for run in runs})),
            f"{np.mean([run.step / run.phase.end for run in runs]):.0%}",
            _mean_and_range(metric, [run.validation_score for run in runs]),
            _mean_and_range(metric, [holdout.score(run) for run in runs]),
            _mean_and_range(metric, [holdout.baseline(run) for run in runs[:1]]),
            f"{np.mean([run.seconds for run in runs]):.1f}",
        )
        for name, runs in groups
    ]
    header = _("Run"), _("Status"), _("Progress"), _("Validation"), _("Test"), _("Baseline")
    return html.scrolling(pictures.table((*header, _("Seconds")), rows), _("Standings"))


def _mean_and_range(metric: Metric, values: list[float | None]) -> str:
    known = [value for value in values if value is not None]
    if len(known) < len(values):
        return "–"
    if len(known) == 1:
        return metric.written(known[0])
    ends = {"mean": float(np.mean(known)), "low": min(known), "high": max(known)}
    return _("{mean} ({low} to {high})", **{key: metric.written(v) for key, v in ends.items()})
