import streamlit as st

from playground.ui import evaluation, layer_map, moments, shown
from playground.ui.form import switch

VIEWS = ["Confusion", "One class", "Mistakes", "Calibration", "Map"]

with shown.heading("Evaluate"):
    view = switch("View", "evaluate-view", VIEWS)
run = shown.run_with_weights()

main, slider = st.columns([2, 1], gap="medium", vertical_alignment="center")
with slider:
    step = moments.time_slider(run)
row = main.container(horizontal=True, vertical_alignment="center")
if view == "Map":
    layer_map.page(run, step, row)
else:
    evaluation.page(run, step, view, row)
