"""The teacher's views of the Class page."""

from functools import partial

import streamlit as st

from playground.classroom import results
from playground.classroom.classroom import Classroom
from playground.data.catalog import data_set
from playground.data.sizing import architecture_of
from playground.limits import limits
from playground.locale import Message, _
from playground.runs.driver import Driver
from playground.ui.server import resources
from playground.ui.state import draft
from playground.ui.state.user_state import UserState
from playground.ui.views.classroom import boards
from playground.ui.widgets.binding import option
from playground.ui.widgets.components import download_link, plain
from playground.ui.widgets.controls import button, control, multiselect
from playground.ui.widgets.live import Live


def joining(state: UserState, classroom: Classroom) -> None:
    Live(lambda: {"join": boards.how_to_join(classroom)}, None, seconds=2).place("join")
    if resources.needs_code():
        help = _("The old one stops working. Those who have joined stay in.")
        button(_("Change the code"), classroom.change_code, help=help)


def learners(state: UserState, classroom: Classroom) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        button(_("Hand out my experiment"), _hand_out, state, classroom, type="primary")
        text = _("As it is on your Train page: {experiment}.", experiment=_described(state))
        st.caption(text, width="stretch")
        with st.popover(
            _("Remove"), icon=":material/person_remove:", disabled=not classroom.learners
        ):
            _removal(state, classroom)
    live = Live(lambda: {"learners": boards.learners(classroom)}, None, seconds=1.5)
    live.place("learners", on_pick=partial(_stop, classroom))


def challenge(state: UserState, classroom: Classroom) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if classroom.open_challenge:
            button(_("End it, and reveal the test scores"), classroom.end_challenge, type="primary")
        else:
            budget = option(state.options.classroom, "most_parameters")
            look = {"min_value": 10, "max_value": limits().parameters, "step": 1000, "width": 170}
            control(st.number_input, _("Most parameters"), budget, **look)
            button(_("Set the challenge"), _set_challenge, state, classroom, type="primary")
            text = _(
                "Everyone starts from your Train page's settings: {experiment}. "
                "They may change all but the data, its splits and the seed.",
                experiment=_described(state),
            )
            st.caption(text, width="stretch")
    boards.show_leaderboard(classroom)


def downloads(state: UserState, classroom: Classroom) -> None:
    for name, make, about in (
        (
            "challenges.csv",
            results.challenges_csv,
            _("The places in every challenge. Test scores appear once a challenge has ended."),
        ),
        ("runs.csv", results.runs_csv, _("Every run that the learners have kept.")),
    ):
        st.markdown(about)
        download_link(_("Download {file}", file=name), name, name, partial(make, classroom))


def _hand_out(state: UserState, classroom: Classroom) -> Message:
    classroom.hand_out(state.draft)
    return Message("Everyone can now take it with one click.")


def _set_challenge(state: UserState, classroom: Classroom) -> None:
    classroom.set_challenge(state.draft, state.options.classroom.most_parameters)


def _stop(classroom: Classroom, pick: str) -> None:
    learner_id, run = pick.split(":")
    for learner in classroom.learners:
        if learner.id == learner_id:
            note = Message("The teacher stopped this run.")
            classroom.account(learner).runs.command(run, partial(Driver.stop, note=note))


def _described(state: UserState) -> str:
    experiment = state.draft
    if draft.problem(state):
        return _("a network that cannot be built")
    return _(
        "{data}, {count:,} parameters, {epochs:,} epochs",
        data=plain(data_set(experiment.data).title),
        count=architecture_of(experiment).parameters,
        epochs=experiment.training.epochs,
    )


def _removal(state: UserState, classroom: Classroom) -> None:
    names = {each.id: each.nickname for each in classroom.learners}
    binding = option(state.options.classroom, "to_remove")
    chosen = multiselect(_("Learners to remove"), binding, names, placeholder=_("Nobody"))
    st.caption(_("Their runs, data, drawings and places are deleted. This cannot be undone."))
    button(_("Remove for good"), _remove, classroom, *chosen, disabled=not chosen)


def _remove(classroom: Classroom, *ids: str) -> None:
    for learner in classroom.learners:
        if learner.id in ids:
            classroom.remove(learner)
            resources.states.pop(learner.id, None)
