"""Runs side by side: any that the user ticks, or those of a race or a lesson."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from playground.data.catalog import data_set
from playground.data.sizing import architecture_of
from playground.data.splits import splits_of
from playground.figures import comparison, pictures
from playground.figures.comparison import Track
from playground.runs.run import Run, Status
from playground.ui.server.live_feed import Live, Panels
from playground.ui.state.user_state import lab, workspace
from playground.ui.widgets import sample_gallery as subjects
from playground.ui.widgets.components import chart, show
from playground.ui.widgets.controls import act, switch


def compare(runs: list[Run]) -> None:
    left, right = st.columns([1.3, 1], gap="medium")
    with left:
        if not any(run.step for run in runs):
            st.caption("There are no curves to show: no step was taken here.")
        else:
            curves([(run.name, [run]) for run in runs])
    if len(runs) < 2:
        return
    with right:
        differences = comparison.differences(
            [run.name for run in runs],
            [run.as_trained for run in runs],
            [run.departures for run in runs],
        )
        show(pictures.heading("Settings that differ") + differences, "differences")
        if len(runs) == 2:
            _disagreements(*runs)
    if all(lab().test_accuracy(run) is not None for run in runs):
        names, accuracies = (
            [run.name for run in runs],
            [lab().test_accuracy(run) or 0 for run in runs],
        )
        costs = {
            "Parameters": [float(architecture_of(run.experiment).parameters) for run in runs],
            "Seconds of training": [run.seconds for run in runs],
        }
        for column, (cost, values) in zip(left.columns(2), costs.items(), strict=True):
            with column:
                show(
                    chart(
                        comparison.trade_off(names, values, accuracies, cost),
                        f"Accuracy against {cost}",
                    ),
                    cost,
                )


def curves(
    groups: list[tuple[str, list[Run]]],
    height: int = 380,
    more: Callable[[], Panels] = dict,
) -> Live:
    """A line for each group. The caller may place "standings", and any `more` panels."""
    with st.container(horizontal=True):
        measure = switch("Measure", "compare-measure", comparison.MEASURES)
        across = switch("Against", "compare-across", comparison.AXES)
    everyone = [run for _, runs in groups for run in runs]

    def panels() -> Panels:
        tracks = [
            (name, [Track(run.history, run.steps_per_epoch) for run in runs])
            for name, runs in groups
        ]
        view = measure, across, [run.id for run in everyone]
        figure = comparison.overlay(tracks, across, measure, height)
        table = {"standings": _standings(groups)}
        return {"overlay": chart(figure, f"{measure} of each run", view), **table, **more()}

    live = Live(panels, seconds=0.4, runs=everyone)
    live.place("overlay")
    return live


def _standings(groups: list[tuple[str, list[Run]]]) -> str:
    def spread(values: list[float | None]) -> str:
        known = [value for value in values if value is not None]
        if len(known) < len(values):
            return "–"
        return f"{np.mean(known):.2%}" + (
            f" ({min(known):.2%} to {max(known):.2%})" if len(known) > 1 else ""
        )

    rows = [
        (
            name,
            ", ".join(sorted({run.status for run in runs})),
            f"{np.mean([run.step / run.phase.end for run in runs]):.0%}",
            spread([run.validation_accuracy for run in runs]),
            spread([lab().test_accuracy(run) for run in runs]),
            f"{np.mean([run.seconds for run in runs]):.1f}",
        )
        for name, runs in groups
    ]
    return pictures.table(("Run", "Status", "Done", "Validation", "Test", "Seconds"), rows)


def _disagreements(one: Run, other: Run) -> None:
    if not all(run.is_over and run.state for run in (one, other)):
        return
    if lab().hides_test(one.experiment.data.name):
        return
    test, theirs = splits_of(one.experiment).test, splits_of(other.experiment).test
    if not np.array_equal(test.inputs, theirs.inputs):
        st.caption("They have different test samples, so their answers cannot be compared.")
        return
    first, second = (lab().test_probabilities(run).argmax(axis=1) for run in (one, other))
    rows, source = np.flatnonzero(first != second), data_set(one.experiment.data)
    wins = [np.sum(predicted[rows] == test.labels[rows]) for predicted in (first, second)]
    shown = rows if source.kind == "points" else rows[:32]
    captions = (f"{source.classes[first[row]]} or {source.classes[second[row]]}" for row in shown)
    html = pictures.heading(f"They disagree on {len(rows):,} of {len(test):,} test samples")
    html += f"<p>The first is right on {wins[0]:,} of those, and the second on {wins[1]:,}.</p>"

    def look(pick: str) -> None:
        workspace().run = one
        subjects.inspect(one.experiment, pick)

    show(
        html + subjects.gallery(one.experiment, "test", shown, captions),
        "disagreements",
        on_pick=look,
    )


def steering(runs: list[Run]) -> None:
    """Buttons for several unfinished runs at once."""

    def for_all(method: Callable[..., None], command: Callable[[Run], None]) -> None:
        for run in runs:
            if not run.is_over:
                method(run, command)

    st.session_state.situation = any(run.status is Status.TRAINING for run in runs)
    if st.session_state.situation:
        st.button("Pause all", on_click=act, args=(for_all, lab().command, Run.pause))
    else:
        arguments = for_all, lab().set_going, Run.resume
        st.button("Resume all", type="primary", on_click=act, args=arguments)
    st.button("Stop all", on_click=act, args=(for_all, lab().command, Run.stop))
