"""Adding the user's own data from files: options, and a preview of how it was read."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from markupsafe import Markup

from playground.data import importing
from playground.data.importing import ImportedData, Options
from playground.data.importing.imported_data import MAX_SIDE
from playground.data.importing.questions import Question
from playground.data.splits import stratified_order
from playground.errors import PlaygroundError
from playground.figures import pictures
from playground.figures.counts import counts_figure
from playground.limits import limits
from playground.locale import _
from playground.ui.state import data_choice
from playground.ui.state.options import DataView, Page
from playground.ui.state.session import Session
from playground.ui.state.user_state import UserState
from playground.ui.widgets import components
from playground.ui.widgets.binding import Binding, option
from playground.ui.widgets.components import chart, plain
from playground.ui.widgets.controls import button, control, multiselect, select
from playground.ui.widgets.sample_gallery import feature_table

_readers = threading.Semaphore(2)  # a whole class reading at once could fill the memory


@dataclass
class Upload:
    """Some files in this tab's uploader, and what the user has said about them."""

    files: list[Any]
    options: Options = field(default_factory=Options)
    columns: tuple[str, ...] = ()  # as last seen, so that a bad choice of features can be undone
    _last: tuple[Options, ImportedData | PlaygroundError] | None = None

    def set(self, name: str, value: Any) -> None:
        options = replace(self.options, **{name: value})
        features = tuple(each for each in options.features if each != options.label)
        self.options = replace(options, features=features)

    def read(self, report: Any = lambda share: None) -> ImportedData | PlaygroundError:
        if self._last is None or self._last[0] != self.options:
            contents = [(file.name, file.getvalue()) for file in self.files]
            try:
                with _readers:
                    imported = importing.read(contents, self.options, report)
                self._last, self.columns = (self.options, imported), imported.columns
            except PlaygroundError as error:
                self._last = self.options, error
        return self._last[1]

    def imported(self) -> ImportedData:
        if isinstance(result := self.read(), PlaygroundError):
            raise result
        return result


def show(session: Session) -> None:
    label = _(
        "A zip with a folder of pictures for each class; a Teachable Machine project; "
        "a CSV, TSV or xlsx table; NumPy arrays; or four IDX files"
    )
    most = limits().upload_megabytes
    if not (files := st.file_uploader(label, accept_multiple_files=True, max_upload_size=most)):
        session.forget("upload")
        return
    id = "+".join(file.file_id for file in files)
    upload, bar = session.memo("upload", id, lambda: Upload(files)), st.empty()
    result = upload.read(lambda share: bar.progress(min(share, 1), _("Reading")))
    bar.empty()

    with st.container(horizontal=True, vertical_alignment="bottom"):
        _options(id, upload, result)
    if isinstance(result, PlaygroundError):
        st.error(plain(result))
    else:
        title = _("IDX files") if "ubyte" in files[0].name else Path(files[0].name).stem
        offer(session.state, result, upload.imported, title)
        _preview(result)


def offer(
    state: UserState, shown: ImportedData, read: Callable[[], ImportedData], title: str
) -> None:
    """`read` gives the data as it is when the button is pressed."""
    st.markdown(plain(shown.summary()))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        binding = option(state.options.data, "title")
        control(st.text_input, _("Name"), binding, placeholder=title, max_chars=60, width=260)
        button(_("Train on this data"), _add, state, read, title, type="primary")


def _add(state: UserState, read: Callable[[], ImportedData], title: str) -> Page:
    options = state.options.data
    data_choice.use_data(state, state.account.datasets.add(read(), options.title.strip() or title))
    options.view, options.title = DataView.BROWSE, ""
    return Page.TRAIN


def _options(id: str, upload: Upload, result: ImportedData | PlaygroundError) -> None:
    def binding(name: str, value: Any) -> Binding[Any]:
        return Binding(f"{name} {id}", value, partial(upload.set, name))

    options, imported = upload.options, result if isinstance(result, ImportedData) else None
    questions: tuple[Question, ...] = getattr(result, "questions", ())
    for each in questions:
        answer = binding(each.option, each.answer)
        select(str(each.prompt), answer, each.choices, placeholder=_("Choose one"), width=280)
    if upload.columns:
        multiselect(
            _("Features"),
            binding("features", list(options.features)),
            {name: name for name in upload.columns},
            placeholder=_("Every column of numbers"),
            help=_("With just two, you can watch the boundary move."),
        )
    if options.size or (imported and imported.is_resizable):
        size = binding("size", imported.samples.inputs.shape[1] if imported else options.size)
        look = {"min_value": 8, "max_value": MAX_SIDE, "width": 150}
        control(st.number_input, _("Size in pixels"), size, **look)
    if options.ink or (imported and imported.samples.inputs.ndim == 4):
        help = _("Prepares pictures as MNIST's digits were, and lets you draw for the network.")
        control(st.toggle, _("These are handwriting"), binding("ink", options.ink), help=help)


def _preview(imported: ImportedData) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        components.show(_examples(imported), "examples")
    with right:
        (rest, test), labels = imported.split_rows(), imported.samples.labels
        rest = labels[rest][stratified_order(labels[rest], np.random.default_rng(0))]
        held = round(len(rest) * data_choice.validation_share_for(len(rest)))
        splits = {"training": rest[held:], "validation": rest[:held], "test": labels[test]}
        figure = counts_figure(splits, imported.classes)
        components.show(chart(figure, _("Samples of each class in each split")), "preview-counts")
        if imported.left_out:
            st.warning(_("Left out: {count:,}", count=len(imported.left_out)))
            rows = [(str(what), str(why)) for what, why in imported.left_out]
            st.dataframe(pd.DataFrame(rows, columns=[_("What"), _("Why")]), hide_index=True)


def _examples(imported: ImportedData) -> Markup:
    samples, classes = imported.samples, imported.classes
    firsts = [np.flatnonzero(samples.labels == label)[:8] for label in range(len(classes))]
    if samples.inputs.ndim == 2:
        rows = np.concatenate([each[:3] for each in firsts[:6]])
        return feature_table(samples[rows], imported.features, classes)

    def gallery(rows: np.ndarray) -> Markup:
        images = (pictures.raw(image, imported.brightest) for image in samples.inputs[rows])
        return pictures.gallery(images, [""] * len(rows))

    return pictures.labelled(zip(classes, map(gallery, firsts), strict=True))
