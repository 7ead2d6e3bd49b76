"""Keeps an open page true: it sends fresh pictures, or tells the page to draw itself again.

The browser asks directly (static/page.js), which costs it half as much as rerunning a fragment.
"""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

from anyio import CapacityLimiter, to_thread
from pydantic import BaseModel, Field, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from playground.errors import PlaygroundError
from playground.runs.run import Run, Status
from playground.ui.server import resources
from playground.ui.state.user_state import UserState

Panels = dict[str, Any]  # by key
OnInput = Callable[[dict[str, Any]], Panels | None]  # it may give the only panels that it changes
News = dict[str, object]
RERUN: News = {"rerun": True}
WAIT_SECONDS = 0.8  # for news, before the browser is told that there is none
POLL_SECONDS = 0.02
SLOW_CHECK_SECONDS = 1
MOST_INPUT_BYTES = 500_000
SHARE_OF_A_CORE = 0.2  # for everyone's pictures together, once there is a crowd

feeds: WeakValueDictionary[str, "Feed"] = WeakValueDictionary()  # by the session's token
_slow_threads = CapacityLimiter(8)  # pictures that wait for a worker must not take every thread


class Input(BaseModel):
    fields: dict[str, Any]
    is_done: bool = Field(alias="isDone")


@dataclass(eq=False)
class Pictures:
    """`draw` runs outside the page's script, so it must not use Streamlit."""

    draw: Callable[[], Panels]
    runs: Sequence[Run] | None  # whose steps they follow; None to redraw them regardless
    seconds: float  # between frames, at least
    on_input: OnInput | None = None  # an action, for controls that report as they move
    _steps_drawn: list[float] | None = None

    @property
    def is_behind(self) -> bool:
        return self.runs is None or self._steps() != self._steps_drawn

    def frame(self) -> Panels:
        self._steps_drawn = self._steps()
        return self.draw()

    def _steps(self) -> list[float]:
        return [run.step + run.features_done for run in self.runs or ()]


@dataclass(eq=False)
class Feed:
    """For one drawing of a page. Make it first, so that no change slips in unnoticed."""

    state: UserState
    edition: int
    pictures: Pictures | None = None
    earlier: Pictures | None = None  # these take input while the page is being drawn again
    checks: list[Callable[[], bool]] = field(default_factory=list)  # whether it is out of date
    is_drawn: bool = False

    def __post_init__(self) -> None:
        self._run = self.state.run
        self._situation = self._situation_now()
        self._rest_until, self._checked_at = 0.0, time.monotonic()

    async def news(self) -> News:
        asked = self.state.last_seen = time.monotonic()
        others = sum(each.last_seen > asked - 5 for each in list(resources.states.values())) - 1
        for run in self._runs:
            self.state.account.runs.note_watching(run)

        while (now := time.monotonic()) < max(asked, self._rest_until) + WAIT_SECONDS:
            if self.is_drawn:
                if await self._is_out_of_date():
                    return RERUN
                pictures = self.pictures
                if pictures and pictures.is_behind and now >= self._rest_until:
                    threads = _slow_threads if pictures.seconds >= 2 else None
                    return await to_thread.run_sync(self._redraw, pictures, others, limiter=threads)
            await asyncio.sleep(POLL_SECONDS * (1 + min(others, 40) / 4))
        return {}

    def take(self, input: Input) -> News:
        """Only the end of a movement is saved, and shown in the person's other tabs."""
        if not (pictures := self.pictures or self.earlier) or not pictures.on_input:
            return {}
        started = self.state.last_input = time.monotonic()
        try:
            with self.state.acting:
                changed = pictures.on_input(input.fields)
                self.state.version += input.is_done
            panels = changed or pictures.frame()
        except PlaygroundError:
            return {}
        # Webcams wait this long between frames, and so together take half of the predictor at most.
        others = sum(each.last_input > started - 10 for each in list(resources.states.values())) - 1
        return {"panels": panels, "rest": min(2 * others * (time.monotonic() - started), 8)}

    def finish_drawing(self) -> None:
        self._rest_until = time.monotonic() + (self.pictures.seconds / 2 if self.pictures else 0)
        self.is_drawn, self.earlier = True, None

    @property
    def _runs(self) -> Sequence[Run]:
        return (self.pictures and self.pictures.runs) or [run for run in [self._run] if run]

    def _situation_now(self) -> object:
        """All that the page's buttons and notices depend on. It reads no file."""
        state, room, run = self.state, resources.classroom(), self._run
        runs = state.account.runs
        is_resting = run and run.status is not Status.TRAINING
        return (
            state.version,
            state.save_problem,
            room and (room.notices, state.is_learner or len(room.learners)),
            [(each.run, each.run.target) for each in runs.active.training],
            run and (run.status, run.state is None, runs.save_problem(run)),
            run and is_resting and run.step,
        )

    async def _is_out_of_date(self) -> bool:
        if self._situation_now() != self._situation:
            return True
        if time.monotonic() < self._checked_at + SLOW_CHECK_SECONDS:
            return False
        self._checked_at = time.monotonic()
        return await to_thread.run_sync(self._has_changed_on_disk)

    def _has_changed_on_disk(self) -> bool:
        is_stale = self.state.account.runs.is_stale
        return any(map(is_stale, self._runs)) or any(check() for check in self.checks)

    def _redraw(self, pictures: Pictures, others: int) -> News:
        started = time.thread_time()
        try:
            panels = pictures.frame()
        except PlaygroundError:
            return RERUN  # the page will say what is wrong
        cost = time.thread_time() - started
        self._rest_until = time.monotonic() + min(cost * others / SHARE_OF_A_CORE, 2)
        return {"panels": panels, "seconds": pictures.seconds}


async def serve_feed(request: Request) -> Response:
    token, key = request.path_params["token"], request.cookies.get(resources.COOKIE, "")
    feed, news = feeds.get(token), News()
    if feed is None or feed.state is not resources.state_for(key):
        news = {"reload": True}  # the server has restarted, or has forgotten this tab
    elif request.method == "POST":
        try:
            input = Input.model_validate_json(await request.body())
        except ValidationError:
            return Response(status_code=400)
        news = await to_thread.run_sync(feed.take, input)
    elif request.query_params.get("edition") == str(feed.edition):
        news = await feed.news()
        if feeds.get(token) is not feed:  # the page has been drawn again meanwhile
            news = {}
    return JSONResponse(news, headers={"Cache-Control": "no-store"})
