"""Which run the pages show."""

from collections.abc import Iterable
from typing import NoReturn

import streamlit as st

from playground.errors import PlaygroundError
from playground.runs.run import Run
from playground.ui.components import plain
from playground.ui.form import control, listed
from playground.ui.live import Live
from playground.ui.workspace import lab, workspace


def current() -> Run | None:
    """As it is now: another program may have trained it further, or deleted it."""
    space = workspace()
    if space.run:
        try:
            space.run = lab().run(space.run.id)
        except PlaygroundError as error:
            st.toast(plain(str(error)))
            space.run = None
    return space.run


def openable(ids: Iterable[str]) -> list[Run]:
    """One damaged run gets its message, and does not keep the others from showing."""
    runs = []
    for id in ids:
        try:
            runs.append(lab().run(id))
        except PlaygroundError as error:
            st.error(plain(str(error)))
    return runs


def run_picker(run: Run) -> None:
    def pick(id: str) -> None:
        workspace().run = lab().run(id)

    names = lab().names()
    names = names if run.id in names else {run.id: run.name} | names
    st.space("stretch")
    control(
        st.selectbox,
        "Run",
        "run",
        run.id,
        pick,
        label_visibility="collapsed",
        width=230,
        **listed(names),
    )


def header(title: str) -> Run:
    """Begin a page that shows the current run, or else the shipped model."""
    run = current() or lab().reader
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(title, anchor=False, width="content")
        run_picker(run)
    if run.state is None:
        Live()
        offer_reader(run.note or "This run is just starting.")
    return run


def offer_reader(reason: str) -> NoReturn:
    """End a page that cannot show this run."""
    st.info(plain(reason))
    if st.button("Switch to reader, the ready-trained network"):
        workspace().run = lab().reader
        st.rerun()
    st.stop()
