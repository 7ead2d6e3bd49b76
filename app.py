"""The entry point: `streamlit run app.py`."""

import streamlit as st

from playground.ui import draft, server

PAGES = {
    "Train": "play_circle",
    "Inside": "layers",
    "Evaluate": "grid_on",
    "Draw": "draw",
    "Filters": "blur_on",
    "Data": "dataset",
    "Runs": "history",
}


def main() -> None:
    server.style_page()
    pages = [
        st.Page(f"pages/{title.lower()}.py", title=title, icon=f":material/{icon}:")
        for title, icon in PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    with st.container():  # always there, so that a message in it does not shift the page below
        draft.follow_address(page.title)
    page.run()


app = st.App(
    main,
    routes=server.ROUTES,
    middleware=server.MIDDLEWARE,
    lifespan=server.lifespan,
    on_script_error=server.show_error,
)
