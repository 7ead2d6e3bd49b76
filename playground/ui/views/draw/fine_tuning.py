"""Correcting the network: collect your own samples, and fine-tune a copy on them."""

from functools import partial

import numpy as np
import streamlit as st
from markupsafe import Markup

from playground.data.dataset import DataSet
from playground.data.samples import Samples
from playground.figures import pictures
from playground.locale import Message, _
from playground.runs.run import Run, name_for
from playground.ui.state import draft
from playground.ui.state.picture import reading_if_any
from playground.ui.state.user_state import Sample, TuningReport, UserState
from playground.ui.widgets import components, own_samples
from playground.ui.widgets.components import plain
from playground.ui.widgets.controls import button, pills
from playground.ui.widgets.downloading import require_data
from playground.workers import rpc

MOST_SAMPLES, MOST_PHOTOS = 500, 60


def show(state: UserState, run: Run) -> None:
    source, own = run.latest().data_set, state.corrections[run.experiment.data.name]
    if not require_data(state, source):  # fine-tuning mixes in its old samples
        return
    reading = reading_if_any(state, run.latest())
    most = MOST_PHOTOS if source.has_large_photos else MOST_SAMPLES
    must_choose = reading and len(reading.detections) > 1 and reading.picture.focus is None
    pills(
        _("Click a digit's box, then say what it was") if must_choose else _("That was a"),
        f"correction {run.id}",
        {label: plain(name) for label, name in enumerate(source.classes)},
        partial(_collect, state, run.id),
        disabled=bool(must_choose) or not reading or len(own.value) >= most,
        help=_("Adds the picture to your own samples, up to {most}.", most=most),
    )
    if own.value:
        st.caption(_("Your samples: {count}. Click one to remove it.", count=len(own.value)))
    else:
        st.caption(
            _("Say what it really is, a few times over. Then a copy of the network can learn it.")
        )
    shown = own_samples.thumbnails(own.value, 28, source.brightest, source.classes.__getitem__)
    with st.container(horizontal=True):
        own_samples.removable(own, shown, "own-samples")
    if own.value:
        button(_("Fine-tune a copy"), _fine_tune, state, run.id, type="primary")
    if report := state.tuning_reports.get(run.id):
        components.show(
            _table(report, source, state.account.holdout.is_secret(run.experiment.data.name)),
            "tuning-report",
        )
        st.caption(_("It has now seen your samples, so the real test is to try new ones."))


def _collect(state: UserState, id: str, label: int) -> None:
    model = state.account.runs.open(id).latest()
    if reading := reading_if_any(state, model):
        own = state.corrections[model.experiment.data.name]
        own.set((*own.value, Sample(reading.detections[reading.focus].pixels, label)))
        if reading.picture is state.drawing and len(reading.detections) == 1:
            state.strokes = []  # ready for the next one


def _fine_tune(state: UserState, id: str) -> None:
    account, before = state.account, state.account.runs.open(id).latest()
    samples = state.corrections[before.experiment.data.name].value
    if not samples or state.run_or_reader.id != id:  # a second click, after the first has worked
        return
    own = Samples.of(np.stack([s.inputs for s in samples]), np.array([s.label for s in samples]))
    after = account.workers.call_bulk(rpc.fine_tune, before, own)
    name = Message("{name}, fine-tuned", name=name_for(before.experiment))
    tuned = account.runs.add_model(after, name)
    was, now = (account.workers.call(rpc.predict, m, own.inputs) for m in (before, after))
    state.tuning_reports[tuned.id] = TuningReport(
        len(own),
        (before.task.score(was, own.labels), before.task.score(now, own.labels)),
        (account.holdout.score_of(before), account.holdout.score(tuned)),
    )
    draft.choose_run(state, tuned.id)


def _table(report: TuningReport, source: DataSet, is_secret: bool) -> Markup:
    yours = _("Your samples ({count})", count=report.samples)
    rows = [(yours, *(f"{each:.0%}" for each in report.on_own))]
    if not is_secret and None not in report.on_test:
        test = _("{data}, test split", data=source.title)
        rows.append((test, *(f"{each:.2%}" for each in report.on_test)))
    return pictures.table((_("Accuracy on"), _("Before"), _("After")), rows)
