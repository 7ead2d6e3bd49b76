"""The Draw page: what the network makes of the user's picture, and ways to probe why."""

from dataclasses import dataclass, field, replace

import numpy as np
import streamlit as st

from playground.data.preprocessing.disturbance import Disturbance
from playground.data.preprocessing.images import Detection, Steps
from playground.errors import PlaygroundError
from playground.figures import pictures, predictions
from playground.figures.overview import path_through
from playground.model.model import Model
from playground.runs.run import Run
from playground.ui.server.live_feed import Panels
from playground.ui.state.picture import Picture
from playground.ui.state.user_state import lab
from playground.ui.widgets.controls import choice, listed
from playground.ui.widgets.run_picker import openable
from playground.workers import rpc

STEP_LABELS = {
    "ink": ("Find the ink", "Light ink on black, without the paper, its lines or its shadows."),
    "crop": ("Cut out the digit", "So that its size and place on the page do not matter."),
    "pen": ("Even out the pen", "Thicken or thin the strokes to those that the network knows."),
    "centre": ("Centre by mass", "Put the middle of the ink in the middle of the image."),
}


@dataclass(frozen=True)
class Probe:
    """How the user is meddling with the picture."""

    steps: Steps = field(default_factory=Steps)
    disturbance: Disturbance = field(default_factory=Disturbance)


def step_switches() -> Steps:
    return Steps(
        **{
            name: choice(st.toggle, label, f"step-{name}", True, help=why)
            for name, (label, why) in STEP_LABELS.items()
        }
    )


def disturbance_sliders(side: int) -> Disturbance:
    reach = {"min_value": -(side // 4), "max_value": side // 4}
    left, right = st.columns(2)
    with left:
        across = choice(st.slider, "Shift right", f"right-{side}", 0, **reach)
        turn = choice(
            st.slider, "Rotate", "turn", 0, min_value=-90, max_value=90, step=5, format="%d°"
        )
    with right:
        down = choice(st.slider, "Shift down", f"down-{side}", 0, **reach)
        noise = choice(st.slider, "Noise", "noise", 0.0, min_value=0.0, max_value=0.6, step=0.05)
    return Disturbance(across, down, turn, noise)


def other_runs(run: Run) -> tuple[Run, ...]:
    names = {id: name for id, name in lab().names().items() if id != run.id}
    if not names:
        st.caption("Train another network, and you can ask both side by side.")
        return ()
    chosen = choice(
        st.multiselect,
        "Also ask",
        "others",
        [],
        max_selections=4,
        placeholder="Other runs",
        **listed(names),
    )
    return tuple(run for run in openable(chosen) if run.state)


def read(model: Model, picture: Picture, probe: Probe) -> tuple[list[Detection], np.ndarray]:
    source = model.data_set
    found = [
        replace(each, pixels=probe.disturbance.apply(each.pixels, source.brightest))
        for each in picture.prepared(source, probe.steps)
    ]
    if not found:
        raise PlaygroundError("There is no ink in this picture. Use a darker pen, or more light.")
    return found, lab().call(rpc.probabilities, model, np.stack([each.pixels for each in found]))


def panels(
    run: Run, picture: Picture | None, probe: Probe, others: tuple[Run, ...], view: str
) -> Panels:
    model = run.latest()
    nothing: Panels = {"answer": "", "others": "", "view": ""}
    source = model.data_set
    if picture is None:
        what = "a digit, or several" if source.has_digits else "one of its classes"
        wish = f"Draw {what}. The answer comes when you lift the pen."
        return {**nothing, "answer": wish if source.kind == "ink" else "Choose a picture."}
    try:
        found, probabilities = read(model, picture, probe)
    except PlaygroundError as error:
        return {**nothing, "answer": pictures.hint(str(error))}

    focus = picture.focus
    if focus is None or focus >= len(found):
        focus = predictions.least_sure(probabilities)
    answer = predictions.verdict(probabilities, source.classes)
    if len(found) > 1 or picture.is_photo:
        answer += predictions.boxed(picture.image, found, probabilities, source.classes)
    if len(found) > 1:
        answer += pictures.heading(f"Digit {focus + 1} of {len(found)}. Click a box for another.")
    return {
        "answer": answer + pictures.bars(probabilities[focus], source.classes),
        "others": _second_opinions((run, *others), picture, probe) if others else "",
        "view": _view(view, model, found[focus]),
    }


def _second_opinions(runs: tuple[Run, ...], picture: Picture, probe: Probe) -> str:
    rows = []
    for run in runs:
        try:
            probabilities = read(run.latest(), picture, probe)[1]
        except PlaygroundError:
            rows.append((run.name, "cannot read it", ""))
            continue
        label = predictions.label_of(probabilities, run.latest().data_set.classes)
        rows.append((run.name, label, f"{probabilities.max(axis=1).min():.0%}"))
    return pictures.table(("Run", "Prediction", "Confidence"), rows)


def _view(view: str, model: Model, found: Detection) -> str:
    if view == "Layers":
        return path_through(model, lab().call(rpc.activations, model, found.pixels[None]))
    image = pictures.raw(found.pixels, model.data_set.brightest)
    seen = pictures.heading(f"What the network sees: {image.width}×{image.height} pixels")
    seen += pictures.gallery([image], ["Click to look inside"], 168, picks=["inside"])
    if view != "Steps":
        return seen
    steps = "".join(
        f"<figure>{predictions.stage(ink, label)}<figcaption>{label}</figcaption></figure>"
        for ink, (label, _) in zip(found.stages, STEP_LABELS.values(), strict=True)
    )
    return f'<div class="np-gallery">{steps}</div>{seen}'
