"""The Inside page's pictures."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from markupsafe import Markup

from playground.data.splits import splits_of
from playground.experiment import Stage
from playground.experiment.architecture import INPUT
from playground.figures import (
    activation,
    backbone,
    gradient_maps,
    neurons,
    pictures,
    predictions,
    rows,
    weights,
)
from playground.figures.explanations import evidence
from playground.figures.overview import Unit, overview
from playground.figures.sums import final_step, sums
from playground.formatting import significant
from playground.locale import N_, _
from playground.model.model import Model, UnitStats, Weights
from playground.model.surface import is_line
from playground.runs.run import Run
from playground.runs.worker_pool import WorkerPool
from playground.ui.state.options import InsideView
from playground.ui.state.user_state import Sample, UserState
from playground.ui.views.inside.attention import AttentionView
from playground.ui.views.inside.gradient import GradientView
from playground.ui.widgets import loss_surface, model_previews, snapshots
from playground.ui.widgets.components import Content, chart, html
from playground.ui.widgets.live import Panels
from playground.ui.widgets.row_explanation import explained
from playground.ui.widgets.sample_gallery import Column, Gallery
from playground.workers import rpc

NOT_HERE = N_("{data} is not on this computer. Add it on the Data page.")


@dataclass(frozen=True)
class Focus:
    """All that the user has chosen on the page."""

    sample: Sample
    split: str  # whose samples may be shown
    step: int | None
    stage: Stage
    unit: int
    off: frozenset[Unit]
    view: InsideView
    channel: int  # of a deep filter's input
    label: int | None  # the class to explain; None for the predicted one
    gradient: GradientView | None  # while that is the view
    attention: AttentionView | None


def panels(state: UserState, run: Run, focus: Focus) -> Panels:
    workers, intact = state.account.workers, run.model_at(focus.step)
    model, source, pixels = _without(intact, focus.off), intact.data_set, focus.sample.inputs
    outputs = workers.call(rpc.activations, model, pixels[None])
    stats = snapshots.unit_stats(state, run, focus.step, focus.split) if source.is_here else None
    gradients = gradient_maps.at_outputs(focus.gradient.of_sample()) if focus.gradient else None
    dead = stats.dead if stats else dict.fromkeys(outputs, np.zeros(0, bool))
    inner = _inner_maps(workers, intact, pixels) if model.architecture.pretrained else ""
    result: Panels = {
        "subject": _subject(workers, intact, model, focus.sample, outputs["prediction"][0]),
        "overview": overview(
            model, outputs, (focus.stage.name, focus.unit), dead, inner, gradients
        ),
    }
    if source.can_be_plotted and source.is_here and neurons.can_show(model.architecture):
        result["units"] = model_previews.units(workers, model, focus.stage.name, focus.unit)
    if focus.attention:
        return result | focus.attention.panels(outputs)
    if focus.gradient:
        return result | focus.gradient.panels()

    match focus.view:
        case InsideView.SUMS:
            return result | _sums(model, focus, outputs)
        case InsideView.SURFACE if not source.is_here:
            return result | {"detail": _(NOT_HERE, data=source.title)}
        case InsideView.SURFACE if is_line(model.architecture):
            rivals = loss_surface.with_rivals(state, run)
            return result | {"surface": loss_surface.of_line(workers, intact, rivals)}
        case InsideView.SURFACE:  # the page draws the slice
            return result
        case InsideView.NEAREST:
            return result | {"detail": _nearest(state, model, focus)}
        case InsideView.WEIGHTS if focus.stage.layer.comes_first:
            filters = workers.call(rpc.backbone_filters, model.architecture.pretrained)
            return result | {"detail": backbone.first_filters(filters)}
        case InsideView.WEIGHTS:
            return result | _weights(model, focus)
        case InsideView.TOP_SAMPLES:
            return result | {"detail": _top_samples(state, intact, stats, focus)}
    label = int(outputs["prediction"].argmax()) if focus.label is None else focus.label
    if not source.is_image:
        return result | {"detail": explained(workers, model, pixels, label)[1]}
    explanation = workers.call(rpc.explain, model, pixels, label)
    title = pictures.heading(_("Evidence for {name}", name=model.task.outputs[label]))
    return result | {"detail": title + evidence(model, pixels, explanation)}


@lru_cache(maxsize=2)
def _without(model: Model, off: frozenset[Unit]) -> Model:
    return model.without(off) if off else model


def _inner_maps(workers: WorkerPool, model: Model, pixels: np.ndarray) -> Markup:
    return backbone.inner_maps(workers.call(rpc.backbone_maps, model, pixels))


def _nearest(state: UserState, model: Model, focus: Focus) -> Content:
    if not model.data_set.is_here:
        return _(NOT_HERE, data=model.data_set.title)
    count = 20_000 if model.architecture.pretrained else snapshots.affordable_count(model)
    ask, labels = state.account.workers.call_bulk, splits_of(model.experiment).training.labels
    cosines = ask(rpc.similarities, model, focus.stage.name, focus.sample.inputs, count)
    top, gallery = np.argsort(-cosines)[:12], Gallery(state, model.experiment, "training")
    title = _(
        "Of {count:,} training samples, this layer finds these most like it (cosine similarity)",
        count=len(cosines),
    )

    def caption(row: int) -> str:
        return f"{model.task.label_text(labels[row]):.12} {cosines[row]:.2f}"

    columns: dict[str, Column] = {_("Similarity"): lambda row: f"{cosines[row]:.2f}"}
    return (
        pictures.heading(title) + gallery.on_plane(top) + gallery.show(top, caption, columns, 110)
    )


def _subject(
    workers: WorkerPool, intact: Model, model: Model, sample: Sample, prediction: np.ndarray
) -> Markup:
    source, says, metric = model.data_set, model.task.prediction_text, model.task.metric
    if source.is_image:
        shown = pictures.picture(pictures.raw(sample.inputs, source.brightest), 84, _("The input"))
    else:
        shown = rows.as_inputs(model, sample.inputs)

    title = _("The network says {answer}.", answer=says(prediction))
    if sample.label is not None:
        words = {"answer": says(prediction), "label": model.task.label_text(sample.label)}
        title = _("The network says {answer}. It is labelled {label}.", **words)
    if model.task.picture_shape:
        shown += predictions.details(prediction, model.task, 84)
        title = _("The input, and what comes back")
    if model == intact:
        more = html.note(_("Click a layer or a map to go deeper. A slash marks a dead unit."))
    else:
        before = workers.call(rpc.predict, intact, sample.inputs[None])[0]
        table = [(_("Prediction"), says(before), says(prediction))]
        if source.is_here:
            was, now = (snapshots.predictions(workers, m, "validation") for m in (intact, model))
            about = _(
                "{metric} on {count:,} validation samples",
                metric=metric.label,
                count=len(now.samples),
            )
            table.append((about, metric.written(was.score, 1), metric.written(now.score, 1)))
        more = pictures.table(("", _("All on"), _("Now")), table)
    return html.side_by_side([shown, pictures.heading(title) + more], "np-layer")


def _sums(model: Model, focus: Focus, outputs: Weights) -> Panels:
    stage, names = focus.stage, _input_names(model, focus.stage)
    if stage.layer.comes_first:
        return {"detail": stage.layer.explanation}
    inputs = [
        model.standardised(focus.sample.inputs) if n == INPUT else outputs[n][0]
        for n in stage.reads
    ]
    given, detail = np.stack(inputs) if inputs[1:] else inputs[0], Markup()
    if stage.reads == (INPUT,) and model.data_set.is_standardised:
        detail = html.note(_("The input is first shifted and scaled, as it was in training."))
    view = sums(stage, model.weights, given, outputs[stage.name][0], focus.unit, model.task, names)
    if view is None:
        return {"detail": stage.layer.explanation}
    if stage.name == "output":
        detail = final_step(model, outputs["output"][0], outputs["prediction"][0])
    if "kernel" in stage.weight_shapes and stage.activation != "none" and given.ndim == 1:
        own = given @ model.weights[f"{stage.name}/kernel"] + model.weights[f"{stage.name}/bias"]
        title = _("Its activation function, with a dot for each unit's sum")
        detail += pictures.heading(title) + activation.graph(stage, own[:300])
    return {"sums": view, "detail": detail}


def _weights(model: Model, focus: Focus) -> Panels:
    stage = focus.stage
    values = model.weights.get(f"{stage.name}/kernel", model.weights.get(f"{stage.name}/gamma"))
    if values is None:
        text = _("This layer has no weights: it does the same before and after training.")
        return {"detail": text}
    detail = Markup()
    if weights.has_maps(stage):
        detail = weights.pictured(stage, values, focus.unit, focus.channel, model.task)
    elif values.ndim == 2 and (names := _input_names(model, stage)):
        own = values[:, focus.unit]
        bars = [(names[n], float(own[n])) for n in np.argsort(-np.abs(own))[: rows.MOST_BARS]]
        title = _(
            "{unit}: its largest weights", unit=weights.unit_name(stage, focus.unit, model.task)
        )
        detail = pictures.heading(title) + rows.signed_bars(bars, significant)
    figure = weights.histogram(values, _("Weight"))
    return {"detail": detail, "histogram": chart(figure, _("Histogram of the layer's weights"))}


def _input_names(model: Model, stage: Stage) -> list[str]:
    """Until the first dense layer has mixed them, a table's inputs have names."""
    stages, encoding = model.architecture.stages, model.architecture.encoding
    are_mixed = any(each.layer.window() is None for each in stages[: stages.index(stage)])
    return encoding.names() if encoding and not are_mixed else []


def _top_samples(state: UserState, model: Model, stats: UnitStats | None, focus: Focus) -> Content:
    if stats is None:
        return _(NOT_HERE, data=model.data_set.title)
    samples, text = snapshots.affordable(model, focus.split), model.task.label_text
    if stats.dead[focus.stage.name][focus.unit]:
        return _("It is dead: it gives zero for all {count:,} samples tried.", count=len(samples))
    title = _("Of {count:,} samples tried, these excite it most", count=len(samples))
    top = stats.top_rows[focus.stage.name][focus.unit]
    gallery = Gallery(state, model.experiment, focus.split)
    shown = gallery.show(top, lambda row: text(samples.labels[row]), side=84)
    return pictures.heading(title) + gallery.on_plane(top) + shown
