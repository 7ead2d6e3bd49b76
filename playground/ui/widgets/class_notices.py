"""What the teacher has to tell everyone: a handout, or a challenge."""

import streamlit as st

from playground.classroom.challenge import Challenge
from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.ui.server import resources as host
from playground.ui.state import draft
from playground.ui.state.user_state import workspace
from playground.ui.widgets.components import plain


def from_the_teacher(page: str) -> None:
    room, space = host.room(), workspace()
    if room is None or not space.is_learner:
        return
    if space.kept.handouts_seen < len(handouts := room.register.handouts):
        with st.container(horizontal=True, vertical_alignment="center", key="handout"):
            name = plain(handouts[-1].name)
            st.markdown(f"**The teacher has handed out an experiment:** {name}", width="stretch")
            is_taken = st.button("Take it", type="primary", help="It replaces your own settings.")
            if st.button("Not now") or is_taken:
                space.kept.handouts_seen = len(handouts)
                if is_taken:
                    take(handouts[-1])
                st.rerun()
    if page == "Train" and room.challenge and room.challenge.is_open:
        _challenge(room.challenge)


def take(experiment: Experiment) -> None:
    draft.replace(experiment)
    st.switch_page("pages/train.py")


def _challenge(challenge: Challenge) -> None:
    try:
        objection = challenge.objection(draft.current())
    except PlaygroundError:
        objection = "it cannot be built"
    verdict = f"This network would not count: {objection}." if objection else "This network counts."
    with st.container(horizontal=True, vertical_alignment="center", key="challenge"):
        st.markdown(f"**Challenge.** {plain(challenge.title)}. {verdict}", width="stretch")
        if not challenge.shares_splits_with(draft.current()):
            st.button("Start on the challenge", on_click=draft.replace, args=(challenge.start,))
        if st.button("Leaderboard"):
            st.switch_page("pages/class.py")
