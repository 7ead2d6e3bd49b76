"""The Data page's views of a data set."""

import numpy as np
import streamlit as st

from playground.data.catalog import DataSet
from playground.data.samples import Samples
from playground.data.splits import Splits
from playground.figures import pictures
from playground.figures.counts import counts_figure
from playground.ui.components import chart, plain, show
from playground.ui.form import switch

PER_CLASS = 10


def counts(splits: Splits, source: DataSet) -> None:
    labels = {name.title(): samples.labels for name, samples in vars(splits).items()}
    show(
        chart(counts_figure(labels, source.classes), "Samples of each class in each split"),
        "counts",
    )


def by_class(training: Samples, source: DataSet) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            "**Training samples, by label.** Click one to see its numbers.", width="stretch"
        )
        if st.button("Show others", icon=":material/shuffle:"):
            st.session_state["shuffles"] = st.session_state.get("shuffles", 0) + 1
    order = np.random.default_rng(st.session_state.get("shuffles", 0)).permutation(len(training))
    rows = []
    for label, name in enumerate(source.classes):
        chosen = order[training.labels[order] == label][:PER_CLASS]
        images = (pictures.raw(image, source.brightest) for image in training.inputs[chosen])
        rows.append((name, pictures.gallery(images, [""] * len(chosen), 48, picks=chosen)))
    show(
        pictures.labelled(rows),
        "by-class",
        on_pick=lambda row: st.session_state.update({"sample": int(row)}),
    )


def as_numbers(training: Samples, source: DataSet) -> None:
    row = st.session_state.get("sample", 0) % len(training)
    pixels, name = training.inputs[row], source.classes[training.labels[row]]
    st.markdown(
        f"**One image as the network gets it:** numbers from 0 to {source.brightest}, labelled {plain(name)}."
    )
    planes = ["Red", "Green", "Blue"]
    channel = planes.index(switch("Colour", "plane", planes)) if pixels.shape[-1] == 3 else 0
    show(pictures.numbers(pixels[..., channel], source.brightest), "numbers")


def as_table(training: Samples, source: DataSet) -> None:
    st.markdown("**The first training samples, as the network gets them.**")
    first = training[:8]
    columns = dict(zip(source.features, first.inputs.T, strict=True))
    st.dataframe({**columns, "label": [source.classes[label] for label in first.labels]})
