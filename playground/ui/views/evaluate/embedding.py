"""A flat map of how one layer arranges many samples."""

import math
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from playground.data.splits import splits_of
from playground.experiment import Stage
from playground.figures import pictures
from playground.figures.scatter import map_figure
from playground.locale import Message, _
from playground.model.model import Model
from playground.runs.run import Run
from playground.runs.worker_pool import WorkerPool
from playground.ui.state import picture
from playground.ui.state.session import Session
from playground.ui.widgets import components
from playground.ui.widgets.binding import option
from playground.ui.widgets.components import Content, chart
from playground.ui.widgets.controls import select, switch
from playground.ui.widgets.live import Live, Panels
from playground.ui.widgets.sample_gallery import open_sample
from playground.workers import rpc

METHODS = {"pca": Message("PCA"), "tsne": Message("t-SNE")}
TSNE_ROUNDS = 3


def show(session: Session, run: Run, step: int | None, top_row: DeltaGenerator) -> None:
    state, options = session.state, session.state.options.evaluate
    stages = {stage.name: stage for stage in run.latest().architecture.stages}
    layer = option(options, "layer")
    if layer.value not in stages:
        layer = replace(layer, value=list(stages)[-2:][0])  # the last hidden one
    with top_row:
        titles = {name: stage.title for name, stage in stages.items()}
        stage = stages[select(_("Layer"), layer, titles, width=200, label_visibility="collapsed")]
        method = switch(_("Method"), option(options, "method"), METHODS)
    st.caption(
        _(
            "Each dot is a validation sample, near those that this layer treats alike. "
            "Point at one to see it."
        )
    )
    workers = state.account.workers
    on_pick = partial(open_sample, state, run.experiment, "validation")

    def pca() -> Panels:
        model = run.model_at(step)
        reading = picture.reading_if_any(state, model)
        own = (
            b"".join(d.pixels.astype("f4").tobytes() for d in reading.detections)
            if reading
            else b""
        )
        places, count = _components(workers, model, stage, own)
        return {"map": _chart(model, stage, places[:count], places[count:], method)}

    if method == "pca":
        Live(pca, [run], seconds=3).place("map", on_pick)
    else:
        model = run.model_at(step)
        places = session.memo("tsne", (model, stage), lambda: _tsne(workers, model, stage))
        components.show(_chart(model, stage, places, np.zeros((0, 2)), method), "tsne-map", on_pick)


def _tsne(workers: WorkerPool, model: Model, stage: Stage) -> np.ndarray:
    """In rounds that each go on from the last, which is how it can report progress."""
    features, count = _components(workers, model, stage, b"")
    places = features[:, :2] / (features[:, 0].std() or 1) * 1e-4
    bar = st.progress(0.0, _("Running t-SNE"))
    for done in range(TSNE_ROUNDS if count > 3 and features.any() else 0):
        places = workers.call_bulk(rpc.tsne_round, features, places, done == 0)
        bar.progress((done + 1) / TSNE_ROUNDS, _("Running t-SNE"))
    bar.empty()
    return places


@lru_cache(maxsize=4)
def _components(
    workers: WorkerPool, model: Model, stage: Stage, own_pixels: bytes
) -> tuple[np.ndarray, int]:
    """For validation samples, then the user's own digits; and how many are samples."""
    most = min(4e6 / math.prod(stage.output_shape), 3e9 / model.architecture.multiply_adds)
    most = min(most, 1e7 / math.prod(model.data_set.shape))
    inputs = splits_of(model.experiment).validation.inputs[: int(np.clip(most, 300, 1000))]
    own = np.frombuffer(own_pixels, "f4").reshape(-1, *inputs.shape[1:])
    everything = np.concatenate([inputs, own], dtype=np.float32)
    places = workers.call_bulk(rpc.principal_components, model, stage.name, everything, len(own))
    return np.pad(places, [(0, 0), (0, max(0, 2 - places.shape[1]))]), len(inputs)


def _chart(model: Model, stage: Stage, places: np.ndarray, own: np.ndarray, method: str) -> Content:
    source, samples = model.data_set, splits_of(model.experiment).validation[: len(places)]
    figure = map_figure(places, samples.labels, source.task.labelling, own)
    alt = _("{method} map of {layer}", method=METHODS[method], layer=stage.title)
    content = chart(figure, alt, (method, stage.name))
    if not source.is_image:
        return content
    sheet = pictures.raw(samples.inputs.reshape(-1, *source.shape[1:]), source.brightest)
    if source.has_large_photos:  # a JPEG is at most 65,500 pixels high
        return content | {"sheet": pictures.data_url(sheet.resize((56, 56 * len(samples))), "JPEG")}
    return content | {"sheet": pictures.data_url(sheet)}
