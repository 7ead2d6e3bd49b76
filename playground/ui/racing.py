"""The Runs page's races: one experiment, with one setting at several values."""

from collections import defaultdict

import streamlit as st

from playground.data.catalog import data_set
from playground.errors import PlaygroundError
from playground.runs import races
from playground.runs.run import Run
from playground.ui import comparing, controls, draft
from playground.ui.components import plain
from playground.ui.form import choice, listed
from playground.ui.shown import openable
from playground.ui.workspace import lab, workspace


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
                f"{races.title_of(setting)} · {base.name}",
                races.entrants(base, setting, values, seeds),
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
