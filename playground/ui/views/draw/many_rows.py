"""Answering every row of an uploaded table."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from playground.data import importing
from playground.data.importing import Options, QuestionError
from playground.data.spreadsheet import TABLE_SUFFIXES
from playground.exports.answered_rows import answered, table_csv
from playground.figures import pictures
from playground.limits import limits
from playground.locale import _, ngettext
from playground.runs.run import Run
from playground.ui.state.session import Session
from playground.ui.widgets import components
from playground.ui.widgets.binding import Binding
from playground.ui.widgets.components import download_link, html, plain
from playground.ui.widgets.controls import select
from playground.workers import rpc

ROWS_SHOWN, COLUMNS_SHOWN = 20, 40


def show(session: Session, run: Run) -> None:
    model = run.latest()
    label = _(
        "A table with the columns {names:.300}, in any order. Others are kept as they are.",
        names=", ".join(model.data_set.feature_names),
    )
    look: dict[str, Any] = {"type": TABLE_SUFFIXES, "max_upload_size": limits().upload_megabytes}
    if not (file := st.file_uploader(plain(label), **look)):
        session.forget("answered")
        return
    said: dict[str, Any] = session.memo("answers", file.file_id, dict)

    def answer() -> pd.DataFrame:
        rows = importing.read_rows([(file.name, file.getvalue())], model.data_set, Options(**said))
        predictions = session.state.account.workers.call_bulk(rpc.predict, model, rows.samples)
        return answered(model, rows, predictions)

    try:
        table = session.memo("answered", (file.file_id, model, dict(said)), answer)
    except QuestionError as error:
        st.error(plain(error))
        for each in (each for each in error.questions if not each.is_sure):
            change = partial(said.__setitem__, each.option)
            binding = Binding[Any](f"{each.option} {file.file_id}", each.answer, change)
            select(str(each.prompt), binding, each.choices, placeholder=_("Choose one"), width=280)
        return
    _show_answers(table, len(model.task.as_columns(np.zeros((0, len(model.task.outputs))))) + 1)
    name = f"{Path(file.name).stem}-predictions.csv"
    download_link(_("Download {file}", file=name), "answered", name, lambda: table_csv(table))


def _show_answers(table: pd.DataFrame, added: int) -> None:
    count = ngettext("{count:,} row is answered.", "{count:,} rows are answered.", len(table))
    remarks = _("With a remark: {count:,}.", count=int((table.iloc[:, -1] != "").sum()))
    st.markdown(f"{count} {remarks}")
    answers_first = [*table.columns[-added:-1], *table.columns[:-added]][:COLUMNS_SHOWN]
    shown = table[[*answers_first, table.columns[-1]]].head(ROWS_SHOWN)
    cells = pictures.table(list(shown.columns), shown.itertuples(index=False))
    components.show(html.scrolling(cells, _("The first rows")), "answered")
