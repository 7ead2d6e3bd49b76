import streamlit as st

from playground.classroom.classroom import Classroom
from playground.formatting import file_size
from playground.limits import limits
from playground.locale import _
from playground.ui.server import resources
from playground.ui.state import draft
from playground.ui.state.options import ClassView
from playground.ui.state.session import Session
from playground.ui.state.user_state import UserState
from playground.ui.views.classroom import boards, teacher
from playground.ui.widgets.binding import option
from playground.ui.widgets.class_notices import take_handout
from playground.ui.widgets.components import plain
from playground.ui.widgets.controls import button, switch
from playground.ui.widgets.run_picker import heading

VIEWS = {
    ClassView.JOIN: teacher.joining,
    ClassView.LEARNERS: teacher.learners,
    ClassView.CHALLENGE: teacher.challenge,
    ClassView.RESULTS: teacher.downloads,
}


def show(session: Session) -> None:
    state, classroom, view = session.state, resources.classroom(), _for_learners
    assert classroom  # only a class has this page
    with heading(state, _("Class"), state.run_or_reader):
        if not state.is_learner:
            view = VIEWS[switch(_("View"), option(session, "class_view"), ClassView.labels())]
    view(state, classroom)


def _for_learners(state: UserState, classroom: Classroom) -> None:
    assert state.member
    st.markdown(_("You are **{nickname}**.", nickname=plain(state.member.nickname)))
    with st.container(horizontal=True):
        if count := len(classroom.roster.handouts):
            action = take_handout, state, classroom, count
            button(_("Take the latest handout"), *action, key="latest handout")
        if challenge := classroom.open_challenge:
            button(_("Start on the challenge"), draft.open_experiment, state, challenge.start)
    boards.show_leaderboard(classroom)
    most = limits()
    st.caption(
        _(
            "Your share of this computer: {parameters:,} parameters in a network, {runs} runs "
            "training at once, uploads of {upload} MB each and {hourly} an hour, and {disk} of "
            "disk, of which you use {used}. A run pauses when you have not watched it for "
            "{minutes:.0f} minutes.",
            parameters=most.parameters,
            runs=most.runs_at_once,
            upload=most.upload_megabytes,
            hourly=file_size(int(most.hourly_upload_bytes)),
            disk=file_size(int(most.disk_bytes)),
            used=file_size(state.account.quota.disk_bytes()),
            minutes=most.unwatched_seconds / 60,
        )
    )
