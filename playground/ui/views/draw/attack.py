"""Fool it: a change that is aimed at one answer, beside random noise of the same size."""

import numpy as np
import streamlit as st
from markupsafe import Markup

from playground.figures import pictures
from playground.figures.html import macros
from playground.locale import _
from playground.model.model import Model
from playground.ui.state.user_state import UserState
from playground.ui.widgets.binding import option
from playground.ui.widgets.controls import control, select
from playground.workers import rpc

SIDE = 84


def controls(state: UserState, model: Model) -> None:
    options, label = state.options.draw, _("Fool it into saying")
    if not model.task.classes or model.architecture.backbone:
        st.caption(
            _("Fooling it is for networks that classify pictures, with no pretrained backbone.")
        )
        return
    left, right = st.columns(2)
    with left:
        select(
            label,
            option(options, "wanted"),
            {-1: _("(do not)"), **dict(enumerate(model.task.classes))},
        )
    with right:
        look = {
            "min_value": 1,
            "max_value": 40,
            "format": "%d%%",
            "help": _("The most that a pixel may change."),
        }
        control(st.slider, _("Strength"), option(options, "strength"), **look)


def is_on(state: UserState, model: Model) -> bool:
    return (
        0 <= state.options.draw.wanted < len(model.task.classes) and not model.architecture.backbone
    )


def figure(state: UserState, model: Model, pixels: np.ndarray) -> Markup:
    options, brightest, ask = (
        state.options.draw,
        model.data_set.brightest,
        state.account.workers.call,
    )
    most = options.strength / 100 * brightest
    aimed = ask(rpc.fooled, model, pixels, options.wanted, most)
    noisy = (pixels + np.random.default_rng(0).choice([-most, most], pixels.shape)).clip(
        0, brightest
    )
    before, *answers = ask(rpc.predict, model, np.stack([pixels, aimed, noisy], dtype=np.float32))
    says, result = model.task.prediction_text, Markup()
    titles = _("Aimed by the gradient"), _("Random noise of the same size")
    for title, changed, answer in zip(titles, (aimed, noisy), answers, strict=True):
        images = [pictures.raw(each, brightest) for each in (pixels, changed)]
        images.insert(1, pictures.raw(changed - pixels + most, 2 * most))
        captions = (
            says(before),
            _("+ change, ×{times:.0f}", times=brightest / most / 2),
            f"= {says(answer)}",
        )
        result += pictures.heading(title) + pictures.gallery(images, captions, SIDE)
    if answers[0].argmax() != options.wanted:
        result += macros("inside").note(_("That was not enough to fool it. Raise the strength."))
    return result
