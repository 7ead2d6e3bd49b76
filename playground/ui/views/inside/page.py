"""An overview of every layer, and a closer look at one map or unit."""

import random
from functools import partial

import streamlit as st

from playground.data.splits import splits_of
from playground.experiment import Stage
from playground.experiment.blocks import Attend
from playground.figures import weights
from playground.locale import Text, _
from playground.model.model import Model
from playground.ui.state import picture
from playground.ui.state.options import GradientOf, InputSource, InsideView, Page
from playground.ui.state.session import Session
from playground.ui.state.user_state import Sample, UserState
from playground.ui.views.inside.attention import AttentionView
from playground.ui.views.inside.gradient import GradientView, controls
from playground.ui.views.inside.panels import Focus, panels
from playground.ui.widgets import components, loss_surface, picture_input
from playground.ui.widgets.binding import Binding, option
from playground.ui.widgets.controls import button, control, select, switch
from playground.ui.widgets.downloading import require_backbone, require_data
from playground.ui.widgets.live import Live
from playground.ui.widgets.run_picker import has_weights, heading
from playground.ui.widgets.sample_gallery import Gallery
from playground.ui.widgets.snapshots import step_slider


def show(session: Session) -> None:
    state, run = session.state, session.state.run_or_reader
    with heading(state, _("Inside the network"), run):
        pass
    if not (has_weights(state, run) and require_backbone(state, run.experiment)):
        return
    model = run.latest()
    has_row = state.chosen_sample and state.chosen_sample[0] == model.data_set
    if not (model.data_set.is_image or has_row or require_data(state, model.data_set)):
        return
    split = state.account.holdout.split_to_show(run.experiment)

    left, right = st.columns([1.15, 1], gap="medium")
    with left, st.container(horizontal=True, vertical_alignment="center"):
        sample = _choose_input(state, model, split)
    if sample is None:
        return
    with right:
        options = state.options.inside
        is_next_step = (
            options.view is InsideView.GRADIENT and options.gradient_of is GradientOf.BATCH
        )
        step = None if is_next_step else step_slider(state, run)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            stage, unit = _choose_unit(state, model)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            view, channel, label = _choose_view(state, model, stage)
            if view is InsideView.GRADIENT:
                controls(state, run)

    gradient = None
    if view is InsideView.GRADIENT:
        gradient = GradientView(state, run, step, sample, stage, unit)
    attention = None
    if view is InsideView.SUMS and isinstance(stage.layer, Attend) and model.data_set.is_image:
        attention = AttentionView(options, stage, sample.inputs, model.data_set.brightest)
    off = frozenset() if gradient else state.options.run.switched_off
    focus = Focus(sample, split, step, stage, unit, off, view, channel, label, gradient, attention)
    live = Live(
        lambda: panels(state, run, focus),
        [run],
        2,
        pointed.point if (pointed := gradient or attention) else None,
    )
    with left:
        live.place("subject")
        with st.container(key="scrolling"):
            live.place("overview", on_pick=partial(_pick_unit, state))
    with right:
        live.place("sums")
        live.place("detail", on_pick=Gallery(state, run.experiment, split).pick)
        live.place("histogram")
        live.place("surface", on_pick=partial(loss_surface.start_at, state, run.experiment))
        if attention:
            live.place("attention", on_pick=attention.choose_head)
        if gradient:
            live.place("pointer", on_pick=gradient.hold)
            live.place("causes", on_pick=gradient.follow)
    live.place("units", on_pick=partial(_pick_unit, state))
    if view is InsideView.SURFACE and not {"surface", "detail"} & {*live.panels}:
        with right:
            components.show(loss_surface.of_slice(state.account.workers, run), "slice")


