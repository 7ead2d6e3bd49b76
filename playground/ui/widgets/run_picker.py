"""Every page's first row, which ends with the choice of run."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial

import streamlit as st

from playground.errors import PlaygroundError
from playground.locale import Text, _
from playground.runs import pretrained
from playground.runs.run import Run
from playground.ui.state import draft
from playground.ui.state.user_state import UserState
from playground.ui.widgets.binding import Binding
from playground.ui.widgets.components import plain
from playground.ui.widgets.controls import button, select
from playground.ui.widgets.live import redraw_if_changed


@contextmanager
def heading(state: UserState, title: str, run: Run | None) -> Iterator[None]:
    """A title, any controls of the page's own, and the run that the page shows."""
    with st.container(horizontal=True, vertical_alignment="center", key="heading"):
        if title:
            st.subheader(title, anchor=False, width="content")
        yield
        st.space("stretch")
        titles = state.account.runs.titles()
        redraw_if_changed(state.account.runs.titles, titles)
        if run and run.id not in titles:
            titles = {run.id: run.title} | titles
        chosen = Binding("run", run.id if run else "", partial(draft.choose_run, state))
        with st.container(key="run-picker", width="content"):
            select(_("Run"), chosen, titles, placeholder=_("Not trained yet"), width=290)


def has_weights(state: UserState, run: Run) -> bool:
    if run.state is None:
        offer_reader(state, run.note or _("This run has no weights yet."))
    return run.state is not None


def offer_reader(state: UserState, reason: Text) -> None:
    """On a page that cannot show the current run."""
    st.info(plain(reason))
    button(_("Switch to reader, the pretrained network"), draft.choose_run, state, pretrained.NAME)


def openable(state: UserState, ids: Iterable[str]) -> list[Run]:
    """One damaged run gets its message, and does not keep the others from showing."""
    runs = []
    for id in ids:
        try:
            runs.append(state.account.runs.open(id))
        except PlaygroundError as error:
            st.error(plain(error))
    return runs
