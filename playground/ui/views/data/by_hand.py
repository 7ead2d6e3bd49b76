"""Data made in the browser: drawings of the user's own classes, or points clicked onto a plane."""

from functools import partial

import numpy as np
import streamlit as st

from playground.data.builtin.points import X, Y
from playground.data.importing import ImportedData, Options
from playground.data.preprocessing.images import as_handwriting
from playground.errors import PlaygroundError
from playground.experiment.task import Regression
from playground.figures import pictures
from playground.figures.plane import clickable_plane
from playground.locale import _
from playground.ui.state.session import Session
from playground.ui.state.user_state import Sample, SampleList, UserState
from playground.ui.views.data import upload
from playground.ui.widgets import components, own_samples
from playground.ui.widgets.binding import option
from playground.ui.widgets.components import plain
from playground.ui.widgets.controls import button, control, switch
from playground.ui.widgets.picture_input import pad

MOST_SAMPLES = 2000
POINT_CLASSES, CURVE = "ABCD", "curve"


def sketches(session: Session) -> None:
    state = session.state
    left, right = st.columns([1, 2], gap="medium")
    with left:
        pad(state)
    with right:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            binding = option(state.options.data, "sketch_class")
            look = {"max_chars": 30, "width": 220, "placeholder": _("star, house, letter A")}
            control(st.text_input, _("This is a"), binding, **look)
            is_blank = not state.strokes
            button(_("Add the drawing"), _add_sketch, state, type="primary", disabled=is_blank)
        st.caption(
            _("Draw ten or more of each class, for two classes or more. Click one to remove it.")
        )
        by_class: dict[str, list[Sample]] = {}
        for sample in state.sketches.value:
            by_class.setdefault(sample.label, []).append(sample)
        rows = ((label, own_samples.thumbnails(each, 42)) for label, each in by_class.items())
        own_samples.removable(state.sketches, pictures.labelled(rows), "sketches")
        _offer(state, state.sketches, _("My drawings"))


def points(session: Session) -> None:
    state, options = session.state, session.state.options.data
    samples = _clicked(state)
    left, right = st.columns([1, 1.3], gap="medium")
    with right:
        classes = {name: name for name in POINT_CLASSES} | {CURVE: _("No classes: a curve")}
        switch(_("Class"), option(options, "point_class"), classes, label_visibility="visible")
        count, look = option(options, "points_per_click"), {"min_value": 1, "max_value": 20}
        control(st.slider, _("Points for each click"), count, width=260, **look)
        with st.container(horizontal=True):
            button(_("Undo"), samples.undo, repeatable=True, disabled=not samples.past)
            button(_("Clear"), samples.set, (), disabled=not samples.value)
        _offer(state, samples, _("My curve") if samples is state.curve else _("My points"))
    with left:
        places = np.array([each.inputs for each in samples.value]).reshape(-1, 2)
        labels = np.array([max(POINT_CLASSES.find(each.label), 0) for each in samples.value])
        components.show(clickable_plane(places, labels), "clicked", partial(_add_points, state))


def _clicked(state: UserState) -> SampleList:
    return state.curve if state.options.data.point_class == CURVE else state.points


def _add_sketch(state: UserState) -> None:
    if not (name := state.options.data.sketch_class.strip()):
        raise PlaygroundError("Type what it is first, such as star.")
    if state.drawing:
        pixels = np.rint(as_handwriting(state.drawing.image, 28) * 255).astype(np.uint8)
        _extend(state.sketches, [Sample(pixels, name)])
        state.strokes = []


def _add_points(state: UserState, at: list[float]) -> None:
    options, count = state.options.data, state.options.data.points_per_click
    middle = np.clip([2 * at[0] - 1, 1 - 2 * at[1]], -1, 1)
    spray = np.random.default_rng(len(_clicked(state).value)).normal(
        0, 0.05 * (count > 1), (count, 2)
    )
    places = (middle + spray).clip(-1, 1)
    _extend(_clicked(state), [Sample(place, options.point_class) for place in places])


def _extend(samples: SampleList, new: list[Sample]) -> None:
    if len(samples.value) >= MOST_SAMPLES:
        raise PlaygroundError("There is room for {most:,}. Remove some first.", most=MOST_SAMPLES)
    samples.set((*samples.value, *new))


def _offer(state: UserState, samples: SampleList, title: str) -> None:
    def read() -> ImportedData:
        inputs = np.stack([each.inputs for each in samples.value])
        labels, is_ink = [each.label for each in samples.value], inputs.ndim == 4
        imported = ImportedData.of(inputs, labels, features=() if is_ink else (X, Y))
        if samples is state.curve:
            x, y = inputs[:, :1], inputs[:, 1]
            imported = ImportedData.of(x, y, task=Regression.name, features=(X,), label=Y.name)
        return imported.checked(Options(ink=is_ink))

    try:
        if samples.value:
            upload.offer(state, (shown := read()).summary(), read, title)
            for what, why in shown.left_out:
                st.info(plain(_("Left out {what}. {why}", what=what, why=why)))
    except PlaygroundError as error:
        st.info(plain(error))
