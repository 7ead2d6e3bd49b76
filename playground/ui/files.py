"""Downloads. Streamlit's own would go to anyone who has their address; these go to their owner."""

import hashlib
from html import escape
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from playground.ui.components import show
from playground.ui.workspace import COOKIE, workspace, workspace_for

MOST_OFFERED = 6


def offer(label: str, name: str, content: bytes) -> None:
    space, token = workspace(), hashlib.sha256(name.encode() + content).hexdigest()[:16]
    others = [each for each in space.files.items() if each[0] != token]
    space.files = dict([*others[1 - MOST_OFFERED :], (token, (name, content))])
    link = f'<a class="np-button" href="download/{token}" download>{escape(label)}</a>'
    show(link, f"download-{name}")


def serve_file(request: Request) -> Response:
    files = workspace_for(request.cookies.get(COOKIE, "")).files
    if request.path_params["token"] not in files:
        return PlainTextResponse("This download is no longer on offer. Make the file again.", 404)
    name, content = files[request.path_params["token"]]
    headers = {"Content-Disposition": f"attachment; filename={quote(name)}"}
    return Response(content, headers=headers, media_type="application/octet-stream")
