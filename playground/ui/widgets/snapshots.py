"""A run's model at a chosen moment of its training, and costly facts about it, kept a while."""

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
from playground.model.model import Model, UnitStats
from playground.runs.run import Run, Status
from playground.ui.state.user_state import lab
from playground.ui.widgets.controls import choice
from playground.workers import rpc

T = TypeVar("T")
LATEST = -1
_last_answers: WeakKeyDictionary[Run, dict[object, Any]] = WeakKeyDictionary()


def time_slider(run: Run) -> int:
    """A step that the run has a snapshot of, or LATEST."""
    steps = [step for step in run.snapshots if step < run.step]
    if not steps:
        return LATEST
    return choice(
        st.select_slider,
        "Moment in training",
        f"moment-{run.id}",
        LATEST,
        options=[*steps, LATEST],
        format_func=lambda step: {0: "untrained", LATEST: "latest"}.get(step, f"step {step:,}"),
        help="Go back in time. The early steps, where most happens, are kept most densely.",
    )


def affordable(samples: Samples, model: Model) -> Samples:
    """As many of the samples as this network can answer in a blink."""
    return samples[: int(np.clip(2e9 // model.architecture.multiply_adds, 100, 3000))]


def surveyed_samples(model: Model) -> Samples:
    return affordable(splits_of(model.experiment).test, model)


def unit_stats(run: Run, step: int) -> UnitStats:
    return _recent(_survey, run, step)


def validation_answers(run: Run, step: int) -> Predictions:
    return _recent(answers_on_validation, run, step)


def _survey(model: Model) -> UnitStats:
    return lab().call_bulk(rpc.unit_stats, model, surveyed_samples(model).inputs)


@lru_cache(maxsize=4)
def answers_on_validation(model: Model) -> Predictions:
    samples = affordable(splits_of(model.experiment).validation, model)
    return Predictions(
        "validation", samples, lab().call_bulk(rpc.probabilities, model, samples.inputs)
    )


def _recent(compute: Callable[[Model], T], run: Run, step: int) -> T:
    """While a run trains, a click gets the last answer at once, and the live feed renews it."""
    model, known = run.model_at(step), _last_answers.setdefault(run, {})
    is_a_click = get_script_run_ctx(suppress_warning=True) is not None
    will_be_renewed = is_a_click and step == LATEST and run.status is Status.TRAINING
    last_model, last_step, answer = known.get(compute, (None, None, None))
    if last_model != model and not (will_be_renewed and last_step == step):
        answer = compute(model)
        known[compute] = model, step, answer
    return answer
