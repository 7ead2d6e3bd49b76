"""The Filters page's pictures. The same engine as in training does the sums."""

import numpy as np
import streamlit as st
from markupsafe import Markup

from playground.data.photo_filters import Filters
from playground.experiment import Architecture
from playground.experiment.layers import Conv, Layer, Pool
from playground.experiment.task import Classification
from playground.figures import pictures
from playground.figures.diagram import shape_text
from playground.figures.overview import response_maps
from playground.figures.sums import sums
from playground.locale import _
from playground.model.model import Weights
from playground.runs.worker_pool import WorkerPool
from playground.ui.state.options import FilterView
from playground.ui.state.user_state import UserState
from playground.ui.widgets import components
from playground.ui.widgets.binding import option
from playground.ui.widgets.components import html
from playground.ui.widgets.controls import switch
from playground.workers import rpc


def show(state: UserState, image: np.ndarray, filters: Filters, conv: Conv, pool: Pool) -> None:
    workers, options = state.account.workers, state.options.filters
    own = {"layer1/kernel": filters[0], "layer1/bias": filters[1]}
    architecture, weights, outputs = apply(workers, image, (conv, pool), own)
    left, right = st.columns([1.15, 1], gap="medium")
    with left:
        components.show(_stages(image, filters[0], outputs), "stages")
    with right:
        with st.container(horizontal=True):
            view, unit = switch(_("Sums of"), option(options, "view"), FilterView.labels()), 0
            if conv.filters > 1 and view is not FilterView.NUMBERS:
                maps = {n: _("Map {number}", number=n + 1) for n in range(conv.filters)}
                unit = switch(_("Map"), option(options, "unit"), maps)
        if view is FilterView.NUMBERS:
            _pooled_numbers(workers, pool)
            return
        is_pooling = view is FilterView.POOLING
        stage, given = architecture.stages[is_pooling], outputs["layer1"] if is_pooling else image
        components.show(sums(stage, weights, given, outputs[stage.name], unit) or "", "sums")


def apply(
    workers: WorkerPool, image: np.ndarray, layers: tuple[Layer, ...], weights: Weights
) -> tuple[Architecture, Weights, Weights]:
    """The network, its weights and its outputs."""
    architecture = Architecture(layers, image.shape, Classification(("",)))
    shapes = architecture.stages[-1].weight_shapes
    unused = {f"output/{name}": np.zeros(shape) for name, shape in shapes.items()}
    weights = {"input/scale": np.ones(1), "input/offset": np.zeros(1), **unused, **weights}
    weights = {path: array.astype(np.float32) for path, array in weights.items()}
    outputs = workers.call(rpc.apply, architecture, weights, image[None].astype(np.float32))
    return architecture, weights, {name: values[0] for name, values in outputs.items()}


def example_numbers() -> np.ndarray:
    return np.random.RandomState(1).rand(3, 2, 5, 5)[0, 0, ..., None]


def _pooled_numbers(workers: WorkerPool, pool: Pool) -> None:
    given, pool = example_numbers(), pool.changed(size=min(pool.size, 5))
    result, content = apply(workers, given, (pool,), {})[2]["layer1"], Markup()
    for title, values in (_("Before"), given), (_("After: {layer}", layer=pool.summary()), result):
        cells = [[f"{value:.4f}" for value in row] for row in values[..., 0]]
        content += pictures.heading(title) + pictures.table([], cells)
    components.show(content, "pooled-numbers")
    if 5 % pool.size:
        st.caption(_("Rows and columns that do not fill a square are left out."))


def _stages(image: np.ndarray, kernel: np.ndarray, outputs: Weights) -> Markup:
    planes = (pictures.raw(each, 1) for each in (image, *(image * colour for colour in np.eye(3))))
    content = pictures.heading(f"{_('Photo')} → {shape_text(image.shape)}")
    content += pictures.gallery(planes, ["", _("Red"), _("Green"), _("Blue")], 125)

    side, count = len(kernel), kernel.shape[-1]
    title = _(
        "{count} × 3 × {side} × {side} weights: for each filter, one square for each colour",
        count=count,
        side=side,
    )
    squares = kernel.transpose(3, 2, 0, 1).reshape(-1, side, side)
    content += pictures.heading(title) + pictures.tiles(squares, 36, _("Filters"))
    for values, name in (outputs["layer1"], Conv.title), (outputs["layer2"], Pool.title):
        maps = pictures.tiles(response_maps(values), 117, name)
        if count == 3:
            photo = pictures.picture(pictures.raw(values, 1), 117, _("As a photo"))
            maps = html.side_by_side([maps, photo])
        content += pictures.heading(f"{name} → {shape_text(values.shape)}") + maps
    return content
