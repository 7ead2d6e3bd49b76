"""The loss surface: all of it for a line, and a slice of it for any other network."""

from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np
import streamlit as st
from markupsafe import Markup

from playground.data.splits import splits_of
from playground.experiment import Experiment
from playground.figures.surface import Path, contours, surface
from playground.locale import _
from playground.model.model import Model
from playground.model.surface import Slice, around, grid
from playground.runs.run import Run
from playground.runs.worker_pool import WorkerPool
from playground.ui.state import hand_edits
from playground.ui.state.user_state import UserState
from playground.ui.widgets.components import html
from playground.ui.widgets.run_picker import openable
from playground.workers import rpc

LINE_ENDS = np.full(2, -3.0), np.full(2, 3.0)  # its input and target are of about size 1
LINE_SIDE, LINE_SAMPLES = 60, 1000
SLICE_SIDE, SLICE_MULTIPLY_ADDS = 18, 2e8  # for each of its cells

_slices: WeakKeyDictionary[Run, tuple[Model, Markup]] = WeakKeyDictionary()


def with_rivals(state: UserState, run: Run | None) -> list[Run]:
    """The run, and those of its race that lie on the same surface."""
    if not (run and run.race):
        return [run] if run else []
    rivals = openable(state, (each.id for each in state.account.runs.races().get(run.race.id, ())))
    return [each for each in rivals if _ground(each) == _ground(run)] or [run]


def of_line(workers: WorkerPool, model: Model, runs: list[Run]) -> Markup:
    paths = [
        Path(run.race.label if run.race else _("Its steps"), _places(run), run.edited_at)
        for run in runs
        if run.state
    ] or [Path(_("Its start"), _place_of(model))]
    shading = _line_contours(workers, model.experiment)
    return surface(shading, LINE_ENDS, (_("weight"), _("bias")), paths, is_clickable=True)


def start_at(state: UserState, experiment: Experiment, shares: list[float]) -> None:
    """From a click on that surface."""
    (low, high), (across, down) = LINE_ENDS, np.clip(shares, 0, 1)
    weight, bias = np.round(low + np.array([across, 1 - down]) * (high - low), 2)
    hand_edits.start_line_at(state, experiment, weight, bias)


def of_slice(workers: WorkerPool, run: Run) -> Markup:
    """It takes seconds, so call it from the page's script, where it can show its progress."""
    step, model, known = run.step, run.latest(), _slices.get(run)
    if known and known[0] == model:
        return known[1]
    assert run.state
    path = [each for at, each in run.snapshots.items() if at < step]
    path.append(run.state.at_temperature(1).weights)
    if len(path) < 3:
        return html.note(_("A slice follows the path of training. Let it take a few steps first."))
    plane, work = Slice.along(path), model.architecture.multiply_adds
    places = np.array([plane.place_of(each) for each in path])
    affordable = int(np.clip(SLICE_MULTIPLY_ADDS // work, 32, 500))
    count, ends = min(affordable, len(splits_of(run.experiment).training)), around(places)
    bar, losses = st.empty(), []
    for number, row in enumerate(np.split(grid(*ends, SLICE_SIDE), SLICE_SIDE)):
        bar.progress(number / SLICE_SIDE, _("Measuring the loss around the path"))
        losses.append(workers.call_bulk(rpc.slice_losses, run.experiment, plane, row, count))
    bar.empty()
    axes, paths = (_("first direction"), _("second direction")), [Path(_("Its snapshots"), places)]
    text = _(
        "A slice through {parameters:,} dimensions, on {count:,} training samples, at step "
        "{step:,}. Its two directions hold {share:.0%} of the path's movement. Only the path's end "
        "lies in it: the other dots are shadows, and had another loss than the one under them.",
        parameters=sum(each[0].size for each in plane.directions.values()),
        count=count,
        step=step,
        share=plane.share,
    )
    figure = surface(contours(np.concatenate(losses)), ends, axes, paths) + html.note(text)
    _slices[run] = model, figure
    return figure


def _ground(run: Run) -> object:
    """All that the surface depends on."""
    own = run.experiment
    return own.layers, own.data, own.training.seed, own.training.loss


def _place_of(model: Model) -> np.ndarray:
    return np.array([[model.weights["output/kernel"].item(), model.weights["output/bias"].item()]])


def _places(run: Run) -> np.ndarray:
    with run.lock:
        return np.vstack([run.history.path, _place_of(run.latest())])


@lru_cache(maxsize=8)
def _line_contours(workers: WorkerPool, experiment: Experiment) -> tuple[str, float, float]:
    model = Model(experiment, hand_edits.initial_state(workers, experiment).weights)
    return contours(workers.call(rpc.line_losses, model, grid(*LINE_ENDS, LINE_SIDE), LINE_SAMPLES))
