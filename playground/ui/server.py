"""What surrounds the pages: start and end, extra routes, and the guard at the door."""

import importlib
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.resources import files
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from playground.errors import PlaygroundError
from playground.ui.components import STATIC, plain
from playground.ui.live import serve_feed
from playground.ui.workspace import lab

LOCAL_NAMES = ("localhost", "127.0.0.1", "::1")


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    lab().when_warm(lambda: threading.Thread(target=_import_ahead, daemon=True).start())
    try:
        yield
    finally:
        lab().close()


def _import_ahead() -> None:
    """What the first page can do without, and the others should not wait for."""
    for module in (
        "pandas",
        "playground.data.pictures",
        "sklearn.datasets",
        "sklearn.metrics",
        "scipy.stats",
    ):
        with suppress(RuntimeError):  # which some raise if the server is closing by then
            importlib.import_module(module)


def style_page() -> None:
    st.set_page_config(page_title="Neural Playground", page_icon=STATIC / "icon.svg", layout="wide")
    st.html(STATIC / "style.css")


def show_error(error: Exception) -> bool:
    if isinstance(error, PlaygroundError):
        st.error(plain(str(error)))
    else:
        st.error("Something went wrong on this page. Your runs are safe. The terminal has details.")
    return True


async def _plotly(_: Request) -> FileResponse:
    return FileResponse(str(files("plotly") / "package_data" / "plotly.min.js"))


def _local_only(app: ASGIApp) -> ASGIApp:
    """Turn away other sites, whether they call from their own page or point their name at us."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=scope.get("headers", []))
        host = headers.get("host", "localhost")
        is_private = st.get_option("server.address") in LOCAL_NAMES
        is_stranger = is_private and urlsplit(f"//{host}").hostname not in LOCAL_NAMES
        if scope["type"] == "http" and is_stranger:
            message = "Neural Playground answers only on its own computer. Open it as localhost."
            await PlainTextResponse(message, 403)(scope, receive, send)
        # To judge a foreign origin, Streamlit would look up this computer's public address.
        elif scope["type"] == "websocket" and (
            is_stranger or urlsplit(headers.get("origin", f"//{host}")).netloc != host
        ):
            await send({"type": "websocket.close", "code": 1008})
        else:
            await app(scope, receive, send)

    return guarded


ROUTES = [Route("/plotly.min.js", _plotly), Route("/feed/{token}", serve_feed)]
MIDDLEWARE = [Middleware(_local_only)]
