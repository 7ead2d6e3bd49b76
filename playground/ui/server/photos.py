"""The routes by which collected photos come in, and by which their owner sees them."""

import io
import re

from anyio import CapacityLimiter, to_thread
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response

from playground.errors import PlaygroundError
from playground.limits import limits
from playground.locale import _
from playground.ui.server import resources
from playground.ui.state import storage
from playground.ui.state.user_state import UserState

ID = re.compile("[0-9a-z]{1,32}")
_decoders = CapacityLimiter(2)  # a whole class may send at once


async def receive_photo(request: Request) -> Response:
    state, query, content = _asker(request), request.query_params, io.BytesIO()
    most = min(50, limits().upload_megabytes)
    async for chunk in request.stream():
        if content.write(chunk) and content.tell() > most * 1e6:
            return PlainTextResponse(_("It is over {most:.0f} MB.", most=most), 413)
    if not ID.fullmatch(batch := query.get("batch", "")):
        return Response(status_code=400)

    def add() -> None:
        from playground.ui.state.collecting import add_photo  # pandas and SciPy are slow to import

        add_photo(state, content, query.get("card", ""), batch, "burst" in query)

    try:
        await to_thread.run_sync(add, limiter=_decoders)
    except PlaygroundError as error:
        return PlainTextResponse(str(error), 422)
    storage.save_soon(state)
    return Response(status_code=204)


def serve_photo(request: Request) -> Response:
    id = request.path_params["id"]
    if not ID.fullmatch(id) or not (file := _asker(request).photo_folder.file(id)).exists():
        return Response(status_code=404)
    return FileResponse(file, headers={"Cache-Control": "private, max-age=3600"})


def _asker(request: Request) -> UserState:
    return resources.state_for(request.cookies.get(resources.COOKIE, ""))
