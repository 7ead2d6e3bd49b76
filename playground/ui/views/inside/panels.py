"""The Inside page: an overview of every layer, and a closer look at one map or unit."""

from dataclasses import dataclass
from functools import lru_cache
from html import escape

import numpy as np
import streamlit as st

from playground.data.splits import splits_of
from playground.experiment import Stage
from playground.figures import pictures, weights
from playground.figures.explanations import evidence
from playground.figures.overview import Unit, overview
from playground.figures.sums import softmax_table, sums
from playground.model.model import Model, UnitStats, Weights
from playground.runs.run import Run
from playground.ui.server.live_feed import Panels
from playground.ui.state.user_state import Subject, lab, workspace
from playground.ui.widgets import model_previews as glimpses
from playground.ui.widgets import picture_input as canvas
from playground.ui.widgets import sample_gallery as subjects
from playground.ui.widgets import snapshots as moments
from playground.ui.widgets.components import chart
from playground.ui.widgets.controls import choice, control, listed, switch
from playground.ui.widgets.sample_gallery import own_inputs
from playground.workers import rpc

VIEWS = ["Sums", "Weights", "Excited by", "Why this answer"]


@dataclass(frozen=True)
class Focus:
    """All that the user has chosen on the page."""

    subject: Subject
    step: int
    stage: Stage
    unit: int
    off: frozenset[Unit]
    view: str
    channel: int = 0  # of a deep filter's input
    label: int | None = None  # the class to explain; None for the predicted one


def choose(model: Model) -> Subject:
    space, name, test = workspace(), model.experiment.data.name, splits_of(model.experiment).test
    options = ["Test sample"]
    options += ["My picture"] * model.data_set.is_image
    options += ["Chosen sample"] * bool(space.subject and space.subject.data == name)
    source = switch("Input", "input", options)
    if source == "Chosen sample" and space.subject:
        return space.subject
    if source == "My picture":
        with st.popover("Upload"):
            canvas.upload()
        if inputs := own_inputs(model):
            focus = space.picture.focus if space.picture else None
            return Subject(name, inputs[min(focus or 0, len(inputs) - 1)], None)
        st.page_link("pages/draw.py", label="Draw one first. This is a test sample.")
    row = choice(
        st.number_input,
        "Test sample number",
        "test-row",
        0,
        min_value=0,
        max_value=len(test) - 1,
        width=130,
        label_visibility="collapsed",
    )
    st.button(
        "Random",
        on_click=lambda: space.choices.update({"test-row": int(np.random.randint(len(test)))}),
    )
    return Subject(name, test.inputs[row], int(test.labels[row]))


def choose_unit(run: Run, model: Model) -> tuple[Stage, int, frozenset[Unit]]:
    choices, stages = workspace().choices, {each.name: each for each in model.architecture.stages}
    titles = {name: stage.title for name, stage in stages.items()}
    stage = stages[
        choice(st.selectbox, "Layer", "layer", next(iter(stages)), width=190, **listed(titles))
    ]
    word = "Map" if len(stage.output_shape) == 3 else "Unit"
    unit = (
        choice(
            st.number_input,
            word,
            "unit",
            1,
            min_value=1,
            max_value=stage.output_shape[-1],
            width=130,
        )
        - 1
    )

    key = f"off-{run.id}"
    off = choices.get(key, frozenset())
    if stage.name != "output":
        here = {(stage.name, unit)}
        control(
            st.toggle,
            "Switch off",
            "off",
            here <= off,
            lambda _: choices.update({key: off ^ here}),
            help="Makes it give zero, on this page only.",
        )
    if off:
        st.button("All on", on_click=lambda: choices.update({key: frozenset()}))
    return stage, unit, off


def pick_unit(pick: str) -> None:
    name, _, number = pick.partition(":")
    workspace().choices.update(layer=name, unit=int(number) + 1)


def view_options(model: Model, stage: Stage) -> tuple[str, int, int | None]:
    view, channel, label = switch("View", "inside-view", VIEWS), 1, None
    channels = stage.input_shape[-1]
    if view == "Weights" and weights.has_maps(stage) and channels > 1:
        lowest = 0 if stage.input_shape == model.data_set.shape else 1
        channel = choice(
            st.number_input,
            "Input channel" + ", or 0 for colour" * (not lowest),
            f"channel-{lowest}",
            lowest,
            min_value=lowest,
            max_value=channels,
            width=170,
        )
    if view == "Why this answer":
        names = {-1: "The predicted class", **dict(enumerate(model.data_set.classes))}
        label = choice(
            st.selectbox,
            "Evidence for",
            "evidence",
            -1,
            width=190,
            label_visibility="collapsed",
            **listed(names),
        )
    return view, channel - 1, None if label == -1 else label


