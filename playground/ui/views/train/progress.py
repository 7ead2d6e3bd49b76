"""The live part of the Train page: progress, curves, and a preview of what is being learned."""

from functools import partial

import numpy as np
import streamlit as st
from markupsafe import Markup

from playground.analysis.diagnostics import hint_for
from playground.data.catalog import data_set
from playground.data.sizing import architecture_of, samples_per_epoch
from playground.data.splits import splits_of
from playground.experiment import Experiment
from playground.figures import pictures
from playground.figures.curves import Curves, Measure
from playground.locale import Text, _, markup
from playground.model.history import History
from playground.model.model import Model
from playground.model.surface import is_line
from playground.runs.run import Run, Status
from playground.ui.state import hand_edits
from playground.ui.state.user_state import UserState
from playground.ui.views.train import neurons
from playground.ui.widgets import code_plane, loss_surface, model_previews
from playground.ui.widgets.binding import option
from playground.ui.widgets.components import chart, html
from playground.ui.widgets.controls import button, control, switch
from playground.ui.widgets.live import Live, Panels, redraw_if_changed
from playground.ui.widgets.sample_gallery import Gallery


def show(state: UserState, run: Run | None, on_plane: bool, is_locked: bool) -> None:
    experiment, options = state.draft, state.options.train
    source = data_set(experiment.data)
    metric, has_surface = source.task.metric, on_plane and is_line(architecture_of(experiment))
    runs = loss_surface.with_rivals(state, run) if has_surface else [run] if run else []
    could_answer = state.account.workers.can_answer
    live = Live(
        lambda: _panels(state, runs, experiment, on_plane),
        runs,
        0.15 if on_plane else 0.29,
        partial(neurons.take_input, state) if on_plane else None,
    )
    live.place("status")
    if on_plane:
        redraw_if_changed(lambda: state.account.workers.can_answer, could_answer)
        _beside_neurons(state, live, has_surface, is_locked)
    else:
        preview, loss, score = st.columns([1, 1.1, 1.1] if source.is_image else [1.3, 1, 1])
        with preview:
            live.place("preview", Gallery(state, experiment, "validation").pick)
        with loss:
            live.place("loss")
        with score:
            live.place("score")

    with st.container(horizontal=True, vertical_alignment="center"):
        points = {False: _("Per batch"), True: _("Per epoch")}
        switch(_("Points on the curves"), option(options, "by_epoch"), points)
        if metric.is_share:
            measures = {each: each.label_for(metric) for each in (Measure.SCORE, Measure.ERROR)}
            switch(_("Second chart"), option(options, "measure"), measures)
        help = _("For loss and error: shows small late gains.")
        control(st.toggle, _("Log scale"), option(options, "log_scale"), help=help)
        help = _("Their typical size (root mean square) in each layer.")
        control(st.toggle, _("Weights and gradients"), option(options, "layer_sizes"), help=help)

    if "weight" in live.panels:
        for column, key in zip(st.columns(2), ("weight", "gradient"), strict=True):
            with column:
                live.place(key)
    if on_plane:
        live.place("score")


def _beside_neurons(state: UserState, live: Live, has_surface: bool, is_locked: bool) -> None:
    network, results = st.columns([2.3, 1])
    with results:
        live.place("preview")
        live.place("loss")
    with network:
        diagram, surface = st.columns([1, 1.15]) if has_surface else (st.container(), None)
        with diagram:
            live.place("neurons", partial(neurons.pick, state, is_locked))
        if surface:
            with diagram:
                button(_("Race optimizers from its start"), hand_edits.race_optimizers, state)
            with surface:
                live.place("surface", partial(loss_surface.start_at, state, state.draft))
        live.place("neuron")


def _panels(state: UserState, runs: list[Run], experiment: Experiment, on_plane: bool) -> Panels:
    options, source = state.options.train, data_set(experiment.data)
    run, workers = state.run_of_draft, state.account.workers  # setting a weight can begin one
    look = options.by_epoch, options.log_scale, experiment.training.schedule
    metric = source.task.metric
    if run:
        course = run.steps_per_epoch, run.phase.end, run.rate_changes
        curves = Curves(run.history, metric, *course, *look)
    else:
        curves = Curves(History(), metric, 1, experiment.training.epochs, {}, *look)
    view = run and (run.id, bool(run.step)), curves.last_step, look

    panels: Panels = {"status": _status(state, run)}
    second = options.measure if metric.is_share else Measure.SCORE
    for key, measure in ("loss", Measure.LOSS), ("score", second):
        alt = _(
            "{measure} over time, for training and validation", measure=measure.label_for(metric)
        )
        panels[key] = chart(curves.scores(measure), alt, (view, measure))
    if run and options.layer_sizes:
        titles = {stage.name: stage.title for stage in architecture_of(experiment).stages}
        alt = _("Size of each layer's weights over time")
        panels["weight"] = chart(curves.layer_sizes("weight", titles), alt, view)
        alt = _("Size of each layer's gradients over time")
        panels["gradient"] = chart(curves.layer_sizes("gradient", titles), alt, view)

    model = run.model if run else None
    if on_plane:
        panels["loss"]["figure"]["layout"]["height"] = 215  # type: ignore[index]
        if not (model or workers.can_answer):
            return panels | {
                "preview": model_previews.points(experiment),
                "neurons": _("Waiting for Keras to start"),
            }
        panels |= neurons.panels(state, model := neurons.model_on_show(state))
        if is_line(model.architecture):
            panels["surface"] = loss_surface.of_line(workers, model, runs or [*filter(None, [run])])
    elif model and source.can_be_plotted and source.is_here:
        plane, dots = model_previews.plane_and_dots(experiment)
        panels["preview"] = plane.figure(dots, model_previews.on_grid(workers, model))
    elif run and model:
        panels["preview"] = _preview(state, run, model)
    else:
        panels["preview"] = html.note(_("What it is learning will appear here."))
    return panels


