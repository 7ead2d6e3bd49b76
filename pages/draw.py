import streamlit as st

from playground.ui import canvas, reading, shown
from playground.ui.live import Live

run = shown.header("Draw a digit")
if shown.model_of(run).data_set.kind != "ink":
    st.info("This network did not learn from handwriting. Train one on digits to draw for it.")
    st.stop()

pad, answer, seen = st.columns([1.1, 1.2, 1])
with pad:
    canvas.canvas()
drawing = canvas.drawing()
live = Live(lambda: reading.answer(shown.model_of(run), drawing))
with answer:
    live.place("answer")
with seen:
    live.place("seen")
