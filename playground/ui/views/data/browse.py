"""The data that the next run will learn from."""

from functools import partial

import numpy as np
import streamlit as st
from markupsafe import Markup

from playground.data.catalog import data_set
from playground.data.dataset import DataSet
from playground.data.samples import Selection
from playground.data.splits import splits_of
from playground.experiment import Experiment
from playground.figures import pictures
from playground.figures.counts import counts_figure
from playground.figures.palettes import palette_for
from playground.figures.rows import sample_table
from playground.locale import _
from playground.ui.state import collecting, draft
from playground.ui.state.options import Page
from playground.ui.state.session import Session
from playground.ui.state.user_state import UserState
from playground.ui.widgets import components, model_previews
from playground.ui.widgets.binding import Binding, option
from playground.ui.widgets.components import chart, plain
from playground.ui.widgets.controls import button, confirmation, control, switch
from playground.ui.widgets.dataset_picker import data_titles, dataset_picker
from playground.ui.widgets.downloading import require_data
from playground.ui.widgets.sample_gallery import Gallery

PER_CLASS = 10
MOST_NUMBERS = 32  # across


def show(session: Session) -> None:
    state, experiment = session.state, session.state.draft
    source = data_set(experiment.data)
    with st.container(horizontal=True, width=720):
        dataset_picker(state)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(plain(source.credit), width="content")
        if state.account.datasets.owns(experiment.data.name):
            _manage(state, experiment.data.name, source)
    if not require_data(state, source):
        return

    splits = splits_of(experiment)
    if source.kind == "table":
        _rows(state, experiment)
    else:
        left, right = st.columns(2, gap="medium")
        with left:
            if source.is_image:
                _by_class(state, experiment)
            else:
                components.show(model_previews.points(experiment), "points")
        with right:
            if source.is_image:
                _as_numbers(state, splits.training, source)
            else:
                _rows(state, experiment)
    figure = counts_figure(
        {name: each.labels for name, each in vars(splits).items()}, source.task.labelling
    )
    components.show(chart(figure, _("Samples with each label in each split")), "counts")


def _manage(state: UserState, name: str, source: DataSet) -> None:
    with st.popover(_("Rename")):
        rename = partial(state.account.datasets.rename, name)
        binding = Binding(f"title {name}", str(source.title), rename)
        control(st.text_input, _("Name"), binding, max_chars=60)
    if (
        source.has_large_photos
        and source.classes
        and source.shape[2] == 3
        and source.brightest == 255
    ):
        help = _("Its photos take the place of those on the cards. Undo brings those back.")
        button(_("Add to it"), collecting.open_data, state, name, help=help)
    question, names = _("Delete this data? This cannot be undone."), [data_titles(state)[name]]
    look = {"icon": ":material/delete:"}
    confirmation(_("Delete"), question, names, _("Delete for good"), _delete, state, name, **look)


def _delete(state: UserState, name: str) -> None:
    state.account.datasets.delete(name)
    state.corrections.pop(name, None)
    state.options.draw.rows.pop(name, None)
    draft.ensure_data(state)
    draft.forget_missing_data(state)


def _can_open(state: UserState, experiment: Experiment) -> bool:
    return data_set(state.run_or_reader.experiment.data) == data_set(experiment.data)


def _rows(state: UserState, experiment: Experiment) -> None:
    gallery, training = Gallery(state, experiment, "training"), splits_of(experiment).training

    def table(rows: np.ndarray) -> Markup:
        if _can_open(state, experiment):
            return gallery.show(rows)
        source = data_set(experiment.data)
        return sample_table(training[rows], source)

    st.markdown(_("**The training samples.**"))
    content = gallery.paged(experiment.data.name, np.arange(len(training)), 12, table)
    components.show(content, "rows", gallery.pick)


def _by_class(state: UserState, experiment: Experiment) -> None:
    training, options = splits_of(experiment).training, state.options.data
    gallery, can_open = Gallery(state, experiment, "training"), _can_open(state, experiment)

    def shuffle() -> None:
        options.shuffles += 1

    def pick(sample: str) -> Page | None:
        options.row = int(sample.partition(":")[2])
        return gallery.pick(sample) if can_open else None

    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            _("**Training samples, by label.** Click one to see it inside the network.")
            if can_open
            else _("**Training samples, by label.** Click one to see its numbers."),
            width="stretch",
        )
        button(_("Show others"), shuffle, repeatable=True, icon=":material/shuffle:")
    order = np.random.default_rng(options.shuffles).permutation(len(training))
    palette = palette_for(data_set(experiment.data).task, training.labels)
    groups = palette.groups(training.labels)[order]
    rows = [
        (name, gallery.show(order[groups == group][:PER_CLASS], side=42))
        for group, (name, _colour) in enumerate(palette.key())
    ]
    components.show(pictures.labelled(rows), "by-class", on_pick=pick)


def _as_numbers(state: UserState, training: Selection, source: DataSet) -> None:
    options, channel = state.options.data, 0
    with st.container(horizontal=True, vertical_alignment="center"):
        text = st.empty()
        look = {"max_value": len(training) - 1, "width": 130, "label_visibility": "collapsed"}
        row = control(st.number_input, _("Sample"), option(options, "row"), min_value=0, **look)
    pixels = training[row : row + 1].inputs[0]
    text.markdown(
        _(
            "**As the network gets it:** numbers from 0 to {brightest}, labelled {label}.",
            brightest=source.brightest,
            label=plain(source.task.label_text(training.labels[row])),
        )
    )
    if pixels.shape[-1] == 3:
        colours = dict(enumerate([_("Red"), _("Green"), _("Blue")]))
        channel = switch(_("Colour"), option(options, "channel"), colours)
    if max(pixels.shape) > MOST_NUMBERS:
        st.caption(
            _(
                "The top left corner, of {height}×{width}.",
                height=pixels.shape[0],
                width=pixels.shape[1],
            )
        )
    corner = pixels[:MOST_NUMBERS, :MOST_NUMBERS, channel]
    components.show(pictures.numbers(corner, source.brightest), "numbers")
