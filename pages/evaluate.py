import streamlit as st

from playground.ui.views.evaluate import embedding, panels
from playground.ui.widgets import run_picker, snapshots
from playground.ui.widgets.controls import switch

VIEWS = ["Confusion", "One class", "Mistakes", "Calibration", "Map"]

with run_picker.heading("Evaluate"):
    view = switch("View", "evaluate-view", VIEWS)
run = run_picker.run_with_weights()

main, slider = st.columns([2, 1], gap="medium", vertical_alignment="center")
with slider:
    step = snapshots.time_slider(run)
row = main.container(horizontal=True, vertical_alignment="center")
if view == "Map":
    embedding.page(run, step, row)
else:
    panels.page(run, step, view, row)
