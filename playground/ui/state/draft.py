"""The experiment being edited. Each tab has its own, and the page's address holds it."""

from urllib.parse import urlencode

import streamlit as st

from playground.data import sizing
from playground.data.catalog import data_set
from playground.errors import PlaygroundError
from playground.experiment import Data, Experiment, serialization
from playground.experiment.recipes import DEFAULT, recipes
from playground.ui.state.user_state import lab, workspace
from playground.ui.widgets.components import mount, plain


def current() -> Experiment:
    return st.session_state.setdefault("draft", workspace().kept.draft)


def replace(experiment: Experiment) -> None:
    experiment = lab().with_own_data(experiment)
    data_set(experiment.data)  # refuses an unknown name
    st.session_state.draft = workspace().kept.draft = experiment


def change(section: str, **changes: object) -> None:
    replace(current().with_settings(section, **changes))


def use_data(name: str) -> None:
    """Other data keeps the network, unless that is for images and the data is not, or back."""
    before = current()
    source, after = lab().data_sets()[name], before
    if source.is_image != data_set(before.data).is_image:
        after = recipes()[DEFAULT if source.is_image else "spirals"].experiment
    usual_size = data_set(after.data).size
    after = after.changed(data=Data(name=name, validation_share=after.data.validation_share))
    if source.stored_at or not 0.5 < source.size / usual_size < 2:
        after = _scaled(after, source.size)
    if (after.layers, after.training) != (before.layers, before.training):
        st.toast("The settings have changed to suit this data.")
    replace(after)


def validation_share_for(size: int) -> float:
    return 0.2 if size < 10_000 else 0.05


def _scaled(experiment: Experiment, size: int) -> Experiment:
    """Three epochs teach nothing on fifty samples, and 150 take an hour on 60,000."""
    batch_size = 16 if size < 300 else 32 if size < 10_000 else 128
    experiment = experiment.with_settings("data", validation_share=validation_share_for(size))
    experiment = experiment.with_settings("training", batch_size=batch_size)
    epochs = round(1200 / sizing.steps_per_epoch(experiment))
    return experiment.with_settings("training", epochs=min(max(epochs, 3), 150))


def problem() -> PlaygroundError | None:
    """Why the draft cannot be trained, if it cannot."""
    try:
        sizing.check(current())
    except PlaygroundError as error:
        return error
    return None


def follow_address(page: str) -> None:
    """Take the draft from the link that opened this tab; from then on, keep the link up to date."""
    query = st.query_params.to_dict()
    if "draft" not in st.session_state and serialization.is_experiment(query):
        try:
            replace(serialization.from_query(query))
        except PlaygroundError as error:
            st.error(f"This link is damaged, so it was not opened. {plain(str(error))}")
    mount(
        "address", "address", {"query": urlencode(serialization.to_query(current())), "page": page}
    )