def _choose_input(state: UserState, model: Model, split: str) -> Sample | None:
    source, options = model.data_set, state.options.inside
    data, chosen = state.chosen_sample or (None, None)
    choices: dict[InputSource, Text] = {}
    if source.is_here:
        choices[InputSource.SPLIT] = _("Test sample") if split == "test" else _("Validation sample")
    if source.is_image:
        choices[InputSource.PICTURE] = InputSource.PICTURE.label
    if data == source:
        choices[InputSource.CHOSEN] = InputSource.CHOSEN.label

    match switch(_("Input"), option(options, "source"), choices):
        case InputSource.CHOSEN:
            return chosen
        case InputSource.PICTURE:
            return _own_picture(state, model)
    samples = getattr(splits_of(model.experiment), split)
    look = {"max_value": len(samples) - 1, "width": 130, "label_visibility": "collapsed"}
    row = control(st.number_input, _("Sample number"), option(options, "row"), min_value=0, **look)
    button(_("Random"), _pick_at_random, state, len(samples), repeatable=True)
    return Sample(samples.inputs[row], samples.labels[row].item())


def _own_picture(state: UserState, model: Model) -> Sample | None:
    with st.popover(_("Upload")):
        picture_input.photo_input(state.photo, partial(picture_input.use_photo, state))
    if reading := picture.reading_if_any(state, model):
        st.caption(_("As the Draw page gives it to the network."))
        return Sample(reading.detections[reading.focus].pixels, None)
    button(_("Draw or upload one first"), Page, Page.DRAW)
    return None


def _pick_at_random(state: UserState, count: int) -> None:
    state.options.inside.row = random.randrange(count)


def _choose_unit(state: UserState, model: Model) -> tuple[Stage, int]:
    options, stages = state.options.inside, {each.name: each for each in model.architecture.stages}
    titles = {name: stage.title for name, stage in stages.items()}
    stage = stages[select(_("Layer"), option(options, "layer"), titles, width=190)]
    count, binding = stage.output_shape[-1], option(options, "unit")
    if stage.name == "output" and model.task.outputs:
        names = dict(enumerate(model.task.outputs, start=1))
        return stage, select(_("Output"), binding, names, width=130) - 1

    word = _("Map") if len(stage.output_shape) == 3 else _("Unit")
    unit = control(st.number_input, word, binding, min_value=1, max_value=count, width=130) - 1
    if options.view is InsideView.GRADIENT:  # which is of the whole network
        return stage, unit
    this, run_options = (stage.name, unit), state.options.run

    def set_off(is_off: bool) -> None:
        others = run_options.switched_off - {this}
        run_options.switched_off = others | {this} if is_off else others

    binding = Binding(f"off {this}", this in run_options.switched_off, set_off)
    control(st.toggle, _("Switch off"), binding, help=_("Makes it give zero, on this page only."))
    if run_options.switched_off:
        button(_("All on"), setattr, run_options, "switched_off", frozenset())
    return stage, unit


def _pick_unit(state: UserState, pick: str) -> None:
    name, number, *_row = pick.split(":")
    if name not in ("layer", "input"):  # those change the network, and only on the Train page
        state.options.inside.layer, state.options.inside.unit = name, int(number) + 1


def _choose_view(
    state: UserState, model: Model, stage: Stage
) -> tuple[InsideView, int, int | None]:
    options, channel, label = state.options.inside, 1, -1
    views = InsideView.labels()
    if model.task.picture_shape:  # it has no one answer to explain
        del views[InsideView.EXPLANATION]
    view = switch(_("View"), option(options, "view"), views)
    if view is InsideView.WEIGHTS and weights.has_maps(stage) and stage.input_shape[-1] > 1:
        is_colour = stage.input_shape == model.data_set.shape
        channel = control(
            st.number_input,
            _("Input channel, or 0 for colour") if is_colour else _("Input channel"),
            option(options, "channel"),
            min_value=0 if is_colour else 1,
            max_value=stage.input_shape[-1],
            width=170,
        )
    if view is InsideView.EXPLANATION and model.task.classes:
        names = {-1: _("The predicted class"), **dict(enumerate(model.data_set.classes))}
        look = {"width": 190, "label_visibility": "collapsed"}
        label = select(_("Evidence for"), option(options, "evidence_for"), names, **look)
    return view, channel - 1, None if label == -1 else label
