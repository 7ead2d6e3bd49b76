"""Pictures that follow a run as it trains.

A page hands over a function that makes its pictures. The browser then asks for fresh ones
directly (static/feed.js), which costs it half as much as rerunning a Streamlit fragment.
"""

import asyncio
import secrets
from collections.abc import Callable, Sequence
from weakref import WeakValueDictionary

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse

from playground.runs.run import Run, Status
from playground.ui.components import Content, OnPick, mount, show
from playground.ui.workspace import workspace

Panels = dict[str, Content]
LOOKS_PER_REQUEST, SECONDS_PER_LOOK = 40, 0.02

_feeds: WeakValueDictionary[str, "Live"] = WeakValueDictionary()


class Live:
    """One to a page. `draw` also runs outside the page's script, so it must not use Streamlit."""

    def __init__(
        self, draw: Callable[[], Panels] = dict, seconds: float = 1, runs: Sequence[Run] = ()
    ) -> None:
        """It follows `runs`, or else the current run."""
        self._runs = runs
        self._draw, self._workspace = draw, workspace()
        self._token = secrets.token_urlsafe()
        self._situation, self._step = self._look()
        if not runs:  # the page's buttons were drawn before this, and the run may have ended since
            self._situation = st.session_state.pop("situation", self._situation)
        with st.spinner("Waiting for the network"):  # it appears only after half a second
            self.panels = draw()
        _feeds[self._token] = st.session_state.live = self  # the session keeps it alive
        mount("feed", "feed", {"url": f"feed/{self._token}", "seconds": seconds})

    def place(self, key: str, on_pick: OnPick = None) -> None:
        """Show that panel here, if there is one."""
        if key in self.panels:
            show(self.panels[key], key, on_pick, edition=self._token)

    async def news(self) -> dict[str, object]:
        for _ in range(LOOKS_PER_REQUEST):
            situation, step = self._look()
            if situation != self._situation:
                return {"rerun": True}
            if step != self._step and not self.panels:
                return {"rerun": True}  # the page was waiting for the run to begin
            if step != self._step:
                self._step = step
                return {"panels": await run_in_threadpool(self._draw)}
            await asyncio.sleep(SECONDS_PER_LOOK)
        return {}

    def _look(self) -> tuple[object, int]:
        """What the page as a whole depends on, and the step that its pictures depend on."""
        if self._runs:
            is_going = any(run.status is Status.TRAINING for run in self._runs)
            return is_going, sum(run.step + run.is_over for run in self._runs)
        run = self._workspace.run
        return situation_of(run), run.step if run else 0


def situation_of(run: Run | None) -> object:
    if run is None:
        return None
    if run.status is Status.TRAINING:
        return run, run.target
    return run, run.status, run.step, run.save_problem


async def serve_feed(request: Request) -> JSONResponse:
    feed = _feeds.get(request.path_params["token"])
    return JSONResponse(await feed.news() if feed else {}, headers={"Cache-Control": "no-store"})
