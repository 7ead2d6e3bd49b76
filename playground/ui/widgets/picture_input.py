"""Where a picture comes from: the drawing pad, a file or the camera."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from playground.data.dataset import DataSet
from playground.data.preprocessing.images import PICTURE_TYPES
from playground.limits import limits
from playground.locale import _
from playground.ui.state.options import PictureSource
from playground.ui.state.picture import PAD_SIDE, Picture, sources_for
from playground.ui.state.user_state import UserState
from playground.ui.widgets.binding import bind, option
from playground.ui.widgets.camera import camera, is_allowed
from playground.ui.widgets.components import plain
from playground.ui.widgets.controls import button, control, switch, uploader


def picture_input(state: UserState, source: DataSet) -> None:
    choices = {each: each.label for each in sources_for(source)}
    if not is_allowed():
        del choices[PictureSource.CAMERA]
    chosen = switch(_("Picture from"), option(state.options.draw, "source"), choices)
    if chosen is PictureSource.PAD:
        pad(state)
    elif chosen is PictureSource.CAMERA and source.kind == "photo":
        camera(sends_frames=True)
    else:
        photo_input(state.photo, partial(use_photo, state), chosen is PictureSource.CAMERA)


def use_photo(state: UserState, photo: Picture | None) -> None:
    state.photo = photo
    if photo and state.options.draw.source is PictureSource.PAD:
        state.options.draw.source = PictureSource.UPLOAD


def photo_input(
    photo: Picture | None, use: Callable[[Picture | None], Any], is_camera: bool = False
) -> None:
    def take(file: Any) -> None:
        use(Picture.opened(file))

    def remove_photo() -> None:
        use(None)

    if is_camera:
        uploader(st.camera_input, _("Hold it up to the camera"), "camera", take)
    else:
        most = min(50, limits().upload_megabytes)
        look = {"type": PICTURE_TYPES, "max_upload_size": most}
        uploader(st.file_uploader, _("A photo or scan"), "photo", take, **look)
    if photo:
        button(_("Remove {file}", file=plain(photo.file_name or _("the picture"))), remove_photo)


def pad(state: UserState) -> None:
    from streamlit_drawable_canvas import st_canvas  # it can be imported only in a running app

    options = state.options.draw
    widget, on_change = bind(option(state, "strokes"), lambda raw: raw["drawing"]["raw"]["objects"])
    with st.container(key="pad"):
        st_canvas(
            stroke_width=options.pen_width,
            background_color="white",
            width=PAD_SIDE,
            height=PAD_SIDE,
            initial_drawing={"objects": widget.first_value},  # if this changed, it would restart
            key=widget.key,
            on_change=on_change,
        )
    with st.container(horizontal=True, vertical_alignment="center", width=PAD_SIDE):
        is_blank = not state.strokes
        button(_("Undo"), keep_strokes, state, -1, repeatable=True, disabled=is_blank)
        button(_("Clear"), keep_strokes, state, 0, disabled=is_blank)
        control(st.slider, _("Pen width"), option(options, "pen_width"), min_value=4, max_value=40)


def keep_strokes(state: UserState, count: int) -> None:
    state.strokes = state.strokes[:count]
