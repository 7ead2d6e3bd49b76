"""Where a picture comes from: the drawing pad, a file or the camera."""

import streamlit as st

from playground.data.preprocessing.images import PICTURE_TYPES, open_picture
from playground.errors import PlaygroundError
from playground.limits import limits
from playground.ui.state.picture import SIDE, Picture
from playground.ui.state.user_state import workspace
from playground.ui.widgets.components import plain
from playground.ui.widgets.controls import choice, switch

PEN = 18


def picture_input(can_draw: bool) -> Picture | None:
    """The user's picture. It is kept in the workspace, and so follows them from page to page."""
    space = workspace()
    sources = ["Draw", "Upload", "Camera"] if can_draw else ["Upload", "Camera"]
    source = switch("Picture from", "picture-source", sources)
    if source == "Draw":
        pad()
        return space.drawing
    return upload(camera=source == "Camera")


def upload(camera: bool = False) -> Picture | None:
    if camera:
        st.camera_input("Hold it up to the camera", key="Camera", on_change=_open, args=("Camera",))
    else:
        st.file_uploader(
            "A photo or scan",
            PICTURE_TYPES,
            key="Upload",
            on_change=_open,
            args=("Upload",),
            max_upload_size=min(50, limits().upload_megabytes),
        )
    if problem := st.session_state.pop("picture-problem", None):
        st.error(plain(problem))
    return workspace().photo


def keep_strokes(count: int) -> None:
    """Start a new pad with only the first so many strokes."""
    kept = workspace().kept
    kept.strokes = kept.strokes[:count]
    _replace_pad()


def _replace_pad() -> None:
    st.session_state["canvas-edition"] = st.session_state.get("canvas-edition", 0) + 1


def _pad_key() -> str:
    return f"canvas-{st.session_state.get('canvas-edition', 0)}"


def _open(key: str) -> None:
    file, workspace().photo = st.session_state[key], None
    workspace().choices["picture-source"] = key
    try:
        workspace().photo = Picture(open_picture(file), is_photo=True) if file else None
    except PlaygroundError as error:
        st.session_state["picture-problem"] = f"{file.name}: {error}"


def pad() -> None:
    from streamlit_drawable_canvas import st_canvas  # it can be imported only in a running app

    space, state = workspace(), st.session_state
    if state.get("on-the-pad", space.kept.strokes) != space.kept.strokes:  # drawn in another tab
        _replace_pad()
    key, state["on-the-pad"] = _pad_key(), space.kept.strokes

    def changed() -> None:
        if key == _pad_key():  # and not a late word from a pad that has been cleared
            space.kept.strokes = state["on-the-pad"] = state[key]["drawing"]["raw"]["objects"]

    if key not in state:
        # A new pad starts from the kept strokes. They must then stay put, or it would start again.
        state["canvas-start"] = space.kept.strokes
    with st.container(key="pad"):
        st_canvas(
            stroke_width=space.choices.get("pen", PEN),
            background_color="white",
            width=SIDE,
            height=SIDE,
            initial_drawing={"objects": state["canvas-start"]},
            key=key,
            on_change=changed,
        )
    with st.container(horizontal=True, vertical_alignment="center", width=SIDE):
        st.button("Undo", on_click=keep_strokes, args=(-1,), disabled=not space.kept.strokes)
        st.button("Clear", on_click=keep_strokes, args=(0,), disabled=not space.kept.strokes)
        choice(st.slider, "Pen width", "pen", PEN, min_value=4, max_value=40)
