"""Asking a network about a row of one's own. The answer follows the controls as they move."""

from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import streamlit as st
from markupsafe import Markup

from playground.analysis.rows import ranges_of, remarks
from playground.data.splits import splits_of
from playground.figures import pictures, predictions, rows
from playground.locale import _
from playground.model.model import Model
from playground.runs.run import Run
from playground.ui.state.options import InputSource, Page
from playground.ui.state.user_state import Sample, UserState
from playground.ui.widgets import model_previews
from playground.ui.widgets.components import html
from playground.ui.widgets.controls import button
from playground.ui.widgets.live import Live, Panels
from playground.ui.widgets.row_explanation import explained


def show(state: UserState, run: Run) -> None:
    source = run.latest().data_set
    live = Live(lambda: _panels(state, run.latest()), [run], on_input=partial(_edit, state, run))
    controls, answer = st.columns([1, 1.15], gap="large")
    with controls:
        live.place("plane")
        live.place("form")
    with answer:
        live.place("answer")
        live.place("effects")
    with controls, st.container(horizontal=True):
        if source.is_here:
            help = _("From the validation split, which the network did not learn from.")
            button(_("Take a real sample"), _take_sample, state, run.id, repeatable=True, help=help)
        button(_("Look inside"), _look_inside, state, run.id)


def current_row(state: UserState, model: Model) -> np.ndarray:
    if kept := state.options.draw.rows.get(model.experiment.data.name):
        return np.array(kept, np.float32)
    is_here = model.data_set.is_here
    return splits_of(model.experiment).validation.inputs[0] if is_here else ranges_of(model).typical


def _keep(state: UserState, model: Model, row: np.ndarray) -> None:
    values = [None if np.isnan(each) else each for each in row.tolist()]  # JSON has no NaN
    state.options.draw.rows[model.experiment.data.name] = values


def _edit(state: UserState, run: Run, fields: dict[str, Any]) -> None:
    model = run.latest()
    row = current_row(state, model).copy()
    for field, value in fields.items():
        with suppress(ValueError, TypeError, IndexError):  # from the page of another run
            if field != "place":
                row[int(field)] = np.clip(float(value or "nan"), -1e15, 1e15)
            elif model.data_set.can_be_plotted:
                place = model_previews.plane_and_dots(model.experiment)[0].sample_at(*value)
                row[:] = [float(f"{each:.4g}") for each in place]
    _keep(state, model, row)


def _take_sample(state: UserState, id: str) -> None:
    model = state.account.runs.open(id).latest()
    _keep(
        state, model, np.random.default_rng().choice(splits_of(model.experiment).validation.inputs)
    )


def _look_inside(state: UserState, id: str) -> Page:
    model = state.account.runs.open(id).latest()
    state.chosen_sample = model.data_set, Sample(current_row(state, model), None)
    state.options.inside.source = InputSource.CHOSEN
    return Page.INSIDE


def _panels(state: UserState, model: Model) -> Panels:
    source, row, workers = model.data_set, current_row(state, model), state.account.workers
    prediction, effects = explained(workers, model, row)
    hints = Markup().join(map(pictures.hint, remarks(model, row[None])[0]))
    verdict = predictions.verdict(prediction[None], model.task)
    panels: Panels = {
        "form": rows.form(source, ranges_of(model), row),
        "answer": pictures.heading(source.label)
        + verdict
        + predictions.details(prediction, model.task),
        "effects": effects + hints,
    }
    if source.can_be_plotted and source.is_here:
        plane, dots = model_previews.plane_and_dots(model.experiment)
        on_grid = model_previews.on_grid(workers, model)
        figure = plane.figure(dots + plane.marker(row, prediction), on_grid, "data-place data-live")
        panels["plane"] = html.narrow(figure + html.note(_("Click or drag in the picture.")), 400)
    return panels
