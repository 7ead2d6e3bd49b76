"""What surrounds the pages: the server's start and end, and its extra routes."""

import importlib
import os
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.resources import files

from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

from playground import paths
from playground.classroom.classroom import Classroom
from playground.errors import PlaygroundError
from playground.locale import _
from playground.ui.server import addresses, operating_system, resources, single_instance
from playground.ui.server.auth import AuthMiddleware
from playground.ui.server.downloads import serve_file
from playground.ui.server.live_feed import MOST_INPUT_BYTES, serve_feed
from playground.ui.server.photos import receive_photo, serve_photo
from playground.ui.state.options import Page


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    operating_system.prepare()
    try:
        if link := single_instance.claim_folder():  # for `streamlit run app.py`
            single_instance.point_to(link, opens_browser=False)
            os._exit(0)
        workers, room = resources.workers(), resources.classroom()
    except PlaygroundError as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)  # anything gentler would be reported with a traceback
    _announce(room)
    threading.Thread(target=paths.remove_abandoned_drafts, daemon=True).start()
    workers.when_warm(lambda: threading.Thread(target=_import_ahead, daemon=True).start())
    try:
        yield
    finally:
        single_instance.withdraw_link()
        workers.close()


def _announce(room: Classroom | None) -> None:
    if room:
        link = addresses.teacher_link(room)
        lines = [
            _("Learners join at:    {link}", link=addresses.join_link(room)),
            _("The teacher's link:  {link}", link=link),
            _("Keep the teacher's link off the projector."),
        ]
    else:
        link = addresses.site()
        lines = [_("Neural Playground is at {link}", link=link), _("Press Ctrl-C to stop it.")]
    single_instance.publish_link(link)
    print("", *lines, sep="\n  ", end="\n\n", flush=True)
    if (
        resources.OPEN_BROWSER in os.environ
    ):  # in a thread, as some browsers return only when closed
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()


def _import_ahead() -> None:
    """What the first page can do without, and the others should not wait for."""
    for module in (
        *(f"playground.ui.views.{page}.page" for page in Page if page is not Page.CLASS),
        "sklearn.datasets",
        "sklearn.metrics",
        "scipy.stats",
    ):
        with suppress(RuntimeError):  # which some raise if the server is closing by then
            importlib.import_module(module)


async def _plotly(request: Request) -> FileResponse:
    path = files("plotly") / "package_data" / "plotly.min.js"
    return FileResponse(str(path), headers={"Cache-Control": "max-age=86400"})


ROUTES = [
    Route("/plotly.min.js", _plotly),
    Route("/feed/{token}", serve_feed, methods=["GET", "POST"], max_body_size=MOST_INPUT_BYTES),
    Route("/photos", receive_photo, methods=["PUT"]),
    Route("/photos/{id}", serve_photo),
    Route("/download/{token}", serve_file),
]
MIDDLEWARE = [Middleware(AuthMiddleware)]
