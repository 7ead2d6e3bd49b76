"""A run's model at a chosen moment of its training, and costly facts about it, kept a while."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from playground.analysis.metrics import Predictions
from playground.data.samples import Samples
from playground.data.splits import splits_of
from playground.locale import _
from playground.model.model import Model, UnitStats
from playground.runs.run import Run, Status
from playground.runs.worker_pool import WorkerPool
from playground.ui.state.user_state import UserState
from playground.ui.widgets.binding import Binding
from playground.ui.widgets.controls import control
from playground.workers import rpc

T = TypeVar("T")
LATEST = -1  # on the slider, which takes no None

_last_results: WeakKeyDictionary[Run, dict[object, Any]] = WeakKeyDictionary()


def step_slider(state: UserState, run: Run) -> int | None:
    """A step that the run has a snapshot of, or None for the latest weights."""
    steps, options = [step for step in run.snapshots if step < run.step], state.options.run
    if not steps:
        return None

    def label(step: int) -> str:
        return {0: _("untrained"), LATEST: _("latest")}.get(step) or _("step {step:,}", step=step)

    def choose(step: int) -> None:
        options.step = None if step == LATEST else step

    shown = options.step if options.step in steps else None
    control(
        st.select_slider,
        _("Moment in training"),
        Binding(f"step {run.id}", LATEST if shown is None else shown, choose),
        options=[*steps, LATEST],
        format_func=label,
        help=_("Go back in time. The early steps, where most happens, are kept most densely."),
    )
    return shown


def affordable(model: Model, split: str) -> Samples:
    """As many of a split's samples as this network can answer in a blink."""
    return getattr(splits_of(model.experiment), split)[: affordable_count(model)]


def affordable_count(model: Model) -> int:
    by_size = 3e7 // math.prod(model.data_set.shape)  # they are sent to a worker
    return int(np.clip(min(2e9 // model.architecture.multiply_adds, by_size), 100, 3000))


def unit_stats(state: UserState, run: Run, step: int | None, split: str) -> UnitStats:
    return _recent(_unit_stats, state, run, step, split)


def on_validation(state: UserState, run: Run, step: int | None) -> Predictions:
    return _recent(predictions, state, run, step, "validation")


@lru_cache(maxsize=4)
def predictions(workers: WorkerPool, model: Model, split: str) -> Predictions:
    samples = affordable(model, split)
    outputs = workers.call_bulk(rpc.predict, model, samples.inputs)
    return Predictions.of(model.task, split, samples, outputs)


def _unit_stats(workers: WorkerPool, model: Model, split: str) -> UnitStats:
    return workers.call_bulk(rpc.unit_stats, model, affordable(model, split).inputs)


def _recent(
    compute: Callable[[WorkerPool, Model, str], T],
    state: UserState,
    run: Run,
    step: int | None,
    split: str,
) -> T:
    """While a run trains, a click gets the last result at once, and the live feed renews it."""
    model, known = run.model_at(step), _last_results.setdefault(run, {})
    is_a_click = get_script_run_ctx(suppress_warning=True) is not None
    will_be_renewed = is_a_click and step is None and run.status is Status.TRAINING
    last_model, last_step, result = known.get((compute, split), (None, LATEST, None))
    if last_model != model and not (will_be_renewed and last_step == step):
        result = compute(state.account.workers, model, split)
        known[compute, split] = model, step, result
    return result
