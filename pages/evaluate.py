from functools import partial

import streamlit as st

from playground.ui import evaluation, layer_map, moments, shown, subjects
from playground.ui.form import choice, listed, switch
from playground.ui.live import Live, Panels
from playground.ui.workspace import workspace

run = shown.run_for_page("Evaluate")
experiment, model, choices = run.experiment, run.latest(), workspace().choices

options, slider = st.columns([2, 1], gap="medium", vertical_alignment="bottom")
with slider:
    step = moments.time_slider(run)
with options, st.container(horizontal=True, vertical_alignment="center"):
    view = switch(
        "View", "evaluate-view", ["Confusion", "One class", "Mistakes", "Calibration", "Map"]
    )
    draw = partial(evaluation.mistakes if view == "Mistakes" else evaluation.calibration)
    if view == "Confusion":
        as_shares = switch("Cells", "cells", ["Counts", "Shares"]) == "Shares"
        draw = partial(evaluation.confusion, as_shares=as_shares, cell=choices.get("cell"))
    elif view == "One class":
        names = listed(dict(enumerate(model.data_set.classes)))
        label = choice(
            st.selectbox, "Class", "class", 0, width=150, label_visibility="collapsed", **names
        )
        draw = partial(evaluation.one_class, label=label)
    elif view == "Map":
        stage = layer_map.choose_layer(model)
        method = switch("Method", "method", ["PCA", "t-SNE"])

if view == "Map":
    st.caption(
        "Each dot is a validation sample, near those that this layer treats alike. "
        "Point at one to see it."
    )
    if method == "t-SNE":
        layer_map.show_tsne(run.model_at(step), stage)
    else:
        live = Live(lambda: {"map": layer_map.pca(run.model_at(step), stage)}, seconds=3)
        live.place("map", on_pick=partial(layer_map.inspect, model))
    st.stop()


def panels() -> Panels:
    answers = evaluation.answers_of(run, step)
    return {"summary": evaluation.summary(answers), **draw(experiment, answers)}


live = Live(panels, seconds=2)
live.place("summary")
left, right = st.columns(2, gap="medium")
with left:
    pick_cell = (lambda cell: choices.update(cell=tuple(cell))) if view == "Confusion" else None
    live.place("left-chart", on_pick=pick_cell)
    live.place("left", on_pick=partial(subjects.inspect, experiment))
with right:
    live.place("right", on_pick=partial(subjects.inspect, experiment))
