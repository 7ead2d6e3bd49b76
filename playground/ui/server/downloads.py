"""Files to download. Streamlit's would go to anyone with their address; these go to their owner."""

from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote
from weakref import WeakValueDictionary

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from playground.locale import _
from playground.ui.server import resources
from playground.ui.state.user_state import UserState


@dataclass
class Download:
    owner: UserState
    name: str
    make: Callable[[], bytes]


on_offer: WeakValueDictionary[str, Download] = WeakValueDictionary()  # by token


def serve_file(request: Request) -> Response:
    found = on_offer.get(request.path_params["token"])
    asker = resources.state_for(request.cookies.get(resources.COOKIE, ""))
    if found is None or found.owner is not asker:
        return PlainTextResponse(_("This download is no longer on offer. Reload the page."), 404)
    disposition = f"attachment; filename*=UTF-8''{quote(found.name, safe='')}"
    headers = {"Content-Disposition": disposition, "Cache-Control": "no-store"}
    return Response(found.make(), headers=headers, media_type="application/octet-stream")
