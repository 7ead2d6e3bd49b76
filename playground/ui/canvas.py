"""The drawing pad. What is on it is kept in the workspace, and so follows the user around."""

import io

import streamlit as st
from PIL import Image

from playground.ui.workspace import workspace

SIDE = 330  # fits a phone that is 390 px wide


def canvas(pen_width: int = 20) -> None:
    from streamlit_drawable_canvas import st_canvas  # it can be imported only in a running app

    space, state = workspace(), st.session_state
    key = f"canvas-{state.get('canvas-edition', 0)}"
    if key not in state:
        # A new pad starts from the kept strokes. They must then stay put, or it would start again.
        state["canvas-start"] = space.strokes
    result = st_canvas(
        stroke_width=pen_width,
        stroke_color="black",
        background_color="white",
        width=SIDE,
        height=SIDE,
        initial_drawing={"objects": state["canvas-start"]},
        return_image_data=True,
        key=key,
        on_change=lambda: state.update({"canvas-changed": True}),
    )
    if state.pop("canvas-changed", False) and result.image_bytes:
        space.strokes = result.json_data["objects"]
        space.drawing = result.image_bytes if space.strokes else None
    st.button("Clear", icon=":material/delete:", on_click=_clear)


def drawing() -> Image.Image | None:
    content = workspace().drawing
    return Image.open(io.BytesIO(content)) if content else None


def _clear() -> None:
    workspace().strokes, workspace().drawing = [], None
    st.session_state["canvas-edition"] = st.session_state.get("canvas-edition", 0) + 1
