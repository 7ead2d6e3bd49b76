"""One convolution and one pooling, on a photo, with no training."""

from functools import cache, partial

import numpy as np
import streamlit as st
from PIL import Image

from playground.data import photo_filters
from playground.data.photo_filters import Filters
from playground.data.preprocessing.images import fitted
from playground.experiment.layers import Conv, Pool
from playground.locale import Message, Text, _
from playground.ui.state.session import Session
from playground.ui.state.user_state import UserState
from playground.ui.views.filters import panels
from playground.ui.widgets.binding import option
from playground.ui.widgets.controls import button, control, select, switch
from playground.ui.widgets.picture_input import photo_input
from playground.ui.widgets.run_picker import heading
from playground.ui.widgets.settings import setting

SHAPE = 130, 120, 3
PHOTOS = {"china.jpg": Message("Pagoda"), "flower.jpg": Message("Flower")}
PHOTOGRAPHERS = {"china.jpg": "danielbuechele", "flower.jpg": "vultilion"}


def show(session: Session) -> None:
    state = session.state
    with heading(state, _("What a convolution does to a photo"), state.run_or_reader):
        pass
    with st.sidebar:
        photo = _photo(state)
        options = state.options.filters
        if control(st.toggle, _("Close-up, where it has edges"), option(options, "is_close_up")):
            photo = None if photo is None else photo_filters.close_up(photo)
        button(
            _("The 9×9 example"),
            _show_example,
            state,
            help=_("Two random filters, on the whole photo."),
        )
        name, learned = _choose_filter(state)
        conv, pool = _layers(state, name)
    kernel, bias = learned or _filters(state, name)
    if photo is None:
        st.info(_("Choose a photo in the sidebar."))
        return
    with st.spinner(_("Waiting for Keras to start")):
        conv = conv.changed(size=len(kernel), filters=len(bias))
        panels.show(state, photo, (kernel, bias), conv, pool)


@cache
def sample_photo(name: str) -> np.ndarray:
    from sklearn.datasets import load_sample_image  # slow to import

    return _fitted(Image.fromarray(load_sample_image(name)))


def _photo(state: UserState) -> np.ndarray | None:
    """Values from 0 to 1."""
    choices = PHOTOS | {"own": Message("Your own")}
    binding = option(state.options.filters, "photo")
    name = switch(_("Photo"), binding, choices, label_visibility="visible")
    if name in PHOTOS:
        st.caption(_("Photo by {name}, CC BY 2.0.", name=PHOTOGRAPHERS[name]))
        return sample_photo(name)
    photo_input(state.filter_photo, partial(setattr, state, "filter_photo"))
    return _fitted(state.filter_photo.image) if state.filter_photo else None


def _show_example(state: UserState) -> None:
    state.options.filters.filter, state.options.filters.is_close_up = "random", False


def _fitted(image: Image.Image) -> np.ndarray:
    return fitted(image, SHAPE).astype(np.float32) / 255


def _choose_filter(state: UserState) -> tuple[str, Filters | None]:
    """Its id, and its numbers if they are the run's."""
    options, learned = state.options.filters, _learned(state)
    choices: dict[str, Text] = dict(photo_filters.LABELS)
    choices |= {"learned": _("Learned by this run")} if learned else {}
    name = select(_("Filter"), option(options, "filter"), choices | {"typed": _("Type your own")})
    if name == "random":
        look = {"min_value": 0, "max_value": 10**6, "help": _("Another seed draws other filters.")}
        control(st.number_input, _("Seed"), option(options, "seed"), **look)
    elif name == "typed":
        control(st.text_area, _("A row on each line"), option(options, "typed"), max_chars=3000)
    return name, learned if name == "learned" else None


def _filters(state: UserState, name: str) -> Filters:
    if name == "typed":
        return photo_filters.typed(state.options.filters.typed)
    if name == "random":
        return photo_filters.random_filters(state.options.filters.seed)
    return photo_filters.FILTERS[name]()


def _layers(state: UserState, name: str) -> tuple[Conv, Pool]:
    """Each filter keeps settings of its own."""
    options = state.options.filters
    conv = Conv.parse({"activation": "none", **options.convolutions.get(name, {})})
    pool = Pool.parse(options.pooling)

    def change_conv(field: str, value: int | str) -> None:
        options.convolutions.setdefault(name, {})[field] = value

    left, right = st.columns(2)
    for place, field in (left, "stride"), (right, "padding"), (st.container(), "activation"):
        with place:
            setting(conv, field, f"filter {name}", change_conv)
    st.markdown(f"**{Pool.title}**")
    for place, field in zip(st.columns(2), ("mode", "size"), strict=True):
        with place:
            setting(pool, field, "filter pooling", options.pooling.__setitem__)
    return conv, pool


def _learned(state: UserState) -> Filters | None:
    """The current run's first four filters, if it begins with a convolution."""
    model = state.run_or_reader.model
    if model is None or not isinstance([*model.experiment.layers, None][0], Conv):
        return None
    kernel = model.weights["layer1/kernel"][..., :4]
    if kernel.shape[2] != 3:
        return photo_filters.on_brightness(*kernel.sum(axis=2).transpose(2, 0, 1))
    return kernel, np.zeros(kernel.shape[-1])
