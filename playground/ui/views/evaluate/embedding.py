"""A flat map of how one layer arranges many samples."""

import math
from functools import lru_cache, partial

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from playground.data.splits import splits_of
from playground.experiment import Stage
from playground.figures import pictures
from playground.figures.scatter import map_figure
from playground.model.model import Model
from playground.runs.run import Run
from playground.ui.server.live_feed import Live
from playground.ui.state.picture import Picture
from playground.ui.state.user_state import lab, workspace
from playground.ui.widgets import sample_gallery as subjects
from playground.ui.widgets.components import Content, chart, show
from playground.ui.widgets.controls import choice, listed, switch
from playground.workers import rpc

TSNE_ROUNDS = 3


def page(run: Run, step: int, top_row: DeltaGenerator) -> None:
    with top_row:
        stage = choose_layer(run.latest())
        method = switch("Method", "method", ["PCA", "t-SNE"])
    st.caption(
        "Each dot is a validation sample, near those that this layer treats alike. "
        "Point at one to see it."
    )
    if method == "t-SNE":
        show_tsne(run.model_at(step), stage)
    else:
        live = Live(lambda: {"map": pca(run.model_at(step), stage)}, seconds=3)
        live.place("map", on_pick=partial(inspect, run.latest()))


def choose_layer(model: Model) -> Stage:
    stages = {stage.name: stage for stage in model.architecture.stages}
    titles = {name: stage.title for name, stage in stages.items()}
    default = list(stages)[-2:][0]
    return stages[
        choice(
            st.selectbox,
            "Layer",
            "map-layer",
            default,
            width=200,
            label_visibility="collapsed",
            **listed(titles),
        )
    ]


def pca(model: Model, stage: Stage) -> Content:
    places, count = _components(model, stage, workspace().picture)
    return _chart(model, stage, places[:count], places[count:], "PCA")


def show_tsne(model: Model, stage: Stage) -> None:
    """In rounds that each go on from the last, which is how it can report progress."""
    if st.session_state.get("tsne", (None,))[0] != (model, stage):
        features, count = _components(model, stage, workspace().picture)
        features = features[:count]
        places = features[:, :2] / (features[:, 0].std() or 1) * 1e-4
        bar = st.progress(0.0, "Running t-SNE")
        for done in range(TSNE_ROUNDS if count > 3 and features.any() else 0):
            places = lab().call_bulk(rpc.tsne_round, features, places, done == 0)
            bar.progress((done + 1) / TSNE_ROUNDS, "Running t-SNE")
        bar.empty()
        st.session_state.tsne = (model, stage), places
    content = _chart(model, stage, st.session_state.tsne[1], np.zeros((0, 2)), "t-SNE")
    show(content, "tsne-map", on_pick=lambda row: inspect(model, row))


def inspect(model: Model, row: int) -> None:
    subjects.inspect(model.experiment, f"validation:{row}")


@lru_cache(maxsize=4)
def _components(model: Model, stage: Stage, _picture: Picture | None) -> tuple[np.ndarray, int]:
    """For validation samples, then the user's own digits; and how many are samples."""
    most = min(4e6 / math.prod(stage.output_shape), 3e9 / model.architecture.multiply_adds)
    inputs = splits_of(model.experiment).validation.inputs[: int(np.clip(most, 300, 1000))]
    own = np.array(subjects.own_inputs(model)).reshape(-1, *inputs.shape[1:])
    everything = np.concatenate([inputs, own], dtype=np.float32)
    places = lab().call_bulk(rpc.principal_components, model, stage.name, everything, len(own))
    return np.pad(places, [(0, 0), (0, max(0, 2 - places.shape[1]))]), len(inputs)


def _chart(model: Model, stage: Stage, places: np.ndarray, own: np.ndarray, method: str) -> Content:
    source, samples = model.data_set, splits_of(model.experiment).validation[: len(places)]
    figure = map_figure(places, samples.labels, source.classes, own)
    content = chart(figure, f"{method} map of {stage.title}", (method, stage.name))
    if not source.is_image:
        return content
    sheet = pictures.raw(samples.inputs.reshape(-1, *source.shape[1:]), source.brightest)
    return content | {"sheet": pictures.data_url(sheet)}
