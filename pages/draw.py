import streamlit as st

from playground.ui import canvas, reading, shown, subjects, teaching
from playground.ui.form import switch
from playground.ui.live import Live

run = shown.run_for_page("Draw for the network")
source = run.latest().data_set
if not source.is_image:
    shown.offer_reader(f"This network reads rows of numbers ({source.title}), not pictures.")

pad, answer, probing = st.columns([1, 1, 1.1], gap="medium")
with pad:
    picture = canvas.picture_input(can_draw=source.kind == "ink")
with probing:
    views = ["Steps", "Layers", "Disturb", "Teach"]
    view = switch("View", "view", views if source.kind == "ink" else views[1:])
    view_place = st.container()
    probe = reading.Probe()
    if view == "Steps":
        probe = reading.Probe(steps=reading.step_switches())
    elif view == "Disturb":
        probe = reading.Probe(disturbance=reading.disturbance_sliders(source.shape[0]))
    elif view == "Teach":
        teaching.teach(run, picture)
with answer:
    answer_place = st.container()
    others = reading.other_runs(run)

live = Live(lambda: reading.panels(run, picture, probe, others, view))
with answer_place:
    live.place("answer", on_pick=picture.look_at if picture else None)
with answer:
    live.place("others")
with view_place:
    live.place("view", on_pick=subjects.inspect_picture)
