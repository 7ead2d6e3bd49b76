"""The draft's settings: a few at first sight, and the rest one click away."""

from functools import partial
from typing import Any
from urllib.parse import urlencode

import streamlit as st
from markupsafe import Markup

from playground.data.catalog import data_set
from playground.data.recipe_choice import is_self_fitting, logarithms
from playground.data.sizing import architecture_of, suited
from playground.data.splits import splits_of
from playground.experiment import Augmentation, serialization
from playground.experiment.optimizers import OPTIMIZERS
from playground.experiment.recipes import recipes
from playground.exports import file_stem
from playground.figures import pictures
from playground.locale import _
from playground.runs.run import name_for
from playground.ui.state import draft
from playground.ui.state.options import Control
from playground.ui.state.session import Session
from playground.ui.state.user_state import UserState
from playground.ui.widgets import components
from playground.ui.widgets.binding import Binding, option
from playground.ui.widgets.controls import button, control, multiselect, radio, select, uploader
from playground.ui.widgets.dataset_picker import dataset_picker
from playground.ui.widgets.settings import setting
from playground.workers import rpc


def show(session: Session) -> None:
    state, hidden = session.state, session.hidden
    if Control.RECIPE not in hidden:
        _recipe(state)
    if Control.DATA not in hidden:
        dataset_picker(state)
    pairs = ("learning_rate", "batch_size"), ("optimizer", "epochs")
    for column, names in zip(st.columns(2), pairs, strict=True):
        with column:
            _settings(state, "training", *(name for name in names if name not in hidden))
    if hidden:
        button(_("Show all controls"), setattr, session, "hidden", (), type="tertiary")
    if Control.MORE not in hidden:
        _more(state)


def _more(state: UserState) -> None:
    sections = {
        _training: _("More about training"),
        _regularisation: _("Against overfitting"),
        _data: _("Data and splits"),
        _augmentation: _("Augmentation"),
        _device: _("Device"),
        _files: _("Save, open and share"),
    }
    if not data_set(state.draft.data).is_image or architecture_of(state.draft).backbone:
        del sections[_augmentation]
    for draw, title in sections.items():
        # Only open sections are drawn, which keeps every click on the page quick.
        section = st.expander(title, key=f"section{draw.__name__}", on_change="rerun")
        if section.open:
            with section:
                draw(state)


def _settings(state: UserState, section: str, *names: str) -> None:
    for name in names:
        change = partial(draft.change, state, section)
        setting(getattr(state.draft, section), name, section, change)


def _recipe(state: UserState) -> None:
    experiment = state.draft
    recipe = recipes().get(experiment.name)
    is_unchanged = recipe and (recipe.experiment == experiment or is_self_fitting(experiment))
    if name_for(experiment) != experiment.name:
        placeholder = _("Your own settings")
    else:
        placeholder = _("{name}, changed", name=experiment.name) if recipe else experiment.name
    select(
        _("Recipe"),
        Binding(
            "recipe", experiment.name if is_unchanged else "", partial(draft.use_recipe, state)
        ),
        {name: name for name in recipes()},
        placeholder=placeholder,
        help=_("A ready-made experiment. Change anything in it."),
    )
    if recipe and is_unchanged:
        st.caption(str(recipe.lesson))


def _training(state: UserState) -> None:
    own = OPTIMIZERS[state.draft.training.optimizer].settings
    _settings(state, "training", "schedule", *own)
    change, task = partial(draft.change, state, "training"), data_set(state.draft.data).task
    setting(state.draft.training, "loss", "training", change, only=task.losses)
    _settings(state, "training", "initializer", "seed")


def _regularisation(state: UserState) -> None:
    unused = data_set(state.draft.data).task.unused_settings
    names = "patience", "l1", "l2", "label_smoothing"
    _settings(state, "training", *(name for name in names if name not in unused))


def _data(state: UserState) -> None:
    data, source = state.draft.data, data_set(state.draft.data)
    if source.is_image:
        setting(data, "target", "data", partial(_set_target, state))
    _settings(state, "data", "training_size", *["label_noise"] * (not source.task.picture_shape))
    if source.validation_size:
        st.caption(_("Its validation split is fixed, so that no burst of frames is divided."))
    else:
        _settings(state, "data", "validation_share")
    if source.kind == "table" and source.is_here and (logs := logarithms(data.changed(inputs=""))):
        change = partial(draft.change, state, "data", "inputs")
        binding = Binding("logarithms", bool(data.inputs), lambda is_on: change(logs * is_on))
        help = _("A column with a few huge values also gives its logarithm as an input.")
        control(st.toggle, _("Logarithms of skewed columns"), binding, help=help)


def _set_target(state: UserState, name: str, value: str) -> None:
    draft.replace(state, suited(state.draft.with_settings("data", **{name: value})))


def _augmentation(state: UserState) -> None:
    experiment, source = state.draft, data_set(state.draft.data)

    def gallery(images: Any, side: int) -> str:
        shown = (pictures.raw(each, source.brightest) for each in images)
        return pictures.gallery(shown, [""] * len(images), side)

    if source.task.picture_shape:
        _settings(state, "augmentation", "input_noise")
        return
    _settings(state, "augmentation", *(n for n in Augmentation.model_fields if n != "styles"))
    if experiment.augmentation.warps and source.is_here:
        originals = splits_of(experiment).training[:3].inputs
        with st.spinner(_("Making examples")):
            repeated = originals.repeat(4, axis=0)
            variants = state.account.workers.call(rpc.augmented, experiment, repeated)
        variants[::4] = originals
        st.caption(_("Each row: an original, then three ways that the network may see it."))
        rows = (gallery(row, 41) for row in variants.reshape(-1, 4, *source.shape))
        components.show(Markup().join(rows), "augmentation-preview")
    if source.has_digits:
        from playground.data.builtin.generated_digits import generated_digits  # it needs SciPy

        _settings(state, "augmentation", "styles")
        if experiment.augmentation.styles:
            seed = experiment.training.seed
            examples = generated_digits(20, source.shape[0], source.brightest, seed)
            components.show(gallery(examples.inputs, 32), "styles-preview")


def _device(state: UserState) -> None:
    devices = state.account.workers.devices
    choices = {"": _("Fastest")} | {device: device for device in devices}
    binding = option(state.options.train, "device")
    radio(_("Train on"), binding, choices, help=_("For the next run."))
    if problem := state.account.workers.gpu_problem:
        st.caption(components.plain(problem))
    elif "GPU" not in devices:
        st.caption(_("No GPU was found.") if devices else _("Still looking for a GPU."))


def _files(state: UserState) -> None:
    def open_file(file: Any) -> None:
        draft.replace(state, serialization.from_toml(file.getvalue()))

    st.caption(_("This page's address holds the whole experiment. Copy it to share it."))
    binding = option(state.options.train, "to_hide")
    if hidden := multiselect(
        _("Hide, in a link for a lesson"), binding, Control.labels(), placeholder=_("Nothing")
    ):
        query = urlencode({"hide": ",".join(hidden)} | serialization.to_query(state.draft))
        st.code(f"{st.context.url or ''}?{query}", language=None)
    name, text = f"{file_stem(name_for(state.draft))}.toml", serialization.to_toml(state.draft)
    components.download_link(_("Save as TOML"), "toml", name, text.encode)
    look = {"type": "toml", "max_upload_size": 1}
    uploader(st.file_uploader, _("Open a TOML file"), "toml", open_file, **look)
