"""The Inside page's pictures."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from markupsafe import Markup

from playground.experiment import Stage
from playground.figures import pictures, weights
from playground.figures.explanations import evidence
from playground.figures.overview import Unit, overview
from playground.figures.sums import softmax_table, sums
from playground.locale import _
from playground.model.model import Model, UnitStats, Weights
from playground.runs.run import Run
from playground.runs.worker_pool import WorkerPool
from playground.ui.state.options import InsideView
from playground.ui.state.user_state import Sample, UserState
from playground.ui.widgets import model_previews, snapshots
from playground.ui.widgets.components import Content, chart, html
from playground.ui.widgets.live import Panels
from playground.ui.widgets.sample_gallery import MOST_FEATURES, Gallery, as_given, feature_note
from playground.workers import rpc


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


def panels(state: UserState, run: Run, focus: Focus) -> Panels:
    workers, intact = state.account.workers, run.model_at(focus.step)
    model, source, pixels = _without(intact, focus.off), intact.data_set, focus.sample.inputs
    outputs = workers.call(rpc.activations, model, pixels[None])
    stats = snapshots.unit_stats(state, run, focus.step, focus.split) if source.is_here else None
    dead = stats.dead if stats else dict.fromkeys(outputs, np.zeros(0, bool))
    result: Panels = {
        "subject": _subject(workers, intact, model, focus.sample, outputs["probabilities"][0]),
        "overview": overview(model, outputs, (focus.stage.name, focus.unit), dead),
    }
    if source.kind == "points":
        result["units"] = model_previews.boundary_and_units(workers, model)[1]

    match focus.view:
        case InsideView.SUMS:
            return result | _sums(model, focus, outputs)
        case InsideView.WEIGHTS:
            return result | _weights(model, focus)
        case InsideView.TOP_SAMPLES:
            return result | {"detail": _top_samples(state, intact, stats, focus)}
    label = int(outputs["probabilities"].argmax()) if focus.label is None else focus.label
    explanation = workers.call(rpc.explain, model, pixels, label)
    title = pictures.heading(_("Evidence for {name}", name=source.classes[label]))
    return result | {"detail": title + evidence(model, pixels, explanation)}


@lru_cache(maxsize=2)
def _without(model: Model, off: frozenset[Unit]) -> Model:
    return model.without(off) if off else model


def _subject(
    workers: WorkerPool, intact: Model, model: Model, sample: Sample, probabilities: np.ndarray
) -> Markup:
    source = model.data_set

    def says(shares: np.ndarray) -> str:
        return f"{source.classes[shares.argmax()]} ({shares.max():.1%})"

    if source.is_image:
        shown = pictures.picture(pictures.raw(sample.inputs, source.brightest), 84, _("The input"))
    else:
        rows = zip(source.features[:MOST_FEATURES], map(as_given, sample.inputs), strict=False)
        shown = html.scrolling(pictures.table((), rows), _("The input"))
        shown += feature_note(source.features)

    title = _("The network says {answer}.", answer=says(probabilities))
    if sample.label is not None:
        words = {"answer": says(probabilities), "label": source.classes[sample.label]}
        title = _("The network says {answer}. It is labelled {label}.", **words)
    if model == intact:
        more = html.note(_("Click a layer or a map to go deeper. A slash marks a dead unit."))
    else:
        before = workers.call(rpc.probabilities, intact, sample.inputs[None])[0]
        table = [(_("Prediction"), says(before), says(probabilities))]
        if source.is_here:
            was, now = (snapshots.predictions(workers, m, "validation") for m in (intact, model))
            about = _("Accuracy on {count:,} validation samples", count=len(now.samples))
            table.append((about, f"{was.accuracy:.1%}", f"{now.accuracy:.1%}"))
        more = pictures.table(("", _("All on"), _("Now")), table)
    return html.side_by_side([shown, pictures.heading(title) + more], "np-layer")


def _sums(model: Model, focus: Focus, outputs: Weights) -> Panels:
    stage, stages, classes = focus.stage, model.architecture.stages, model.data_set.classes
    if stage.name == stages[0].name:
        given = model.standardised(focus.sample.inputs)
        detail = html.note(_("The input is first shifted and scaled, as it was in training."))
    else:
        given, detail = outputs[stages[stages.index(stage) - 1].name][0], Markup()
    view = sums(stage, model.weights, given, outputs[stage.name][0], focus.unit, classes)
    if view is None:
        return {"detail": stage.layer.explanation}
    if stage.name == "output":
        detail = softmax_table(outputs["output"][0], outputs["probabilities"][0], classes)
    return {"sums": view, "detail": detail}


def _weights(model: Model, focus: Focus) -> Panels:
    stage = focus.stage
    values = model.weights.get(f"{stage.name}/kernel", model.weights.get(f"{stage.name}/gamma"))
    if values is None:
        text = _("This layer has no weights: it does the same before and after training.")
        return {"detail": text}
    has_maps, classes = weights.has_maps(stage), model.data_set.classes
    return {
        "detail": weights.pictured(stage, values, focus.unit, focus.channel, classes)
        if has_maps
        else "",
        "histogram": chart(weights.histogram(values), _("Histogram of the layer's weights")),
    }


def _top_samples(state: UserState, model: Model, stats: UnitStats | None, focus: Focus) -> Content:
    if stats is None:
        return _(
            "{data} is not on this computer. Add it on the Data page.", data=model.data_set.title
        )
    samples, classes = snapshots.affordable(model, focus.split), model.data_set.classes
    if stats.dead[focus.stage.name][focus.unit]:
        return _("It is dead: it gives zero for all {count:,} samples tried.", count=len(samples))
    title = _("Of {count:,} samples tried, these excite it most", count=len(samples))
    rows = stats.top_rows[focus.stage.name][focus.unit]
    gallery = Gallery(state, model.experiment, focus.split)
    shown = gallery.show(rows, lambda row: classes[samples.labels[row]], side=84)
    return pictures.heading(title) + gallery.on_plane(rows) + shown
