"""The entry point: `streamlit run app.py`."""

import streamlit as st

from playground.limits import in_classroom
from playground.ui.server import app as server
from playground.ui.views import frame

PAGES = ["Train", "Inside", "Evaluate", "Draw", "Filters", "Data", "Runs", "Lessons"]


def main() -> None:
    # No icons: Streamlit would fetch the open page's from Google, for the browser's tab.
    titles = [*PAGES, "Class"] if in_classroom() else PAGES
    pages = [st.Page(f"pages/{title.lower()}.py", title=title) for title in titles]
    frame.show(st.navigation(pages, position="top"))


app = st.App(
    main,
    routes=server.ROUTES,
    middleware=server.MIDDLEWARE,
    lifespan=server.lifespan,
    on_script_error=frame.show_error,
)
