"""The list of stored runs, and what can be done with those that are ticked."""

from datetime import datetime
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from playground.experiment.task import METRICS
from playground.formatting import file_size
from playground.locale import _, ngettext
from playground.runs.index import Summary
from playground.runs.run import Run
from playground.ui.state import draft, training
from playground.ui.state.options import Page
from playground.ui.state.session import Session
from playground.ui.state.user_state import Selection, UserState
from playground.ui.views.runs import compare, export
from playground.ui.widgets.binding import Binding, bind
from playground.ui.widgets.components import plain
from playground.ui.widgets.controls import button, confirmation, control
from playground.ui.widgets.dataset_picker import data_titles
from playground.ui.widgets.live import redraw_if_changed
from playground.ui.widgets.run_picker import openable

MOST_COMPARED = 10  # as many as there are colours
Column = st.column_config


def show(session: Session) -> None:
    state, summaries = session.state, session.state.account.runs.listing()
    redraw_if_changed(state.account.runs.listing, summaries)
    if not summaries:
        st.info(_("Every run is kept here, as it trains. There are none yet."))
        button(_("Train the first one"), Page, Page.TRAIN, icon=":material/arrow_forward:")
        return
    ticked = _table(state, summaries)
    if not ticked:
        return
    runs = openable(state, (each.id for each in ticked[:MOST_COMPARED]))
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(ticked) == len(runs) == 1:
            _actions(session, runs[0])
        _deletion(state, ticked)
        titles = plain(", ".join(str(each.title) for each in ticked[:MOST_COMPARED]))
        if len(ticked) > MOST_COMPARED:
            words = {"count": len(ticked), "most": MOST_COMPARED, "runs": titles}
            st.caption(_("Of {count:,} ticked, the newest {most} are compared: {runs}", **words))
        else:
            st.caption(_("Ticked: {runs}", runs=titles))
    if runs:
        compare.show(state, runs)


def _table(state: UserState, summaries: list[Summary]) -> list[Summary]:
    """Returns the ticked rows."""
    st.caption(
        _(
            "Runs: {count:,}, in {size}. "
            "Tick one to open, export or rename it, or several to compare them.",
            count=len(summaries),
            size=file_size(sum(each.bytes for each in summaries)),
        )
    )
    columns: dict[str, Any] = {
        "name": _("Name"),
        "data": _("Data"),
        "status": _("Status"),
        "metric": _("Score"),
        "test": Column.NumberColumn(_("Test"), format="localized"),
        "validation": Column.NumberColumn(_("Validation"), format="localized"),
        "baseline": Column.NumberColumn(
            _("Baseline"),
            format="localized",
            help=_("The test score of always answering the commonest class, or the mean."),
        ),
        "parameters": Column.NumberColumn(_("Parameters"), format="%,d"),
        "epochs": Column.NumberColumn(_("Epochs"), format="%.1f"),
        "seconds": Column.NumberColumn(_("Seconds"), format="%.1f"),
        "megabytes": Column.NumberColumn(_("Disk (MB)"), format="%,.2f"),
        "created": Column.DatetimeColumn(_("Started"), format="YYYY-MM-DD HH:mm"),
        "id": _("Id"),
    }
    titles, options = data_titles(state), state.options.runs
    frame = pd.DataFrame([_row(each, titles) for each in summaries], columns=list(columns))

    # The browser ticks by row number, so it gets a new table whenever the rows change.
    ids = [each.id for each in summaries]
    rows = [row for row, id in enumerate(ids) if id in options.ticked]
    binding = Binding("ticked", {ids[row] for row in rows}, partial(setattr, options, "ticked"))
    widget, on_change = bind(binding, lambda raw: {ids[row] for row in raw.selection.rows}, ids)
    st.dataframe(
        frame,
        column_config=columns,
        hide_index=True,
        placeholder="–",
        height=min(37 + 35 * len(ids), 250),
        key=widget.key,
        on_select=on_change,
        selection_default={"selection": {"rows": rows}},
    )
    return [summaries[row] for row in rows]


def _row(run: Summary, data_titles: dict[str, str]) -> tuple[object, ...]:
    scores, metric = (run.test_score, run.validation_score, run.test_baseline), METRICS[run.metric]
    factor = 100 if metric.is_share else 1
    return (
        str(run.title),
        data_titles.get(run.data) or _("Not on this computer"),
        str(run.status.label),
        _("{metric} (%)", metric=metric.label) if metric.is_share else str(metric.label),
        *(None if score is None else float(f"{factor * score:.4g}") for score in scores),
        run.parameters or None,
        run.epochs,
        run.seconds,
        run.bytes / 1e6,
        datetime.fromtimestamp(run.created or run.saved / 1e9),
        run.id,
    )


def _actions(session: Session, run: Run) -> None:
    state = session.state
    help = _("Show this run and its settings, on every page.")
    button(_("Open"), training.open_run, state, run.id, type="primary", help=help)
    help = _("Take the settings that it began with to the Train page.")
    button(_("Clone and change"), _clone, state, run.id, help=help)
    with st.popover(_("Rename")):
        rename = partial(state.account.runs.rename, run.id)
        binding = Binding(f"name {run.id}", str(run.name), rename)
        control(st.text_input, _("Name"), binding, max_chars=80)
    with st.popover(_("Export"), icon=":material/download:", disabled=run.state is None):
        export.show(session, run)


def _clone(state: UserState, id: str) -> Page:
    draft.select(state, Selection(state.account.runs.open(id).experiment, None))
    return Page.TRAIN


def _deletion(state: UserState, ticked: list[Summary]) -> None:
    question = ngettext(
        "Delete this run? This cannot be undone.",
        "Delete these {count:,} runs? This cannot be undone.",
        len(ticked),
    )
    titles, action = (
        [each.title for each in ticked],
        (_delete, state, *(each.id for each in ticked)),
    )
    look = {"icon": ":material/delete:"}
    confirmation(_("Delete"), question, titles, _("Delete for good"), *action, **look)


def _delete(state: UserState, *ids: str) -> None:
    for id in ids:
        state.account.runs.delete(id)
        state.tuning_reports.pop(id, None)
        if state.selection.value.run == id:
            draft.select(state, Selection(state.draft, None))
