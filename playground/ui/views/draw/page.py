"""What the network makes of the user's picture, and ways to probe why."""

from functools import partial
from typing import Any

import streamlit as st

from playground.data.catalog import data_set
from playground.data.dataset import DataSet
from playground.data.preprocessing.disturbance import farthest_shift
from playground.locale import _
from playground.runs.run import Run
from playground.ui.state.options import AskView, DrawView, InputSource, Page
from playground.ui.state.picture import Picture, current_picture, take_frame
from playground.ui.state.session import Session
from playground.ui.state.user_state import UserState
from playground.ui.views.draw import (
    asking,
    attack,
    fine_tuning,
    many_rows,
    prediction,
    reconstruction,
)
from playground.ui.widgets.binding import option
from playground.ui.widgets.controls import control, multiselect, switch
from playground.ui.widgets.downloading import require_backbone
from playground.ui.widgets.live import Live, Panels
from playground.ui.widgets.picture_input import picture_input
from playground.ui.widgets.run_picker import has_weights, heading, openable


def show(session: Session) -> None:
    state, run = session.state, session.state.run_or_reader
    source, options = data_set(run.experiment.data), state.options.draw
    with heading(
        state, _("Draw for the network") if source.kind == "ink" else _("Ask the network"), run
    ):
        if not source.is_image:
            switch(_("View"), option(options, "ask_view"), AskView.labels())
    if not (has_weights(state, run) and require_backbone(state, run.experiment)):
        return
    if source.is_image:
        _picture(state, run, source)
    elif options.ask_view is AskView.ONE:
        asking.show(state, run)
    else:
        many_rows.show(session, run)


def _picture(state: UserState, run: Run, source: DataSet) -> None:
    options = state.options.draw
    pad, answer, probing = st.columns([1, 1, 1.1], gap="medium")
    with pad:
        picture_input(state, source)
    picture = current_picture(state, source)
    with probing:
        views = DrawView.labels()
        if source.kind != "ink":
            del views[DrawView.STEPS]
        if not source.classes:  # a correction names a class
            del views[DrawView.TEACH]
        if not reconstruction.has_plane(run.latest()):
            del views[DrawView.CODE]
        if source.task.picture_shape:  # it has no one answer to explain, and its plane comes first
            del views[DrawView.WHY]
            views.pop(DrawView.STEPS, None)
        view = switch(_("View"), option(options, "view"), views)
        view_place = st.container()
        if view is DrawView.STEPS:
            for name, (label, why) in prediction.STEPS.items():
                control(st.toggle, str(label), option(options, name), help=str(why))
        elif view is DrawView.DISTURB:
            attack.controls(state, run.latest())
            _disturbance_sliders(state, source)
        elif view is DrawView.TEACH:
            fine_tuning.show(state, run)
    with answer:
        answer_place = st.container()
        others = _other_runs(state, run)

    def panels() -> Panels:
        shown = prediction.panels(state, run, current_picture(state, source), others, view)
        return (
            shown | reconstruction.panels(state, run.latest()) if view is DrawView.CODE else shown
        )

    def take(fields: dict[str, Any]) -> Panels | None:
        if view is DrawView.CODE and "frame" not in fields:
            return reconstruction.point(state, run.latest(), fields)
        take_frame(state, fields)
        return None

    live = Live(panels, [run, *others], on_input=take)
    with answer_place:
        live.place("answer", on_pick=partial(_focus_on, picture))
        live.place("decoded")
    with answer:
        live.place("others")
    with view_place:
        live.place("view", on_pick=partial(_look_inside, state, picture))


def _focus_on(picture: Picture | None, digit: str) -> None:
    if picture:
        picture.focus = int(digit)


def _look_inside(state: UserState, picture: Picture | None, digit: str) -> Page:
    _focus_on(picture, digit)
    state.options.inside.source = InputSource.PICTURE
    return Page.INSIDE


def _disturbance_sliders(state: UserState, source: DataSet) -> None:
    def slider(label: str, name: str, low: float, high: float, **look: object) -> None:
        binding = option(state.options.draw, name)
        control(st.slider, label, binding, min_value=low, max_value=high, **look)

    reach, (left, right) = farthest_shift(source.shape), st.columns(2)
    with left:
        slider(_("Shift right"), "right", -reach, reach)
        slider(_("Rotate"), "turn", -90, 90, step=5, format="%d°")
    with right:
        slider(_("Shift down"), "down", -reach, reach)
        slider(_("Noise"), "noise", 0.0, 0.6, step=0.05)


def _other_runs(state: UserState, run: Run) -> list[Run]:
    titles = {id: title for id, title in state.account.runs.titles().items() if id != run.id}
    if not titles:
        st.caption(_("Train another network, and you can ask both side by side."))
        return []
    binding = option(state.options.draw, "others")
    look = {"max_selections": 4, "placeholder": _("Other runs")}
    chosen = multiselect(_("Also ask"), binding, titles, **look)
    return [each for each in openable(state, chosen) if each.state]
