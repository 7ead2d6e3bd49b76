"""Which run the pages show."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NoReturn

import streamlit as st

from playground.errors import PlaygroundError
from playground.runs.run import Run
from playground.ui.server.live_feed import Live
from playground.ui.state.user_state import lab, workspace
from playground.ui.widgets.components import plain
from playground.ui.widgets.controls import control, listed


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


@contextmanager
def heading(title: str | None, fallback: bool = True) -> Iterator[None]:
    """Every page's first row: its title, any controls of its own, and the run on the right."""
    run = current() or (lab().reader if fallback else None)
    with st.container(horizontal=True, vertical_alignment="center", key="heading"):
        if title:
            st.subheader(title, anchor=False, width="content")
        yield
        st.space("stretch")
        _run_picker(run)


def run_for_page(title: str) -> Run:
    with heading(title):
        pass
    return run_with_weights()


def run_with_weights() -> Run:
    """The current run, or else the shipped model. The page ends here if it has none yet."""
    run = workspace().run or lab().reader
    if run.state is None:
        offer_reader(run.note or "This run is just starting.")
    return run


def _run_picker(run: Run | None) -> None:
    def pick(id: str | None) -> None:
        workspace().run = lab().run(id) if id else workspace().run

    names = lab().names()
    names = names if run is None or run.id in names else {run.id: run.name} | names
    look = {"placeholder": "None yet", "width": 290, **listed(names)}
    with st.container(key="run-picker", width="content"):
        control(st.selectbox, "Run", "run", run and run.id, pick, **look)


def offer_reader(reason: str) -> NoReturn:
    """End a page that cannot show this run."""
    st.info(plain(reason))
    if st.button("Switch to reader, the ready-trained network"):
        workspace().run = lab().reader
        st.rerun()
    Live()
    st.stop()
