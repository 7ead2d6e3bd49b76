import streamlit as st

from playground.ui.views.filters import panels
from playground.ui.widgets import run_picker

with run_picker.heading("What a convolution does to a photo"):
    pass
with st.sidebar:
    photo = panels.photo()
    filters, conv, pool = panels.filters()
if photo is None:
    st.info("Choose a photo in the sidebar.")
else:
    with st.spinner("Waiting for Keras to start"):
        panels.stages(photo, filters, conv, pool)
