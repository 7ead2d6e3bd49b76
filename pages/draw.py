import streamlit as st

from playground.ui.server.live_feed import Live
from playground.ui.views.draw import fine_tuning, prediction
from playground.ui.widgets import picture_input, run_picker, sample_gallery
from playground.ui.widgets.controls import switch

run = run_picker.run_for_page("Draw for the network")
source = run.latest().data_set
if not source.is_image:
    run_picker.offer_reader(f"This network reads rows of numbers ({source.title}), not pictures.")

pad, answer, probing = st.columns([1, 1, 1.1], gap="medium")
with pad:
    picture = picture_input.picture_input(can_draw=source.kind == "ink")
with probing:
    views = ["Steps", "Layers", "Disturb", "Teach"]
    view = switch("View", "view", views if source.kind == "ink" else views[1:])
    view_place = st.container()
    probe = prediction.Probe()
    if view == "Steps":
        probe = prediction.Probe(steps=prediction.step_switches())
    elif view == "Disturb":
        probe = prediction.Probe(disturbance=prediction.disturbance_sliders(source.shape[0]))
    elif view == "Teach":
        fine_tuning.teach(run, picture)
with answer:
    answer_place = st.container()
    others = prediction.other_runs(run)

live = Live(lambda: prediction.panels(run, picture, probe, others, view))
with answer_place:
    live.place("answer", on_pick=picture.look_at if picture else None)
with answer:
    live.place("others")
with view_place:
    live.place("view", on_pick=sample_gallery.inspect_picture)
