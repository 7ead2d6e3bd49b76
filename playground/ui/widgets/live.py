"""How a page joins its live feed."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from playground.locale import _
from playground.runs.run import Run
from playground.ui.server.live_feed import Feed, OnInput, Pictures, feeds
from playground.ui.widgets.binding import current_session
from playground.ui.widgets.components import Content, OnPick, safe, show

Panels = dict[str, Content]


class Live:
    """Pictures that follow some runs as they train; for None, the clock. One to a page."""

    def __init__(
        self,
        draw: Callable[[], Panels],
        runs: Sequence[Run] | None,
        seconds: float = 1,
        on_input: OnInput | None = None,
    ) -> None:
        def safely() -> Panels:
            return {key: safe(content) for key, content in draw().items()}

        def take(fields: dict[str, Any]) -> Panels | None:
            changed = on_input and on_input(fields)
            return {key: safe(content) for key, content in changed.items()} if changed else None

        pictures = Pictures(safely, runs, seconds, on_input and take)
        with st.spinner(_("Waiting for the network")):  # it appears only after half a second
            self.panels = pictures.frame()
        self._feed = _feed()
        self._feed.pictures = pictures

    def place(self, key: str, on_pick: OnPick = None) -> None:
        """Show that panel here, if there is one."""
        if key in self.panels:
            show(self.panels[key], key, on_pick, self._feed.edition)


def redraw_if_changed(read: Callable[[], object], drawn: object) -> None:
    """For what another program may change. It is read about once a second."""
    _feed().checks.append(lambda: read() != drawn)


def open_feed() -> Feed:
    session, before = current_session(), st.session_state.get("feed")
    feed = Feed(session.state, before.edition + 1 if before else 1)
    feed.earlier = before and (before.pictures or before.earlier)
    feeds[session.token] = st.session_state.feed = feed  # it lives as long as the session does
    return feed


def _feed() -> Feed:
    return st.session_state.feed
