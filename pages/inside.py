import streamlit as st

from playground.data.pictures import to_input
from playground.data.splits import splits_of
from playground.ui import canvas, inside, plane, shown
from playground.ui.form import choice, switch
from playground.ui.live import Live

run = shown.header("Inside the network")
source, test = shown.model_of(run).data_set, splits_of(run.experiment).test
if source.kind == "points":
    Live(lambda: {"inside": plane.boundary_and_units(run.experiment, run.model)[1]}).place("inside")
    st.stop()

drawing = canvas.drawing()
pixels = to_input(drawing, source) if drawing else None
if pixels is None or switch("Input", "input", ["A test image", "My drawing"]) != "My drawing":
    row = choice(
        st.number_input,
        "Test image",
        "test-image",
        0,
        min_value=0,
        max_value=len(test) - 1,
        width=160,
    )
    pixels = test.inputs[row]
Live(lambda: {"inside": inside.overview(shown.model_of(run), pixels)}).place("inside")
