"""The Data page's views of a data set."""

import numpy as np
import streamlit as st

from playground.data.catalog import data_set
from playground.data.dataset import DataSet
from playground.data.samples import Selection
from playground.data.splits import Splits, splits_of
from playground.experiment import Experiment
from playground.experiment.recipes import DEFAULT, recipes
from playground.figures import pictures
from playground.figures.counts import counts_figure
from playground.ui.state import draft
from playground.ui.state.user_state import lab, workspace
from playground.ui.views.train import sidebar as settings
from playground.ui.widgets import model_previews as glimpses
from playground.ui.widgets import sample_gallery as subjects
from playground.ui.widgets.components import chart, plain, show
from playground.ui.widgets.controls import act, choice, switch
from playground.ui.widgets.dataset_download import offer_download

PER_CLASS = 10


def look() -> None:
    """The data that the next run will learn from."""
    with st.container(horizontal=True, width=720):
        settings.data_choice()
    experiment = draft.current()
    source = data_set(experiment.data)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(plain(source.credit), width="content")
        if source.stored_at and source.is_here:
            with st.popover("Delete", icon=":material/delete:"):
                st.markdown(f"Delete {plain(source.title)}? This cannot be undone.")
                st.button("Delete for good", type="primary", on_click=act, args=(_delete,))
    if not offer_download(source):
        return
    splits = splits_of(experiment)
    left, right = st.columns(2, gap="medium")
    with left:
        if source.is_image:
            by_class(experiment)
        elif source.kind == "points":
            show(glimpses.boundary_and_units(experiment, None)[0], "points")
    with right if source.kind != "table" else left:
        if source.is_image:
            as_numbers(splits.training, source)
        else:
            st.markdown("**The first training samples, as the network gets them.**")
            show(
                pictures.feature_table(splits.training[:12], source.features, source.classes),
                "rows",
            )
    counts(splits, source)


def _delete() -> None:
    lab().delete_data(draft.current().data.name)
    draft.replace(recipes()[DEFAULT].experiment)


def counts(splits: Splits, source: DataSet) -> None:
    labels = {name.title(): samples.labels for name, samples in vars(splits).items()}
    show(
        chart(counts_figure(labels, source.classes), "Samples of each class in each split"),
        "counts",
    )


def by_class(experiment: Experiment) -> None:
    training, source = splits_of(experiment).training, data_set(experiment.data)
    can_inspect = (workspace().run or lab().reader).experiment.data.name == experiment.data.name
    with st.container(horizontal=True, vertical_alignment="center"):
        click = "see it inside the network" if can_inspect else "see its numbers"
        st.markdown(f"**Training samples, by label.** Click one to {click}.", width="stretch")
        if st.button("Show others", icon=":material/shuffle:"):
            st.session_state["shuffles"] = st.session_state.get("shuffles", 0) + 1
    order = np.random.default_rng(st.session_state.get("shuffles", 0)).permutation(len(training))
    rows = []
    for label, name in enumerate(source.classes):
        chosen = order[training.labels[order] == label][:PER_CLASS]
        rows.append(
            (name, subjects.gallery(experiment, "training", chosen, [""] * len(chosen), 42))
        )

    def pick(sample: str) -> None:
        workspace().choices["sample"] = int(sample.partition(":")[2])
        if can_inspect:
            subjects.inspect(experiment, sample)

    show(pictures.labelled(rows), "by-class", on_pick=pick)


def as_numbers(training: Selection, source: DataSet) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        text = st.empty()
        row = choice(
            st.number_input,
            "Sample",
            "sample",
            0,
            min_value=0,
            max_value=len(training) - 1,
            width=130,
            label_visibility="collapsed",
        )
    pixels, name = training[row : row + 1].inputs[0], plain(source.classes[training.labels[row]])
    text.markdown(
        f"**As the network gets it:** numbers from 0 to {source.brightest}, labelled {name}."
    )
    planes = ["Red", "Green", "Blue"]
    channel = planes.index(switch("Colour", "plane", planes)) if pixels.shape[-1] == 3 else 0
    show(pictures.numbers(pixels[..., channel], source.brightest), "numbers")
