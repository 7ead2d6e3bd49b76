from functools import partial

import streamlit as st

from playground.ui.server.live_feed import Live
from playground.ui.views.inside import panels
from playground.ui.widgets import run_picker, sample_gallery, snapshots

run = run_picker.run_for_page("Inside the network")
model = run.latest()

left, right = st.columns([1.15, 1], gap="medium")
with left, st.container(horizontal=True, vertical_alignment="center"):
    subject = panels.choose(model)
with right:
    step = snapshots.time_slider(run)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        stage, unit, off = panels.choose_unit(run, model)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        view, channel, label = panels.view_options(model, stage)

focus = panels.Focus(subject, step, stage, unit, off, view, channel, label)
live = Live(lambda: panels.panels(run, focus), seconds=2)
with left:
    live.place("subject")
    with st.container(key="scrolling"):
        live.place("overview", on_pick=panels.pick_unit)
with right:
    live.place("sums")
    live.place("detail", on_pick=partial(sample_gallery.inspect, run.experiment))
    live.place("histogram")
live.place("units")
