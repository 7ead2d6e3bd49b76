"""The list of stored runs, and what can be done with those that are ticked."""

from datetime import datetime
from typing import Any

import pandas as pd
import streamlit as st

from playground import exports
from playground.runs.run import Run
from playground.runs.store import Summary
from playground.ui.server import downloads as files
from playground.ui.state import draft
from playground.ui.state.user_state import lab, workspace
from playground.ui.widgets.components import plain
from playground.ui.widgets.controls import act, choice
from playground.ui.widgets.run_picker import openable

Column = st.column_config


def table() -> list[Summary]:
    """Returns the ticked rows."""
    summaries = lab().listing()
    if not summaries:
        st.info("Every run is kept here, as it trains. There are none yet.")
        st.page_link("pages/train.py", label="Train the first one", icon=":material/arrow_forward:")
        return []
    frame = pd.DataFrame([vars(each) for each in summaries])
    frame["created"] = [datetime.fromtimestamp(each.created) for each in summaries]
    frame[["validation_accuracy", "test_accuracy"]] *= 100.0
    columns: dict[str, Any] = {
        "name": "Name",
        "data": "Data",
        "status": "Status",
        "test_accuracy": Column.NumberColumn("Test", format="%.2f%%"),
        "validation_accuracy": Column.NumberColumn("Validation", format="%.2f%%"),
        "parameters": Column.NumberColumn("Parameters", format="localized"),
        "epochs": Column.NumberColumn("Epochs", format="%.1f"),
        "seconds": Column.NumberColumn("Seconds", format="%.1f"),
        "bytes": Column.NumberColumn("Disk", format="bytes"),
        "created": Column.DatetimeColumn("Started", format="D MMM, HH:mm"),
        "id": "Id",
    }
    st.caption(
        f"Runs: {len(summaries):,}, in {frame['bytes'].sum() / 1e6:,.1f} MB. "
        "Tick one to open, export or rename it, or several to compare them."
    )
    # Ticks are row numbers, so the table starts afresh if the rows change, or another tab ticks.
    ids, choices, state = [each.id for each in summaries], workspace().choices, st.session_state
    rows = [ids.index(id) for id in choices.get("ticked", []) if id in ids]
    if state.get("table") != (ids, rows):
        state.table, state.table_edition = (ids, rows), state.get("table_edition", 0) + 1
    key = f"runs-{state.table_edition}"

    def tick() -> None:
        if key == f"runs-{state.table_edition}":  # and not a late word from the table before
            state.table = ids, state[key].selection.rows
            choices["ticked"] = [ids[row] for row in state[key].selection.rows]

    st.dataframe(
        frame[list(columns)],
        column_config=columns,
        hide_index=True,
        placeholder="–",
        height=min(37 + 35 * len(ids), 250),
        key=key,
        on_select=tick,
        selection_default={"selection": {"rows": rows}},
    )
    return [summaries[row] for row in rows]


def actions(ticked: list[Summary]) -> list[Run]:
    """Returns the ticked runs that can be opened, up to the most that one chart can show."""
    runs = openable(each.id for each in ticked[:10])
    with st.container(horizontal=True):
        if len(ticked) == len(runs) == 1:
            _single(runs[0])
        if ticked:
            with st.popover("Delete", icon=":material/delete:"):
                what = plain(ticked[0].name) if len(ticked) == 1 else f"these {len(ticked)} runs"
                st.markdown(f"Delete {what}? This cannot be undone.")
                st.button("Delete for good", type="primary", on_click=act, args=(_delete, ticked))
    return runs


def _single(run: Run) -> None:
    if st.button("Open", type="primary", help="Show this run on every page."):
        workspace().run = run
        st.switch_page("pages/train.py")
    if st.button("Clone and change", help="Take its settings to the Train page."):
        draft.replace(run.experiment)
        st.switch_page("pages/train.py")
    with st.popover("Rename"):
        key = f"name-{run.id}"
        st.text_input(
            "Name",
            run.name,
            max_chars=80,
            key=key,
            on_change=lambda: act(lab().rename, run, st.session_state[key]),
        )
    with st.popover("Export", icon=":material/download:", disabled=run.state is None):
        export(run)


def export(run: Run) -> None:
    name = choice(st.selectbox, "Format", "format", "keras", options=list(exports.FORMATS))
    format, wanted = exports.FORMATS[name], (run.id, run.step, name)
    st.caption(format.description)
    if name == "python" and lab().hides_test(run.experiment.data.name):
        st.info("The script holds the test split, so it must wait until the challenge has ended.")
        return
    if st.session_state.get("export", (None,))[0] != wanted:
        if not st.button("Make the file"):
            return
        with st.spinner("Converting, which takes a few seconds"):
            made = format.make(run, format.file_name)
        file = (f"{name}.zip", exports.zipped(made)) if len(made) > 1 else made.popitem()
        st.session_state.export = wanted, *file
    _, file_name, content = st.session_state.export
    files.offer(f"Download {file_name}", file_name, lambda: content)


def _delete(ticked: list[Summary]) -> None:
    space = workspace()
    for summary in ticked:
        lab().delete(summary.id)
        if space.run and space.run.id == summary.id:
            space.run = None
