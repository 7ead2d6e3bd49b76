"""A run's model at a chosen moment of its training, and costly facts about it, kept a while."""

from functools import lru_cache

import numpy as np
import streamlit as st

from playground.data.samples import Samples
from playground.data.splits import splits_of
from playground.engine import tasks
from playground.engine.records import Model, Survey
from playground.figures.metrics import Answers
from playground.runs.run import Run
from playground.ui.form import choice
from playground.ui.workspace import lab

LATEST = -1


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


def affordable(samples: Samples, model: Model, multiply_adds: float = 2e9) -> Samples:
    """As many of the samples as this network can answer in a blink."""
    return samples[: int(np.clip(multiply_adds // model.architecture.multiply_adds, 200, 5000))]


def surveyed_samples(model: Model) -> Samples:
    return affordable(splits_of(model.experiment).test, model)


@lru_cache(maxsize=4)
def survey(model: Model) -> Survey:
    return lab().ask(tasks.survey, model, surveyed_samples(model).inputs)


@lru_cache(maxsize=4)
def validation_answers(model: Model) -> Answers:
    samples = affordable(splits_of(model.experiment).validation, model, 3e9)
    return Answers("validation", samples, lab().ask(tasks.probabilities, model, samples.inputs))
