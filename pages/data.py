import streamlit as st

from playground.ui import adding, making, samples
from playground.ui.form import switch

VIEWS = {
    "Look": samples.look,
    "Add from files": adding.from_files,
    "Draw your own": making.draw_samples,
    "Click points": making.click_points,
}

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("Data", anchor=False, width="content")
    view = switch("View", "data-view", list(VIEWS))
VIEWS[view]()
