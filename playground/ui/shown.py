"""Which run the pages show."""

import streamlit as st

from playground.engine.records import Model
from playground.runs.run import Run
from playground.ui.components import plain
from playground.ui.form import control, listed
from playground.ui.live import Live
from playground.ui.workspace import lab, workspace


def run_picker() -> None:
    space, runs = workspace(), lab().runs
    if space.run is None:
        return

    def pick(number: int) -> None:
        space.run = runs[number]

    names = {number: run.name for number, run in reversed(list(enumerate(runs)))}
    st.space("stretch")
    control(
        st.selectbox,
        "Run",
        "run",
        runs.index(space.run),
        pick,
        label_visibility="collapsed",
        width=210,
        **listed(names),
    )


def header(title: str) -> Run:
    """Begin a page that needs a model. Without one, the page ends here."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(title, anchor=False, width="content")
        run_picker()
    run = workspace().run
    if run is None or run.state is None:
        st.info(plain(run.note or "The run is starting.") if run else "There is no network yet.")
        st.page_link("pages/train.py", label="Go to Train", icon=":material/play_circle:")
        Live()
        st.stop()
    return run


def model_of(run: Run) -> Model:
    assert run.model
    return run.model
