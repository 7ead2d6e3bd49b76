"""The Runs page's races: one experiment, with one setting at several values."""

from collections import defaultdict

import streamlit as st

from playground.data.catalog import data_set
from playground.errors import PlaygroundError
from playground.runs import sweeps
from playground.runs.run import Run
from playground.ui.state import draft
from playground.ui.state.user_state import lab, workspace
from playground.ui.views.train import buttons as controls
from playground.ui.widgets import comparison as comparing
from playground.ui.widgets.components import plain
from playground.ui.widgets.controls import choice, listed
from playground.ui.widgets.run_picker import openable


def race() -> None:
    base = draft.current()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        titles = {name: sweeps.title_of(name) for name in sweeps.SETTINGS}
        setting = choice(
            st.selectbox, "Setting", "race-setting", "optimizer", width=160, **listed(titles)
        )
        first = list(sweeps.SETTINGS[setting])
        values = choice(
            st.multiselect,
            "Values",
            f"race-{setting}",
            first,
            max_selections=sweeps.MOST_VALUES,
            **listed(sweeps.values_of(setting)),
        )
        seeds = choice(
            st.number_input,
            "Seeds",
            "race-seeds",
            1,
            min_value=1,
            max_value=sweeps.MOST_SEEDS,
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
                f"{sweeps.title_of(setting)} · {base.name}",
                sweeps.entrants(base, setting, values, seeds),
                *controls.run_options(base),
            )
        except PlaygroundError as error:
            st.error(plain(str(error)))

    known = lab().races()
    names = {id: title for id, (title, _) in known.items()}
    if not known:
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
        runs = openable(known[chosen][1])
        if going := [run for run in runs if not run.is_over]:
            comparing.steering(going)
    groups: dict[str, list[Run]] = defaultdict(list)
    for run in runs:
        groups[run.race["label"] if run.race else run.name].append(run)
    comparing.curves(list(groups.items())).place("standings")