def _status(state: UserState, run: Run | None) -> Markup:
    if run is None:
        return html.status([markup("Press <b>Train</b> to watch this network learn.")], 0)
    facts: list[Text] = [html.strong(run.status.label), *_facts(state, run)]
    facts += [_("weights set by hand")] * bool(run.edited_at)
    notes = state.account.runs.save_problem(run), run.note or hint_for(run)
    hints = (pictures.hint(note) for note in notes if note)
    share = run.step / run.phase.end if run.features_done == 1 else run.features_done
    return html.status(facts, share) + Markup().join(hints)


def _facts(state: UserState, run: Run) -> list[Text]:
    account, phase = state.account, run.phase
    score = [] if account.holdout.score(run) is None else [run.score_text("test")]
    if not run.step and run.status is Status.FINISHED:
        return [*score, _("it was trained elsewhere, so it has no curves")]
    if run.features_done < 1 and run.status is Status.TRAINING:
        return [_("working out each photo's features, once: {share:.0%}", share=run.features_done)]
    if not run.step and run.status is Status.TRAINING:
        return [account.workers.waiting_for or _("preparing the network")]

    epoch, epochs = max(1, -(-run.step // run.steps_per_epoch)), phase.end // run.steps_per_epoch
    facts: list[Text] = [
        _("epoch {epoch:,} of {epochs:,}", epoch=epoch, epochs=epochs),
        _("step {step:,} of {steps:,}", step=run.step, steps=phase.end),
        *([_("on the {device}", device=run.device)] if run.device else []),
    ]
    if score:
        return [*score, *facts, _("{seconds:.1f} s of training", seconds=run.seconds)]
    if run.status is Status.TRAINING:
        facts += _speed(state, run)
    if run.validation_score is not None:
        facts.append(run.score_text("validation"))
    if run.is_over and account.holdout.is_secret(run.experiment.data.name):
        facts.append(_("test scores stay hidden during the challenge"))
    return facts


def _speed(state: UserState, run: Run) -> list[Text]:
    if not (driver := state.account.runs.active.find(run.id)):
        return [_("in another program")]
    if waiting_for := state.account.workers.waiting_for:
        return [waiting_for]
    if not (speed := driver.pacer.steps_per_second()):
        return []
    samples = speed * samples_per_epoch(run.experiment) / run.steps_per_epoch
    left = (run.phase.end - run.step) / speed
    return [
        _("{count:,.0f} samples a second", count=samples),
        _("{seconds:.0f} s left", seconds=left)
        if left < 100
        else _("{minutes:,.0f} min left", minutes=left / 60),
    ]


def _preview(state: UserState, run: Run, model: Model) -> Markup:
    """The first layer's weights, and some validation samples with the network's predictions."""
    weights, task = model_previews.first_weights(model), model.task
    if run.preview is None or not model.data_set.is_here:
        return weights
    predicted, gallery = (
        task.answers(run.preview)[:10],
        Gallery(state, run.experiment, "validation"),
    )
    if task.picture_shape:
        pairs = gallery.beside(np.arange(len(predicted[:4])), predicted[:4], lambda row: "", 42)
        pairs = html.caption(_("Some validation samples, each beside what comes back")) + pairs
        if not model.architecture.code:
            return weights + pairs
        plane, dots = code_plane.plane_and_dots(state.account.workers, model)
        return pairs + html.narrow(plane.figure(dots), 290)
    labels = splits_of(run.experiment).validation.labels[: len(predicted)]
    wrong = (predicted != labels) & bool(task.classes)  # no number is exactly right

    def says(row: int) -> str:
        return task.label_text(predicted[row]) + " ✗" * int(wrong[row])

    samples = gallery.show(np.arange(len(predicted)), says, {_("Prediction"): says}, 52, wrong)
    return weights + html.caption(_("Its predictions for some validation samples")) + samples
