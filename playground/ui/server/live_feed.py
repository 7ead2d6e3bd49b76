"""Pictures that follow a run as it trains.

A page hands over a function that makes its pictures. The browser then asks for fresh ones
directly (static/feed.js), which costs it half as much as rerunning a Streamlit fragment.
"""

import asyncio
import secrets
import time
from collections.abc import Callable, Sequence
from weakref import WeakValueDictionary

import streamlit as st
from anyio import CapacityLimiter, to_thread
from starlette.requests import Request
from starlette.responses import JSONResponse

from playground.classroom.accounts import Desk
from playground.errors import PlaygroundError
from playground.runs.run import Run, Status
from playground.ui.server import resources as host
from playground.ui.state.session import Tab
from playground.ui.state.user_state import COOKIE, on_behalf_of, workspace, workspace_for
from playground.ui.widgets.components import Content, OnPick, mount, show

Panels = dict[str, Content]
WAIT_SECONDS = 0.8  # for news, before the browser is told that there is none
LOOK_SECONDS = 0.02
SHARE_OF_A_CORE = 0.2  # for everyone's pictures together, once there is a crowd

_feeds: WeakValueDictionary[str, "Live"] = WeakValueDictionary()
_slow_threads = CapacityLimiter(8)  # pictures that wait for a worker must not take every thread
_asked_at: dict[object, float] = {}  # by person


class Live:
    """One to a page. `draw` also runs outside the page's script, so it must not use Streamlit."""

    def __init__(
        self,
        draw: Callable[[], Panels] = dict,
        seconds: float = 1,
        runs: Sequence[Run] = (),
        always: bool = False,
    ) -> None:
        """It follows `runs`, or else the current run. With `always`, it redraws regardless."""
        self._draw, self._runs, self._always = draw, runs, always
        self.workspace, self._token = workspace(), secrets.token_urlsafe()
        self._tab: Tab = st.session_state.tab
        self._situation, self._step = self._look()
        # The page's buttons and notices were drawn before this, and may be out of date already.
        self._situation = st.session_state.pop("situation", self._situation)
        self._notices, self._rest_until = st.session_state.notices, 0.0
        self._threads = _slow_threads if seconds >= 2 else None
        with st.spinner("Waiting for the network"):  # it appears only after half a second
            self.panels = draw()
        _feeds[self._token] = st.session_state.live = self  # the session keeps it alive
        feed = {"url": f"feed/{self._token}", "seconds": seconds}
        mount("feed", "feed", feed, on_pick=lambda _: self._tab.catch_up())

    def place(self, key: str, on_pick: OnPick = None) -> None:
        """Show that panel here, if there is one."""
        if key in self.panels:
            show(self.panels[key], key, on_pick, edition=self._token)

    async def news(self) -> dict[str, object]:
        on_behalf_of.set(self.workspace)
        note_presence()
        asked = _asked_at[self.workspace.lab.owner] = time.monotonic()
        others = sum(moment > asked - 5 for moment in _asked_at.values()) - 1
        for run in self._runs or filter(None, [self.workspace.run]):
            run.watched_at = asked
        while time.monotonic() < max(asked + WAIT_SECONDS, self._rest_until + WAIT_SECONDS):
            situation, step = self._look()
            if self._tab.is_behind or (situation, class_news()) != (self._situation, self._notices):
                return {"rerun": True}
            if step and not self._step and not self.panels:
                return {"rerun": True}  # the page was waiting for the run to begin
            has_news = step != self._step or self._always
            if has_news and self.panels and time.monotonic() >= self._rest_until:
                self._step = step
                return await to_thread.run_sync(self._redraw, others, limiter=self._threads)
            await asyncio.sleep(LOOK_SECONDS * (1 + min(others, 40) / 4))
        return {}

    def _redraw(self, others: int) -> dict[str, object]:
        started = time.thread_time()
        try:
            panels = self._draw()
        except PlaygroundError:
            return {"rerun": True}  # the page will say what is wrong
        cost = time.thread_time() - started
        self._rest_until = time.monotonic() + min(cost * others / SHARE_OF_A_CORE, 2)
        return {"panels": panels}

    def _look(self) -> tuple[object, int]:
        """What the page as a whole depends on, and the step that its pictures depend on."""
        if self._runs:
            is_going = any(run.status is Status.TRAINING for run in self._runs)
            return is_going, sum(run.step + run.is_over for run in self._runs)
        run = self.workspace.run
        return situation_of(run), run.step if run else 0


def situation_of(run: Run | None) -> object:
    if run is None:
        return None
    if run.status is Status.TRAINING:
        return run, run.target
    return run, run.status, run.step, run.save_problem


def note_presence(page: str | None = None) -> None:
    if isinstance(desk := workspace().lab, Desk):
        desk.page, desk.seen_at = page or desk.page, time.monotonic()


async def serve_feed(request: Request) -> JSONResponse:
    feed = _feeds.get(request.path_params["token"])
    is_theirs = feed and feed.workspace is workspace_for(request.cookies.get(COOKIE, ""))
    news = await feed.news() if feed and is_theirs else {}
    return JSONResponse(news, headers={"Cache-Control": "no-store"})


def class_news() -> object:
    """It changes when the teacher has something to tell; and for the teacher, when people join."""
    room = host.room()
    return room and (room.notices, workspace().is_learner or len(room.learners))
