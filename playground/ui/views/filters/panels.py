"""The Filters page: one convolution and one pooling, on a photo, with no training."""

from functools import cache

import numpy as np
import streamlit as st
from PIL import Image

from playground.data import photo_filters
from playground.data.photo_filters import Filters
from playground.data.preprocessing.images import fitted
from playground.experiment import Architecture
from playground.experiment.layers import Conv, Layer, Pool
from playground.figures import pictures
from playground.figures.diagram import shape_text
from playground.figures.overview import response_maps
from playground.figures.sums import sums
from playground.model.model import Weights
from playground.ui.state.user_state import lab, workspace
from playground.ui.widgets import picture_input as canvas
from playground.ui.widgets.components import show
from playground.ui.widgets.controls import choice, setting, switch
from playground.workers import rpc

HEIGHT, WIDTH = 130, 120
LEARNED = "Learned by this run"
SAMPLES = {"Pagoda": ("china.jpg", "danielbuechele"), "Flower": ("flower.jpg", "vultilion")}


def photo() -> np.ndarray | None:
    """Values from 0 to 1, (HEIGHT, WIDTH, 3)."""
    name = switch("Photo", "filters-photo", [*SAMPLES, "Your own"], label_visibility="visible")
    if name in SAMPLES:
        st.caption(f"Photo by {SAMPLES[name][1]}, CC BY 2.0.")
        return sample_photo(name)
    own = canvas.upload()
    return _fitted(own.image) if own else None


@cache
def sample_photo(name: str) -> np.ndarray:
    from sklearn.datasets import load_sample_image  # slow to import

    return _fitted(Image.fromarray(load_sample_image(SAMPLES[name][0])))


def _fitted(image: Image.Image) -> np.ndarray:
    return fitted(image, (HEIGHT, WIDTH, 3)).astype(np.float32) / 255


def filters() -> tuple[Filters, Conv, Pool]:
    choices, learned = workspace().choices, _learned()
    name = choice(
        st.selectbox,
        "Filter",
        "filter",
        "Random",
        options=[*photo_filters.FILTERS, *[LEARNED] * (learned is not None), "Type your own"],
    )
    if name == "Random":
        seed = choice(
            st.number_input,
            "Seed",
            "filter-seed",
            0,
            min_value=0,
            max_value=10**6,
            help="Another seed draws other filters.",
        )
        kernel, bias = photo_filters.random_filters(seed)
    elif name == LEARNED and learned:
        kernel, bias = learned
    elif name in photo_filters.FILTERS:
        kernel, bias = photo_filters.FILTERS[name]()
    else:
        text = choice(
            st.text_area,
            "A row on each line",
            "typed-filter",
            "-1 -1 -1\n-1 8 -1\n-1 -1 -1",
            max_chars=3000,
        )
        kernel, bias = photo_filters.typed(text)

    key = f"conv for {name}"
    conv = choices.get(key, Conv(activation="sigmoid" if name == "Random" else "none"))
    pool = choices.get("filter-pool", Pool())
    left, right = st.columns(2)
    for column, field in ((left, "stride"), (right, "padding"), (st.container(), "activation")):
        with column:
            setting(
                conv, field, "filters", lambda **new: choices.update({key: conv.changed(**new)})
            )
    st.markdown("**Pooling**")
    for column, field in zip(st.columns(2), ("mode", "size"), strict=True):
        with column:
            setting(
                pool,
                field,
                "filters",
                lambda **new: choices.update({"filter-pool": pool.changed(**new)}),
            )
    return (kernel, bias), conv.changed(size=len(kernel), filters=len(bias)), pool


def _learned() -> Filters | None:
    """The current run's first four filters, if it begins with a convolution."""
    model = (workspace().run or lab().reader).model
    if model is None or not isinstance(model.architecture.stages[0].layer, Conv):
        return None
    kernel = model.weights["layer1/kernel"][..., :4]
    if kernel.shape[2] != 3:
        return photo_filters.on_brightness(*kernel.sum(axis=2).transpose(2, 0, 1))
    return kernel, np.zeros(kernel.shape[-1])


