"""Opening a model file, and asking what it expects where the file does not say."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import streamlit as st

from playground.errors import PlaygroundError
from playground.formatting import significant
from playground.limits import limits
from playground.locale import _
from playground.model.keras_file import ModelFile, read_file
from playground.runs import model_import
from playground.runs.model_import import Trial
from playground.ui.state import training
from playground.ui.state.options import Page
from playground.ui.state.session import Session
from playground.ui.state.user_state import UserState
from playground.ui.widgets.binding import option
from playground.ui.widgets.components import plain
from playground.ui.widgets.controls import button, radio

MOST_TRIALS = 6


@dataclass
class ModelUpload:
    name: str
    file: ModelFile
    trials: list[Trial]  # none for a file of ours, which says what it expects
    winner: int | None = None
    chosen: int | None = None
    run: str = ""  # once it has been opened


def show(session: Session) -> None:
    uploaded = st.file_uploader(
        _("A .keras or .h5 file, from this app or from your own notebook"),
        type=["keras", "h5", "hdf5"],
        max_upload_size=min(200, limits().upload_megabytes),
    )
    if uploaded is None:
        session.forget("model")
        return
    try:
        with st.spinner(_("Reading it, and trying it on the data here")):
            upload = session.memo("model", uploaded.file_id, lambda: _read(session.state, uploaded))
    except PlaygroundError as error:
        st.error(plain(f"{uploaded.name}: {error}"))
        return
    if upload.trials:
        _ask(upload)
    is_open_question = bool(upload.trials) and upload.chosen is None
    action = _open, session.state, upload
    button(_("Open this model"), *action, type="primary", disabled=is_open_question)


def _read(state: UserState, uploaded: Any) -> ModelUpload:
    account, name = state.account, Path(uploaded.name).stem
    file = read_file(uploaded, account.datasets.resolve)
    if file.experiment:
        return ModelUpload(name, file, [])
    here = model_import.at_hand(account.datasets.all())
    trials = model_import.trials(file, name, account.workers.call_bulk, here)
    winner = model_import.clear_winner(file, trials)
    if winner is None:
        return ModelUpload(name, file, trials[:MOST_TRIALS])
    others = [each for each in trials if each is not winner]
    return ModelUpload(name, file, [winner, *others][:MOST_TRIALS], winner=0, chosen=0)


def _ask(upload: ModelUpload) -> None:
    question = _("The file does not say what data it learned from, or how that was scaled.")
    if upload.winner is None:
        verdict = _("More than one of these fits, or none does, so check your code.")
    else:
        verdict = _("The first of these fits much better than the others.")
    scores = [
        _("Accuracy {accuracy:.1%}, loss {loss}", accuracy=t.accuracy, loss=significant(t.loss))
        for t in upload.trials
    ]
    titles: dict[Any, str] = {n: plain(each.title) for n, each in enumerate(upload.trials)}
    radio(f"{question} {verdict}", option(upload, "chosen"), titles, captions=scores)


def _open(state: UserState, upload: ModelUpload) -> Page:
    if not upload.run:
        own = upload.file.experiment
        model = upload.file.model(own) if own else upload.trials[upload.chosen or 0].model
        upload.run = state.account.runs.add_model(model, upload.name).id
    return training.open_run(state, upload.run, Page.INSIDE)
