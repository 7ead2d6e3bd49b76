"""The experiment being edited. Each tab has its own, and the page's address holds it."""

from urllib.parse import urlencode

import streamlit as st

from playground.data import sizing
from playground.data.catalog import data_set
from playground.errors import PlaygroundError
from playground.experiment import Experiment, formats
from playground.ui.components import mount, plain
from playground.ui.workspace import workspace


def current() -> Experiment:
    return st.session_state.setdefault("draft", workspace().draft)


def replace(experiment: Experiment) -> None:
    data_set(experiment.data)  # refuses an unknown name
    st.session_state.draft = workspace().draft = experiment


def change(section: str, **changes: object) -> None:
    replace(current().with_settings(section, **changes))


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
    if "draft" not in st.session_state and formats.is_experiment(query):
        try:
            replace(formats.from_query(query))
        except PlaygroundError as error:
            st.error(f"This link is damaged, so it was not opened. {plain(str(error))}")
    mount("address", "address", {"query": urlencode(formats.to_query(current())), "page": page})
