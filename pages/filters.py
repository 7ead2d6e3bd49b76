import streamlit as st

from playground.ui import filtering, shown

with shown.heading("What a convolution does to a photo"):
    pass
with st.sidebar:
    photo = filtering.photo()
    filters, conv, pool = filtering.filters()
if photo is None:
    st.info("Choose a photo in the sidebar.")
else:
    with st.spinner("Waiting for Keras to start"):
        filtering.stages(photo, filters, conv, pool)