def apply(
    image: np.ndarray, layers: tuple[Layer, ...], weights: Weights
) -> tuple[Architecture, Weights, Weights]:
    """The network, its weights and its outputs. The same engine as in training does the sums."""
    architecture = Architecture(layers, image.shape, class_count=1)
    unused = {
        f"output/{name}": np.zeros(shape)
        for name, shape in architecture.stages[-1].weight_shapes.items()
    }
    weights = {"input/scale": np.ones(1), "input/offset": np.zeros(1), **unused, **weights}
    weights = {path: array.astype(np.float32) for path, array in weights.items()}
    outputs = lab().call(rpc.apply, architecture, weights, image[None].astype(np.float32))
    return architecture, weights, {name: values[0] for name, values in outputs.items()}


def stages(image: np.ndarray, chosen: Filters, conv: Conv, pool: Pool) -> None:
    own = {"layer1/kernel": chosen[0], "layer1/bias": chosen[1]}
    architecture, weights, outputs = apply(image, (conv, pool), own)
    left, right = st.columns([1.15, 1], gap="medium")
    with left:
        show(_pictures(image, chosen[0], outputs), "stages")
    with right:
        with st.container(horizontal=True):
            view = switch(
                "Sums of", "filter-sums", ["Convolution", "Pooling", "Pooling 5×5 numbers"]
            )
            unit = 0
            if conv.filters > 1 and view != "Pooling 5×5 numbers":
                maps = [f"Map {n + 1}" for n in range(conv.filters)]
                unit = maps.index(switch("Map", "filter-map", maps))
        if view == "Pooling 5×5 numbers":
            _pooled_numbers(pool)
            return
        stage = architecture.stages[view == "Pooling"]
        given = outputs["layer1"] if view == "Pooling" else image
        show(sums(stage, weights, given, outputs[stage.name], unit) or "", "sums")


def example_numbers() -> np.ndarray:
    return np.random.RandomState(1).rand(3, 2, 5, 5)[0, 0, ..., None]


def _pooled_numbers(pool: Pool) -> None:
    given, pool = example_numbers(), pool.changed(size=min(pool.size, 5))
    result = apply(given, (pool,), {})[2]["layer1"]
    html = ""
    for title, values in (("Before", given), (f"After: {pool.summary().lower()}", result)):
        cells = [[f"{value:.4f}" for value in row] for row in values[..., 0]]
        html += pictures.heading(title) + pictures.table([], cells)
    show(html, "pooled-numbers")
    if 5 % pool.size:
        st.caption("Rows and columns that do not fill a square are left out.")


def _pictures(image: np.ndarray, kernel: np.ndarray, outputs: Weights) -> str:
    planes = [image, *(image * colour for colour in np.eye(3))]
    html = pictures.heading(f"Photo → {shape_text(image.shape)}")
    html += pictures.gallery(
        (pictures.raw(each, 1) for each in planes), ["", "Red", "Green", "Blue"], HEIGHT
    )
    side, _, _, count = kernel.shape
    html += pictures.heading(
        f"{count} × 3 × {side} × {side} weights: for each filter, one square for each colour"
    )
    html += pictures.tiles(kernel.transpose(3, 2, 0, 1).reshape(-1, side, side), 36, "Filters")
    for name, title in (("layer1", "Convolution"), ("layer2", "Pooling")):
        values = outputs[name]
        maps = pictures.tiles(response_maps(values), 117, title)
        if count == 3:
            photo = pictures.picture(pictures.raw(values, 1), 117, "As a photo")
            maps = f'<div class="np-side"><div>{maps}</div><div>{photo}</div></div>'
        html += pictures.heading(f"{title} → {shape_text(values.shape)}") + maps
    return html
