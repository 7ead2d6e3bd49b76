"""Who gets in. Alone, that is this computer; in a class, whoever holds a key."""

import time
from collections import defaultdict, deque
from urllib.parse import urlencode, urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from playground.classroom.classroom import LONGEST_NICKNAME, TEACHER, Classroom
from playground.errors import PlaygroundError
from playground.figures.html import macros
from playground.limits import limits
from playground.locale import _
from playground.ui.server import resources
from playground.ui.server.resources import COOKIE

LOCAL_NAMES = ("localhost", "127.0.0.1", "[::1]")
WRONG_CODES_A_MINUTE = 20  # from one address
MOST_FORM_BYTES = 20_000
YEAR = 365 * 24 * 3600


class RateCounter:
    """Amounts, by whom they are from, that are forgotten after a while."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._amounts: dict[str, deque[tuple[float, int]]] = defaultdict(deque)

    def add(self, who: str, amount: int) -> None:
        self._amounts[who].append((time.monotonic(), amount))

    def total(self, who: str) -> int:
        amounts = self._amounts.get(who, deque())
        while amounts and amounts[0][0] < time.monotonic() - self._seconds:
            amounts.popleft()
        return sum(amount for moment, amount in amounts)


class AuthMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._wrong_codes, self._uploads = RateCounter(60), RateCounter(3600)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = None if scope["type"] == "lifespan" else await self._answer(scope, receive)
        if answer and scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await (answer or self._app)(scope, receive, send)

    async def _answer(self, scope: Scope, receive: Receive) -> Response | None:
        """None lets the request through."""
        caller, room = HTTPConnection(scope), resources.classroom()
        name = caller.headers.get("host", "localhost")
        # Streamlit would judge a foreign origin too, but by looking up our public address.
        if caller.headers.get("origin", name).split("://")[-1] != name:
            return PlainTextResponse(_("Other sites may not call Neural Playground."), 403)
        if room is None:
            is_local = name.lower().rstrip("0123456789").removesuffix(":") in LOCAL_NAMES
            message = _(
                "Neural Playground answers only on its own computer, as localhost. "
                "To let other computers in, start it with --classroom."
            )
            return None if is_local or name in LOCAL_NAMES else PlainTextResponse(message, 403)

        member, path = room.member(caller.cookies.get(COOKIE, "")), scope["path"]
        if scope["type"] == "http" and path == "/teach":
            return _teach(caller, room)
        if scope["type"] == "http" and path == "/join":
            request = Request(scope, receive)
            return (
                _redirect(request.query_params.get("to"))
                if member
                else await self._join(request, room)
            )
        if member is None:
            if "text/html" not in caller.headers.get("accept", ""):
                return PlainTextResponse(_("Join the class first, at /join."), 401)
            wanted = f"{path}?{caller.url.query}".rstrip("?")
            return RedirectResponse(f"/join?{urlencode({'to': wanted})}", 303)
        if scope.get("method") == "PUT":
            return self._count_upload(caller, member.id)
        return None

    async def _join(self, request: Request, room: Classroom) -> Response:
        if request.method != "POST":
            return _form(dict(request.query_params))
        if _size(request) > MOST_FORM_BYTES:
            return _form({}, _("That is too long. Type just the code and a nickname."), 413)
        async with request.form() as form:
            values = {name: str(value) for name, value in form.items()}
        address = request.client.host if request.client else ""
        if resources.needs_code():
            if self._wrong_codes.total(address) >= WRONG_CODES_A_MINUTE:
                return _form(values, _("Too many wrong codes. Wait a minute, and try again."), 429)
            if not room.is_code(values.get("code", "")):
                self._wrong_codes.add(address, 1)
                return _form(
                    values, _("That is not this class's code. Check it on the board."), 403
                )
        try:
            key = await run_in_threadpool(room.admit, values.get("nickname", ""))
        except PlaygroundError as error:
            return _form(values, str(error), 400)
        return _with_key(_redirect(values.get("to")), key, request)

    def _count_upload(self, caller: HTTPConnection, who: str) -> Response | None:
        size = min(_size(caller), limits().upload_megabytes * 2**20)  # Streamlit stops at that
        if self._uploads.total(who) + size > limits().hourly_upload_bytes:
            return PlainTextResponse(_("That is over your uploads for this hour. Try later."), 429)
        self._uploads.add(who, size)
        return None


def _size(caller: HTTPConnection) -> int:
    """A body that does not say how long it is counts as huge."""
    return int(caller.headers.get("content-length", 2**40))


def _teach(caller: HTTPConnection, room: Classroom) -> Response:
    key = caller.query_params.get("key", "")
    if room.member(key) is not TEACHER:
        return PlainTextResponse(
            _("This is not the teacher's link. Copy it from the terminal."), 403
        )
    return _with_key(_redirect("/class"), key, caller)


def _redirect(to: str | None) -> Response:
    """Only ever to a page of ours."""
    page, _mark, query = (to or "").partition("?")
    page = page if page[:1] == "/" and page[1:].isalpha() and page != "/join" else "/"
    return RedirectResponse(f"{page}?{query}".rstrip("?"), 303)


def _with_key(response: Response, key: str, caller: HTTPConnection) -> Response:
    is_tls = urlsplit(caller.headers.get("origin", str(caller.url))).scheme == "https"
    response.set_cookie(COOKIE, key, YEAR, secure=is_tls, httponly=True, samesite="lax")
    return response


def _form(values: dict[str, str], problem: str = "", status: int = 200) -> Response:
    typed = (values.get(name, "") for name in ("code", "nickname", "to"))
    page = macros("join").page(*typed, problem, resources.needs_code(), LONGEST_NICKNAME)
    return HTMLResponse(page, status, {"Cache-Control": "no-store", "X-Frame-Options": "DENY"})
