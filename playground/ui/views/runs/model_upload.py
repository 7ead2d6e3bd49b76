"""Opening a .keras file, and asking what it expects where the file does not say."""

from pathlib import Path

import streamlit as st

from playground.data.splits import splits_of
from playground.errors import PlaygroundError
from playground.limits import limits
from playground.model.keras_file import read_file
from playground.model.model import Model
from playground.runs import model_import
from playground.ui.state.user_state import lab, workspace
from playground.ui.widgets.components import plain


def importer() -> None:
    upload = st.file_uploader(
        "A .keras file, from this app or from your own notebook",
        type="keras",
        max_upload_size=min(200, limits().upload_megabytes),
    )
    if upload is None:
        return
    name = Path(upload.name).stem
    try:
        if st.session_state.get("model-file", (None,))[0] != upload.file_id:
            with st.spinner("Reading it, and trying it on the data here"):
                file = read_file(upload, lab().data_name)
                here = model_import.at_hand(lab().data_sets())
                found = (
                    []
                    if file.experiment
                    else model_import.trials(file, name, lab().call_bulk, here)
                )
            st.session_state["model-file"] = upload.file_id, file, found
        _, file, found = st.session_state["model-file"]
        model = (
            file.model(file.experiment)
            if file.experiment
            else _ask(found[:6], model_import.clear_winner(file, found))
        )
        if model:
            splits_of(model.experiment)  # refuses a model whose data is not on this computer
    except PlaygroundError as error:
        st.error(plain(f"{upload.name}: {error}"))
        return
    if st.button("Open this model", type="primary", disabled=model is None) and model:
        workspace().run = lab().adopt(model, name)
        st.switch_page("pages/inside.py")


def _ask(found: list[model_import.Trial], winner: model_import.Trial | None) -> Model | None:
    verdict = (
        "One reading fits clearly."
        if winner
        else "No one reading fits clearly, so check your code."
    )
    number = st.radio(
        f"The file does not say what data it learned from, or how that was scaled. {verdict}",
        range(len(found)),
        index=next((n for n, trial in enumerate(found) if trial is winner), None),
        format_func=lambda n: plain(found[n].title),
        captions=[f"Accuracy {trial.accuracy:.1%}, loss {trial.loss:.3g}" for trial in found],
    )
    return None if number is None else found[number].model
