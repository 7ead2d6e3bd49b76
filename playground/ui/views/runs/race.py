"""Races: the draft, with one setting at several values."""

import time
from functools import partial

import streamlit as st

from playground.locale import Message, Text, _
from playground.runs import sweeps
from playground.runs.index import Summary
from playground.runs.run import Run, name_for
from playground.ui.state import training
from playground.ui.state.session import Session
from playground.ui.state.user_state import UserState
from playground.ui.widgets import comparison
from playground.ui.widgets.binding import Binding, option
from playground.ui.widgets.components import plain
from playground.ui.widgets.controls import button, control, distinct, multiselect, select
from playground.ui.widgets.downloading import is_ready
from playground.ui.widgets.run_picker import openable


def show(session: Session) -> None:
    state = session.state
    _form(state)
    if not (races := state.account.runs.races()):
        return
    # Numbered from the oldest, so that a race keeps its label.
    titles = distinct({id: _title(races[id][0]) for id in reversed(races)})
    with st.container(horizontal=True, vertical_alignment="center"):
        look = {"width": 380, "label_visibility": "collapsed"}
        newest_first = dict(reversed(titles.items()))
        chosen = select(_("Race"), option(state.options.runs, "race"), newest_first, **look)
        runs = openable(state, (each.id for each in races[chosen]))
        if unfinished := [run for run in runs if not run.is_over]:
            comparison.steering(state, unfinished)
    groups: dict[Text, list[Run]] = {}
    for run in runs:
        groups.setdefault(run.race.label if run.race else run.title, []).append(run)
    comparison.curves(state, list(groups.items())).place("standings")


def _form(state: UserState) -> None:
    options = state.options.runs
    with st.container(horizontal=True, vertical_alignment="bottom"):
        titles = {name: sweeps.title_of(name) for name in sweeps.settings_for(state.draft)}
        setting = select(_("Setting"), option(options, "race_setting"), titles, width=190)
        values = options.race_values.get(setting, sweeps.first_values(setting))
        change = partial(options.race_values.__setitem__, setting)
        multiselect(
            _("Values"),
            Binding(f"race {setting}", values, change),
            sweeps.values_of(setting),
            max_selections=sweeps.MOST_VALUES,
            placeholder=_("Choose two or more"),
        )
        control(
            st.number_input,
            _("Seeds"),
            option(options, "race_seeds"),
            min_value=1,
            max_value=sweeps.MOST_SEEDS,
            width=130,
            help=_("Repeat the race, to see how much is luck."),
        )
        is_here = is_ready(state.draft)
        button(_("Start the race"), _start, state, setting, type="primary", disabled=not is_here)
    st.caption(
        _(
            "All else is as on the Train page ({name}), with the same first weights and order of "
            "samples.",
            name=plain(name_for(state.draft)),
        )
    )


def _start(state: UserState, setting: str) -> None:
    options = state.options.runs
    entrants = sweeps.entrants(
        state.draft,
        setting,
        options.race_values.get(setting, sweeps.first_values(setting)),
        options.race_seeds,
    )
    names = {"setting": sweeps.title_of(setting), "name": name_for(state.draft)}
    options.race = training.start_race(state, Message("{setting} · {name}", **names), entrants)


def _title(first: Summary) -> str:
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(first.created))
    return f"{first.race and first.race.title} · {when}"
