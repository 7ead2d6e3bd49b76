"""The live part of the Train page: progress, curves, and a glimpse of what is being learned."""

from functools import partial
from html import escape
from typing import Any

import numpy as np
import streamlit as st

from playground.analysis.diagnostics import hint_for
from playground.data.catalog import data_set
from playground.data.sizing import architecture_of, samples_per_epoch
from playground.data.splits import splits_of
from playground.experiment import Experiment
from playground.figures import pictures
from playground.figures.curves import Curves, Measure
from playground.model.history import History
from playground.model.model import Model
from playground.runs.run import Run, Status
from playground.ui.server.live_feed import Live, Panels
from playground.ui.state.user_state import lab, workspace
from playground.ui.widgets import model_previews as glimpses
from playground.ui.widgets import sample_gallery as subjects
from playground.ui.widgets.components import chart
from playground.ui.widgets.controls import choice, switch


def watch(run: Run | None, draft: Experiment) -> None:
    experiment = run.experiment if run else draft
    is_points = data_set(experiment.data).kind == "points"
    choices = workspace().choices
    live = Live(lambda: _panels(run, experiment, choices), seconds=0.15 if is_points else 0.29)

    live.place("status")
    widths = [1.3, 1, 1] if is_points else [1, 1.1, 1.1]
    for column, key in zip(st.columns(widths), ("glimpse", "loss", "score"), strict=True):
        with column:
            live.place(key, partial(subjects.inspect, experiment) if key == "glimpse" else None)
    with st.container(horizontal=True, vertical_alignment="center"):
        switch("Points on the curves", "by", ["Per batch", "Per epoch"])
        switch("Second chart", "measure", ["Accuracy", "Error"])
        choice(
            st.toggle, "Log scale", "log", False, help="For loss and error: shows small late gains."
        )
        choice(
            st.toggle,
            "Weights and gradients",
            "sizes",
            False,
            help="Their typical size (root mean square) in each layer.",
        )
    if "weight" in live.panels:
        for column, key in zip(st.columns(2), ("weight", "gradient"), strict=True):
            with column:
                live.place(key)
    if is_points:
        live.place("units")


def _panels(run: Run | None, experiment: Experiment, choices: dict[str, Any]) -> Panels:
    options = choices.get("by") == "Per epoch", choices.get("log", False)
    if run:
        curves = Curves(run.history, run.steps_per_epoch, run.phase.end, run.rate_changes, *options)
    else:
        curves = Curves(History(), 1, experiment.training.epochs, {}, *options)
    view, model = (
        (id(run), curves.last_step, options, bool(run and run.step)),
        run.model if run else None,
    )

    panels: Panels = {"status": _status(run)}
    measures: dict[str, Measure] = {"loss": "Loss", "score": choices.get("measure", "Accuracy")}
    for key, measure in measures.items():
        alt = f"{measure} over time, for training and validation"
        panels[key] = chart(curves.scores(measure), alt, (view, measure))
    if run and choices.get("sizes"):
        titles = {stage.name: stage.title for stage in architecture_of(experiment).stages}
        for kind in ("weight", "gradient"):
            alt = f"Size of each layer's {kind}s over time"
            panels[kind] = chart(curves.layer_sizes(kind, titles), alt, view)
    if data_set(experiment.data).kind == "points":
        panels["glimpse"], panels["units"] = glimpses.boundary_and_units(experiment, model)
    elif run and model:
        panels["glimpse"] = _glimpse(run, model)
    else:
        panels["glimpse"] = "<small>Its filters and first predictions will appear here.</small>"
    return panels


def _status(run: Run | None) -> str:
    if run is None:
        facts, share = ["Press <b>Train</b> to watch this network learn."], 0.0
    else:
        facts, share = (
            [f"<b>{run.status}</b>", *map(escape, _facts(run))],
            run.step / run.phase.end,
        )
    bar = f'<div class="np-progress"><i style="width:{share:.1%}"></i></div>'
    note = run and (run.save_problem or run.note or hint_for(run))
    hint = pictures.hint(note) if note else ""
    return f'<div class="np-status">{" · ".join(facts)}{bar}</div>{hint}'


def _facts(run: Run) -> list[str]:
    if not run.step and run.status is Status.FINISHED:
        return ["it was trained elsewhere, so it has no curves"]
    if not run.step and run.status is Status.TRAINING:
        return [lab().workshop.waiting_for or "preparing the network"]
    epochs = run.phase.end // run.steps_per_epoch
    facts = [
        f"epoch {max(1, -(-run.step // run.steps_per_epoch))} of {epochs}",
        f"step {run.step:,} of {run.phase.end:,}",
        f"on the {run.device}",
    ]
    if (accuracy := lab().test_accuracy(run)) is not None:
        return [f"test accuracy {accuracy:.2%}", *facts, f"{run.seconds:.1f} s of training"]
    if run.status is Status.TRAINING and (speed := run.pace.steps_per_second(run.phase)):
        samples = speed * samples_per_epoch(run.experiment) / run.steps_per_epoch
        left = (run.phase.end - run.step) / speed
        facts += [
            f"{samples:,.0f} samples a second",
            f"{left:.0f} s left" if left < 100 else f"{left / 60:.0f} min left",
        ]
    if (accuracy := run.validation_accuracy) is not None:
        facts.append(f"validation accuracy {accuracy:.1%}")
    if run.is_over and lab().hides_test(run.experiment.data.name):
        facts.append("test scores stay hidden during the challenge")
    return facts


def _glimpse(run: Run, model: Model) -> str:
    """The first layer's weights, and some validation images with the network's predictions."""
    source, html = model.data_set, glimpses.first_weights(model)
    if run.preview is not None:
        predicted = run.preview.argmax(axis=1)[:10]
        samples = splits_of(run.experiment).validation[: len(predicted)]
        wrong = predicted != samples.labels
        captions = (
            source.classes[guess] + " ✗" * int(bad)
            for guess, bad in zip(predicted, wrong, strict=True)
        )
        html += (
            '<div class="np-caption">Its predictions for some validation samples</div>'
            + subjects.gallery(
                run.experiment, "validation", np.arange(len(predicted)), captions, 52, wrong
            )
        )
    return html
