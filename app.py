"""The entry point: `streamlit run app.py`."""

import streamlit as st

from playground.limits import in_classroom
from playground.ui import frame, server

PAGES = {
    "Train": "play_circle",
    "Inside": "layers",
    "Evaluate": "grid_on",
    "Draw": "draw",
    "Filters": "blur_on",
    "Data": "dataset",
    "Runs": "history",
    "Lessons": "school",
    "Class": "groups",
}


def main() -> None:
    pages = [
        st.Page(f"pages/{title.lower()}.py", title=title, icon=f":material/{icon}:")
        for title, icon in PAGES.items()
        if title != "Class" or in_classroom()
    ]
    frame.show(st.navigation(pages, position="top"))


app = st.App(
    main,
    routes=server.ROUTES,
    middleware=server.MIDDLEWARE,
    lifespan=server.lifespan,
    on_script_error=frame.show_error,
)
