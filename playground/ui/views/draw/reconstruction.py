"""For a network that answers with a picture: what comes back, and a decoder to steer."""

from contextlib import suppress
from typing import Any

import numpy as np
from markupsafe import Markup

from playground.figures import pictures, predictions
from playground.formatting import significant
from playground.locale import _
from playground.model.model import Model
from playground.ui.state.picture import reading_if_any
from playground.ui.state.user_state import UserState
from playground.ui.widgets import code_plane
from playground.ui.widgets.components import html
from playground.ui.widgets.live import Panels
from playground.workers import rpc


def has_plane(model: Model) -> bool:
    return bool(model.architecture.code) and model.data_set.is_here


def panels(state: UserState, model: Model) -> Panels:
    workers = state.account.workers
    plane, dots = code_plane.plane_and_dots(workers, model)
    if reading := reading_if_any(state, model):
        (own,) = workers.call(rpc.encode, model, reading.detections[reading.focus].pixels[None])
        dots += plane.marker(own, np.zeros(1))
    note = _(
        "Each dot is a validation sample, and a cross is your picture. Move the pointer over it."
    )
    figure = plane.figure(dots, reporting="data-place data-live data-point")
    return {"view": figure + html.note(note), "decoded": _decoded(state, model)}


def point(state: UserState, model: Model, fields: dict[str, Any]) -> Panels:
    with suppress(KeyError, TypeError, ValueError):
        state.options.draw.code_place = fields.get("point") or fields["place"]
    return {"decoded": _decoded(state, model)}


def _decoded(state: UserState, model: Model) -> Markup:
    workers = state.account.workers
    code = code_plane.plane_and_dots(workers, model)[0].sample_at(*state.options.draw.code_place)
    (drawn,) = workers.call(rpc.decode, model, code[None].astype(np.float32))
    title = _(
        "From {first}, {second} the decoder draws",
        first=significant(code[0]),
        second=significant(code[1]),
    )
    return pictures.heading(title) + predictions.details(drawn, model.task)
