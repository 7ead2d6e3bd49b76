"""What the teacher has to tell everyone: a handout, or a challenge."""

import streamlit as st

from playground.classroom.challenge import Challenge
from playground.classroom.classroom import Classroom
from playground.errors import PlaygroundError
from playground.locale import Message, _
from playground.runs.run import name_for
from playground.ui.state import draft
from playground.ui.state.options import Page
from playground.ui.state.user_state import UserState
from playground.ui.widgets.components import plain
from playground.ui.widgets.controls import button


def notices(state: UserState, classroom: Classroom, page: Page) -> None:
    if state.handouts_seen < (count := len(classroom.roster.handouts)):
        with st.container(horizontal=True, vertical_alignment="center", key="handout"):
            name = plain(name_for(classroom.roster.handouts[-1]))
            text = _("**The teacher has handed out an experiment:** {name}", name=name)
            st.markdown(text, width="stretch")
            why = _("It replaces your own settings. Undo brings them back.")
            button(_("Take it"), take_handout, state, classroom, count, type="primary", help=why)
            button(_("Not now"), setattr, state, "handouts_seen", count)
    if page is Page.TRAIN and (challenge := classroom.open_challenge):
        _challenge(state, challenge)


def take_handout(state: UserState, classroom: Classroom, number: int) -> Page:
    state.handouts_seen = max(state.handouts_seen, number)
    return draft.open_experiment(state, classroom.roster.handouts[number - 1])


def _challenge(state: UserState, challenge: Challenge) -> None:
    try:
        verdict = challenge.objection(state.draft) or Message("This network counts.")
    except PlaygroundError:
        verdict = Message("This network would not count: it cannot be built.")
    with st.container(horizontal=True, vertical_alignment="center", key="challenge"):
        words = {"title": plain(challenge.title), "verdict": verdict}
        st.markdown(_("**Challenge.** {title}. {verdict}", **words), width="stretch")
        if not challenge.shares_splits_with(state.draft):
            button(_("Start on the challenge"), draft.open_experiment, state, challenge.start)
        button(_("Leaderboard"), Page, Page.CLASS)
