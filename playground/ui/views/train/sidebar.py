"""The Train page's sidebar: a few settings at first sight, and the rest one click away."""

from functools import partial

import streamlit as st

from playground.data.catalog import data_set
from playground.data.splits import splits_of
from playground.errors import PlaygroundError
from playground.experiment import Augmentation, Data, Experiment, serialization
from playground.experiment.optimizers import OPTIMIZERS
from playground.experiment.recipes import recipes
from playground.figures import pictures
from playground.ui.server import downloads as files
from playground.ui.state import draft
from playground.ui.state.user_state import lab, workspace
from playground.ui.widgets.components import plain, show
from playground.ui.widgets.controls import choice, control, listed, setting
from playground.workers import rpc


def sidebar() -> None:
    experiment = draft.current()
    _recipe(experiment)
    data_choice()
    left, right = st.columns(2)
    with left:
        setting(experiment.training, "learning_rate", "training", _change_rate)
        _settings("training", "batch_size")
    with right:
        _settings("training", "optimizer", "epochs")

    sections = {
        "More about training": _training,
        "Against overfitting": _regularisation,
        "Data and splits": _data,
        "Augmentation": _augmentation,
        "Device": _device,
        "Save, open and share": _files,
    }
    if not data_set(experiment.data).is_image:
        del sections["Augmentation"]
    for title, draw in sections.items():
        # Only open sections are drawn, which keeps every click on the page quick.
        section = st.expander(title, key=f"section {title}", on_change="rerun")
        if section.open:
            with section:
                draw(experiment)


def data_choice() -> None:
    data, field = draft.current().data, Data.model_fields["name"]
    titles = {name: each.title for name, each in lab().data_sets().items()}
    titles.setdefault(data.name, data_set(data).title)
    control(
        st.selectbox,
        "Data",
        "data.name",
        data.name,
        draft.use_data,
        help=field.description,
        **listed(titles),
    )
    _settings("data", *data_set(data).settings)


def _settings(section: str, *names: str) -> None:
    for name in names:
        setting(getattr(draft.current(), section), name, section, partial(draft.change, section))


def _recipe(experiment: Experiment) -> None:
    recipe = recipes().get(experiment.name)
    is_unchanged = recipe and recipe.experiment == experiment
    control(
        st.selectbox,
        "Recipe",
        "recipe",
        experiment.name if is_unchanged else None,
        lambda name: draft.replace(recipes()[name].experiment if name else experiment),
        options=list(recipes()),
        placeholder=f"{experiment.name}, changed" if recipe else experiment.name,
        help="A ready-made experiment. Change anything in it.",
    )
    if recipe and is_unchanged:
        st.caption(recipe.lesson)


def _change_rate(learning_rate: float) -> None:
    draft.change("training", learning_rate=learning_rate)
    if (run := workspace().run) and not run.is_over:
        lab().command(
            run, lambda run: run.set_learning_rate(draft.current().training.learning_rate)
        )


def _training(experiment: Experiment) -> None:
    own = OPTIMIZERS[experiment.training.optimizer].settings
    _settings("training", "schedule", *own, "loss", "initializer", "seed")


def _regularisation(_: Experiment) -> None:
    _settings("training", "patience", "l1", "l2", "label_smoothing")


def _data(_: Experiment) -> None:
    _settings("data", "training_size", "label_noise", "validation_share")


def _augmentation(experiment: Experiment) -> None:
    source = data_set(experiment.data)
    _settings("augmentation", *(name for name in Augmentation.model_fields if name != "styles"))
    if experiment.augmentation.warps and source.is_here:
        originals = splits_of(experiment).training[:3].inputs
        with st.spinner("Making examples"):
            variants = lab().call(rpc.augmented, experiment, originals.repeat(4, axis=0))
        variants[::4] = originals
        st.caption("Each row: an original, then three ways that the network may see it.")
        rows = (
            pictures.gallery(
                (pictures.raw(each, source.brightest) for each in row), [""] * 4, side=41
            )
            for row in variants.reshape(-1, 4, *source.shape)
        )
        show("".join(rows), "augmentation-preview")
    if source.has_digits:
        from playground.data.builtin.generated_digits import (
            generated_digits,  # SciPy is slow to import
        )

        _settings("augmentation", "styles")
        if experiment.augmentation.styles:
            examples = generated_digits(
                20, source.shape[0], source.brightest, experiment.training.seed
            )
            show(
                pictures.gallery(
                    (pictures.raw(each, source.brightest) for each in examples.inputs),
                    [""] * 20,
                    32,
                ),
                "styles-preview",
            )


def _device(_: Experiment) -> None:
    devices = lab().workshop.devices
    choice(
        st.radio,
        "Train on",
        "device",
        "Fastest",
        options=["Fastest", *devices],
        help="For the next run.",
    )
    if "GPU" not in devices:
        st.caption("No GPU was found." if devices else "Still looking for a GPU.")


def _files(experiment: Experiment) -> None:
    st.caption("This page's address holds the whole experiment. Copy it to share it.")
    files.offer("Save as TOML", "experiment.toml", serialization.to_toml(experiment).encode)
    st.file_uploader(
        "Open a TOML file", type="toml", key="toml", on_change=_open_file, max_upload_size=1
    )
    if message := st.session_state.pop("toml-problem", None):
        st.error(plain(message))


def _open_file() -> None:
    if file := st.session_state.toml:
        try:
            draft.replace(serialization.from_toml(file.getvalue()))
        except PlaygroundError as error:
            st.session_state["toml-problem"] = str(error)
