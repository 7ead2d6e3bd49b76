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
from playground.data.importing.feature_tables import GIVEAWAY
from playground.data.importing.imported_data import MAX_SIDE
from playground.data.importing.questions import Question
from playground.data.recipe_choice import validation_share_for
from playground.data.stratification import stratified_order
from playground.errors import PlaygroundError
from playground.figures import pictures
from playground.figures.counts import counts_figure
from playground.figures.palettes import palette_for
from playground.figures.rows import sample_table
from playground.limits import limits
from playground.locale import _
from playground.ui.state import data_choice
from playground.ui.state.options import DataView, Page
from playground.ui.state.session import Session
from playground.ui.state.user_state import UserState
from playground.ui.views.data import column_table
from playground.ui.widgets import components
from playground.ui.widgets.binding import Binding, option
from playground.ui.widgets.components import chart, plain
from playground.ui.widgets.controls import button, control, select

_readers = threading.Semaphore(2)  # a whole class reading at once could fill the memory


@dataclass
class Upload:
    """Some files in this tab's uploader, and what the user has said about them."""

    files: list[Any]
    options: Options = field(default_factory=lambda: Options(as_photos=True))
    _last: tuple[Options, ImportedData | PlaygroundError] | None = None

    def set(self, name: str, value: Any) -> None:
        self.options = replace(self.options, **{name: value})
        if name in ("header", "encoding"):  # the columns have other names now
            lists = dict.fromkeys(("keep", "ignore", "categorical", "numeric"), ())
            self.options = replace(self.options, label=None, **lists)  # type: ignore[arg-type]
        elif name == "label":
            self.options = replace(self.options, task=None, na=None)

    def set_column(self, pick: list[str]) -> None:
        name, choice = pick
        for column in getattr(self.read(), "columns", ()):
            if column.name == name:
                self.options = column_table.changed(self.options, column, choice)

    def read(self, report: Any = lambda share: None) -> ImportedData | PlaygroundError:
        if self._last is None or self._last[0] != self.options:
            contents = [(file.name, file.getvalue()) for file in self.files]
            try:
                with _readers:
                    imported = importing.read(contents, self.options, report)
                self._last = self.options, imported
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
        offer(session.state, result.summary(), upload.imported, title)
    if columns := getattr(result, "columns", ()):
        for each in (each for each in columns if each.note == GIVEAWAY):
            st.info(plain(column_table.warning(each)))
        components.show(column_table.table(columns), "columns", upload.set_column)
    if isinstance(result, ImportedData):
        _preview(result)


def offer(state: UserState, summary: str, read: Callable[[], ImportedData], title: str) -> None:
    """`read` gives the data as it is when the button is pressed."""
    st.markdown(plain(summary))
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
    for each in (each for each in questions if each.option != "task" or not each.is_sure):
        answer = binding(each.option, each.answer)
        select(str(each.prompt), answer, each.choices, placeholder=_("Choose one"), width=240)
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
        order = stratified_order(imported.task.strata(labels[rest]), np.random.default_rng(0))
        rest, share = labels[rest][order], validation_share_for(imported.data_set())
        held = imported.data_set().validation_size or round(len(rest) * share)
        splits = {"training": rest[held:], "validation": rest[:held], "test": labels[test]}
        figure = counts_figure(splits, imported.task)
        components.show(chart(figure, _("Samples with each label in each split")), "preview-counts")
        if imported.left_out:
            st.warning(_("Left out: {count:,}", count=len(imported.left_out)))
            rows = [(str(what), str(why)) for what, why in imported.left_out]
            st.dataframe(pd.DataFrame(rows, columns=[_("What"), _("Why")]), hide_index=True)


def _examples(imported: ImportedData) -> Markup:
    samples, palette = imported.samples, palette_for(imported.task, imported.samples.labels)
    if samples.inputs.ndim == 2:
        return sample_table(samples[:8], imported.data_set())

    def gallery(group: int) -> Markup:
        shown = samples.inputs[np.flatnonzero(palette.groups(samples.labels) == group)[:8]]
        images = (pictures.raw(image, imported.brightest) for image in shown)
        return pictures.gallery(images, [""] * len(shown))

    return pictures.labelled((name, gallery(n)) for n, (name, _colour) in enumerate(palette.key()))
