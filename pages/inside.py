from functools import partial

import streamlit as st

from playground.ui import inside, moments, shown, subjects
from playground.ui.live import Live

run = shown.run_for_page("Inside the network")
model = run.latest()

left, right = st.columns([1.15, 1], gap="medium")
with left, st.container(horizontal=True, vertical_alignment="center"):
    subject = inside.choose(model)
with right:
    step = moments.time_slider(run)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        stage, unit, off = inside.choose_unit(run, model)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        view, channel, label = inside.view_options(model, stage)

focus = inside.Focus(subject, step, stage, unit, off, view, channel, label)
live = Live(lambda: inside.panels(run, focus), seconds=2)
with left:
    live.place("subject")
    with st.container(key="scrolling"):
        live.place("overview", on_pick=inside.pick_unit)
with right:
    live.place("sums")
    live.place("detail", on_pick=partial(subjects.inspect, run.experiment))
    live.place("histogram")
live.place("units")
