"""The Class page's views. All but `for_learners` are the teacher's."""

import streamlit as st

from playground.classroom import results
from playground.classroom.classroom import Classroom
from playground.data.catalog import data_set
from playground.data.sizing import architecture_of
from playground.limits import limits
from playground.runs.run import Run
from playground.ui.server import downloads as files
from playground.ui.server import resources as host
from playground.ui.server.live_feed import Live
from playground.ui.state import draft
from playground.ui.state.user_state import lab, workspace, workspaces
from playground.ui.views.classroom import boards as class_board
from playground.ui.widgets import class_notices as notices
from playground.ui.widgets.components import plain, show
from playground.ui.widgets.controls import act, choice, listed


def for_learners(room: Classroom) -> None:
    member, most = workspace().member, limits()
    assert member
    st.markdown(f"You are **{plain(member.nickname)}**.")
    with st.container(horizontal=True):
        if room.register.handouts and st.button("Take the latest handout"):
            notices.take(room.register.handouts[-1])
        if room.challenge and room.challenge.is_open and st.button("Start on the challenge"):
            notices.take(room.challenge.start)
    _leaderboard(room)
    st.caption(
        f"Your share of this computer: {most.parameters:,} parameters in a network, "
        f"{most.runs_at_once} runs training at once, uploads of {most.upload_megabytes} MB each "
        f"and {most.hourly_upload_bytes / 1e6:.0f} MB an hour, and {most.disk_bytes / 1e6:.0f} MB "
        f"of disk, of which you use {lab().disk_bytes() / 1e6:.0f}. A run pauses when you have not "
        f"watched it for {most.unwatched_seconds / 60:.0f} minutes."
    )


def joining(room: Classroom) -> None:
    Live(lambda: {"join": class_board.how_to_join(room)}, seconds=2, always=True).place("join")
    if host.needs_code():
        why = "The old one stops working. Those who have joined stay in."
        st.button("Change the code", on_click=act, args=(room.change_code,), help=why)


def learners(room: Classroom) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Hand out my experiment", type="primary", on_click=act, args=(_hand_out, room))
        st.caption(f"As it is on your Train page: {_described()}.", width="stretch")
        with st.popover("Remove", icon=":material/person_remove:", disabled=not room.learners):
            _removal(room)

    def stop(pick: str) -> None:
        for desk in map(room.desk, room.learners):
            for run in desk.keeper.training:
                if pick == f"{desk.member.id}:{run.id}":
                    run.note = "The teacher stopped this run."
                    act(desk.command, run, Run.stop)

    live = Live(lambda: {"learners": class_board.learners(room)}, seconds=1.5, always=True)
    live.place("learners", on_pick=stop)


def challenge(room: Classroom) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if room.challenge and room.challenge.is_open:
            st.button(
                "End it, and reveal the test scores",
                type="primary",
                on_click=act,
                args=(room.end_challenge,),
            )
        else:
            bounds = {"min_value": 10, "max_value": limits().parameters, "step": 1000}
            most = choice(st.number_input, "Most parameters", "budget", 5000, width=170, **bounds)
            arguments = room.set_challenge, draft.current(), most
            st.button("Set the challenge", type="primary", on_click=act, args=arguments)
            st.caption(
                f"Everyone starts from your Train page's settings: {_described()}. "
                "They may change all but the data, its splits and the seed.",
                width="stretch",
            )
    _leaderboard(room)


def downloads(room: Classroom) -> None:
    st.markdown("The places in every challenge. Test scores appear once a challenge has ended.")
    files.offer("Download challenges.csv", "challenges.csv", lambda: results.challenges_csv(room))
    st.markdown("Every run that the learners have kept.")
    files.offer("Download runs.csv", "runs.csv", lambda: results.runs_csv(room))


def _hand_out(room: Classroom) -> None:
    room.hand_out(draft.current())
    st.toast("Everyone can now take it with one click.")


def _leaderboard(room: Classroom) -> None:
    if latest := room.challenge:
        live = Live(lambda: {"board": class_board.leaderboard(room, latest)}, 1.5, always=True)
        live.place("board")
    else:
        show("No challenge has been set yet.", "board")


def _described() -> str:
    experiment = draft.current()
    size = "" if draft.problem() else f", {architecture_of(experiment).parameters:,} parameters"
    return plain(f"{experiment.name} on {data_set(experiment.data).title}{size}")


def _removal(room: Classroom) -> None:
    names = {each.id: each.nickname for each in room.learners}
    chosen = choice(st.multiselect, "Learners to remove", "removal", [], **listed(names))
    st.caption("Their runs, data, drawings and places are deleted. This cannot be undone.")

    def remove() -> None:
        for learner in room.learners:
            if learner.id in chosen:
                room.remove(learner)
                workspaces.pop(learner.id, None)

    st.button("Remove for good", on_click=act, args=(remove,), disabled=not chosen)
