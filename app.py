"""The entry point: `streamlit run app.py`."""

import streamlit as st

from playground.ui.server.app import MIDDLEWARE, ROUTES, lifespan
from playground.ui.views.frame import main, show_error

app = st.App(
    main, routes=ROUTES, middleware=MIDDLEWARE, lifespan=lifespan, on_script_error=show_error
)