def panels(run: Run, focus: Focus) -> Panels:
    intact = run.model_at(focus.step)
    model, inputs = _without(intact, focus.off), focus.subject.pixels[None]
    outputs = lab().call(rpc.activations, model, inputs)
    unit_stats = moments.unit_stats(run, focus.step)
    result: Panels = {
        "subject": _subject(intact, model, focus.subject, outputs["probabilities"][0]),
        "overview": overview(model, outputs, (focus.stage.name, focus.unit), unit_stats.dead),
    }
    if model.data_set.kind == "points":
        result["units"] = glimpses.boundary_and_units(model.experiment, model)[1]
    if focus.view == "Sums":
        return result | _sums(model, focus, outputs)
    if focus.view == "Weights":
        return result | _weights(model, focus)
    if focus.view == "Excited by":
        return result | {"detail": _favourites(intact, unit_stats, focus)}
    label = int(outputs["probabilities"].argmax()) if focus.label is None else focus.label
    explanation = lab().call(rpc.explain, model, inputs[0], label)
    title = pictures.heading(f"Evidence for {model.data_set.classes[label]}")
    return result | {"detail": title + evidence(model, inputs[0], explanation)}


@lru_cache(maxsize=2)
def _without(model: Model, off: frozenset[Unit]) -> Model:
    return model.without(off) if off else model


def _subject(intact: Model, model: Model, subject: Subject, probabilities: np.ndarray) -> str:
    source = model.data_set

    def says(shares: np.ndarray) -> str:
        return f"{source.classes[shares.argmax()]} ({shares.max():.1%})"

    if subject.pixels.ndim == 3:
        image = pictures.picture(pictures.raw(subject.pixels, source.brightest), 84, "The input")
    else:
        values = zip(source.features[:6], subject.pixels, strict=False)
        image = "<br>".join(f"{escape(name)} = {value:.3g}" for name, value in values)
    truth = "" if subject.label is None else f" It is labelled {source.classes[subject.label]}."
    text = pictures.heading(f"The network says {says(probabilities)}.{truth}")
    if model != intact:
        before = lab().call(rpc.probabilities, intact, subject.pixels[None])[0]
        was, now = (moments.answers_on_validation(each) for each in (intact, model))
        text += pictures.table(
            ("", "All on", "Now"),
            [
                ("Prediction", says(before), says(probabilities)),
                (
                    f"Accuracy on {len(now.samples):,} validation samples",
                    f"{was.accuracy:.1%}",
                    f"{now.accuracy:.1%}",
                ),
            ],
        )
    else:
        text += "<small>Click a layer or a map to go deeper. A slash marks a dead unit.</small>"
    return f'<div class="np-side np-layer"><div>{image}</div><div>{text}</div></div>'


def _sums(model: Model, focus: Focus, outputs: Weights) -> Panels:
    stage, stages = focus.stage, model.architecture.stages
    if stage.name == stages[0].name:
        given = model.standardised(focus.subject.pixels)
        note = "The input is first shifted and scaled, to a mean of 0 and a spread of 1."
    else:
        given, note = outputs[stages[stages.index(stage) - 1].name][0], ""
    if model.switched_off(stage.name):
        note += " What is switched off gives 0, whatever its sum."
    view = sums(stage, model.weights, given, outputs[stage.name][0], focus.unit)
    if view is None:
        return {"detail": escape(stage.layer.explanation)}
    if stage.name == "output":
        return {
            "sums": view,
            "detail": softmax_table(
                outputs["output"][0], outputs["probabilities"][0], model.data_set.classes
            ),
        }
    return {"sums": view, "detail": f"<small>{note}</small>"}


def _weights(model: Model, focus: Focus) -> Panels:
    stage = focus.stage
    values = model.weights.get(f"{stage.name}/kernel", model.weights.get(f"{stage.name}/gamma"))
    if values is None:
        return {"detail": "This layer has no weights: it does the same before and after training."}
    html = (
        weights.pictured(stage, values, focus.unit, focus.channel)
        if weights.has_maps(stage)
        else ""
    )
    return {
        "detail": html,
        "histogram": chart(weights.histogram(values), "Histogram of the layer's weights"),
    }


def _favourites(model: Model, unit_stats: UnitStats, focus: Focus) -> str:
    samples = moments.surveyed_samples(model)
    among = f"the first {len(samples):,} test samples"
    if unit_stats.dead[focus.stage.name][focus.unit]:
        return f"It is dead: it gives zero for every one of {among}."
    rows = unit_stats.top_rows[focus.stage.name][focus.unit]
    captions = (model.data_set.classes[label] for label in samples.labels[rows])
    title = pictures.heading(f"Of {among}, these excite it most")
    return title + subjects.gallery(model.experiment, "test", rows, captions, 84)
