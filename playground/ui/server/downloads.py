"""Downloads. Streamlit's own would go to anyone who has their address; these go to their owner."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from urllib.parse import quote
from weakref import WeakValueDictionary

import streamlit as st
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from playground.ui.state.user_state import COOKIE, Workspace, workspace, workspace_for
from playground.ui.widgets.components import show


@dataclass
class Offer:
    owner: Workspace
    name: str
    make: Callable[[], bytes]


_offers: WeakValueDictionary[str, Offer] = WeakValueDictionary()


def offer(label: str, name: str, make: Callable[[], bytes]) -> None:
    """A link. The file is made when it is clicked, and is on offer for as long as the tab lives."""
    state = st.session_state
    token = state.setdefault(f"token of {name}", secrets.token_urlsafe())
    _offers[token] = state[f"offer of {name}"] = Offer(workspace(), name, make)
    link = f'<a class="np-button" href="download/{token}" download>{escape(label)}</a>'
    show(link, f"download-{name}")


def serve_file(request: Request) -> Response:
    found = _offers.get(request.path_params["token"])
    if found is None or found.owner is not workspace_for(request.cookies.get(COOKIE, "")):
        return PlainTextResponse("This download is no longer on offer. Reload the page.", 404)
    disposition = f"attachment; filename={quote(found.name)}"
    headers = {"Content-Disposition": disposition, "Cache-Control": "no-store"}
    return Response(found.make(), headers=headers, media_type="application/octet-stream")
