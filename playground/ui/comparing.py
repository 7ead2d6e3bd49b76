"""Runs side by side: any that the user ticks, or those of a race."""

import json
from collections import defaultdict
from collections.abc import Callable

import numpy as np
import streamlit as st

from playground.data.catalog import data_set
from playground.data.sizing import architecture_of
from playground.data.splits import splits_of
from playground.errors import PlaygroundError
from playground.figures import comparison, pictures
from playground.figures.comparison import Track
from playground.runs import races
from playground.runs.run import Run
from playground.ui import controls, draft, subjects
from playground.ui.components import chart, plain, show
from playground.ui.form import choice, listed, switch
from playground.ui.live import Live, Panels
from playground.ui.shown import openable
from playground.ui.workspace import lab, workspace


def compare(runs: list[Run]) -> None:
    left, right = st.columns([1.3, 1], gap="medium")
    with left:
        _curves([(run.name, [run]) for run in runs])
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
    if all(run.test_accuracy is not None for run in runs):
        names, accuracies = [run.name for run in runs], [run.test_accuracy or 0 for run in runs]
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


def _curves(groups: list[tuple[str, list[Run]]], with_table: bool = False) -> None:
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
        curves = chart(comparison.overlay(tracks, across, measure), f"{measure} of each run", view)
        return {"overlay": curves} | ({"standings": _standings(groups)} if with_table else {})

    live = Live(panels, seconds=0.4, runs=everyone)
    live.place("overlay")
    live.place("standings")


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
            f"{np.mean([run.step / run.course.end for run in runs]):.0%}",
            spread([run.validation_accuracy for run in runs]),
            spread([run.test_accuracy for run in runs]),
            f"{np.mean([run.seconds for run in runs]):.1f}",
        )
        for name, runs in groups
    ]
    return pictures.table(("", "Status", "Done", "Validation", "Test", "Seconds"), rows)


def _disagreements(one: Run, other: Run) -> None:
    if not (one.is_over and other.is_over and one.state and other.state):
        return
    test, theirs = splits_of(one.experiment).test, splits_of(other.experiment).test
    if not np.array_equal(test.inputs, theirs.inputs):
        st.caption("They have different test samples, so their answers cannot be compared.")
        return
    first, second = (lab().test_probabilities(run).argmax(axis=1) for run in (one, other))
    rows, source = np.flatnonzero(first != second), data_set(one.experiment.data)
    wins = [np.sum(guesses[rows] == test.labels[rows]) for guesses in (first, second)]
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


def race() -> None:
    base = draft.current()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        titles = {name: races.title_of(name) for name in races.SETTINGS}
        setting = choice(
            st.selectbox, "Setting", "race-setting", "optimizer", width=160, **listed(titles)
        )
        first = list(races.SETTINGS[setting])
        values = choice(
            st.multiselect,
            "Values",
            f"race-{setting}",
            first,
            max_selections=races.MOST_VALUES,
            **listed(races.values_of(setting)),
        )
        seeds = choice(
            st.number_input,
            "Seeds",
            "race-seeds",
            1,
            min_value=1,
            max_value=races.MOST_SEEDS,
            width=130,
            help="Repeat the race, to see how much is luck.",
        )
        has_started = st.button(
            "Start the race", type="primary", disabled=not data_set(base.data).is_here
        )
    st.caption(
        f"All else is as on the Train page ({plain(base.name)}), with the same first weights and "
        "order of samples."
    )
    if has_started:
        try:
            lab().start_race(
                races.title_of(setting),
                races.entrants(base, setting, values, seeds),
                *controls.run_options(base),
            )
        except PlaygroundError as error:
            st.error(plain(str(error)))

    entries: dict[str, list[str]] = defaultdict(list)
    names = {}
    for summary in lab().store.summaries():
        if place := json.loads(summary.race):
            names[place["id"]] = place["title"]
            entries[place["id"]].insert(0, summary.id)
    if not entries:
        return
    if has_started:
        workspace().choices.pop("race", None)
    with st.container(horizontal=True, vertical_alignment="center"):
        chosen = choice(
            st.selectbox,
            "Race",
            "race",
            next(iter(names)),
            width=320,
            label_visibility="collapsed",
            **listed(names),
        )
        runs = openable(entries[chosen])
        if going := [run for run in runs if not run.is_over]:
            for label, command in (
                ("Pause all", Run.pause),
                ("Resume all", Run.resume),
                ("Stop all", Run.stop),
            ):
                st.button(label, on_click=_command_all, args=(going, command))
    groups: dict[str, list[Run]] = defaultdict(list)
    for run in runs:
        groups[run.race["label"] if run.race else run.name].append(run)
    _curves(list(groups.items()), with_table=True)


def _command_all(runs: list[Run], command: Callable[[Run], None]) -> None:
    for run in runs:
        lab().command(run, command)
