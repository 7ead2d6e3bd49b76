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
from starlette.responses import FileResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from playground.errors import PlaygroundError
from playground.ui.components import STATIC, plain
from playground.ui.live import serve_feed
from playground.ui.workspace import lab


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


def _own_pages_only(app: ASGIApp) -> ASGIApp:
    """Turn away other sites' scripts. Streamlit would look up the public address to judge them."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            headers = Headers(scope=scope)
            if "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host"):
                await send({"type": "websocket.close", "code": 1008})
                return
        await app(scope, receive, send)

    return guarded


ROUTES = [Route("/plotly.min.js", _plotly), Route("/feed/{token}", serve_feed)]
MIDDLEWARE = [Middleware(_own_pages_only)]
