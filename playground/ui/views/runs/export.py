import streamlit as st

from playground import exports
from playground.locale import _
from playground.runs.run import Run
from playground.ui.state.session import Session
from playground.ui.widgets.binding import option
from playground.ui.widgets.components import download_link
from playground.ui.widgets.controls import button, select


def show(session: Session, run: Run) -> None:
    formats = {name: name for name in exports.FORMATS}
    format = select(_("Format"), option(session.state.options.runs, "format"), formats)
    st.caption(str(exports.FORMATS[format].description))
    if made := session.recall("export", _version(run, format)):
        step, name, content = made
        download_link(_("Download {file}", file=name), "export", name, lambda: content)
        if step != run.step:
            st.caption(_("It is from step {step:,}, and the run has gone on since.", step=step))
    if not made or made[0] != run.step:
        button(_("Make the file"), _make, session, run.id)


def _make(session: Session, id: str) -> None:
    account, name = session.state.account, session.state.options.runs.format
    run, format = account.runs.open(id), exports.FORMATS[name]
    if format.holds_test_split:
        account.holdout.require_open(run.experiment)

    def one_file() -> tuple[int, str, bytes]:
        step, files = run.step, format.make(run, format.file_name(run))
        zip_name = f"{exports.file_stem(run.title)}-{name}.zip"
        return step, *((zip_name, exports.zipped(files)) if len(files) > 1 else files.popitem())

    session.forget("export")
    session.memo("export", _version(run, name), one_file)


def _version(run: Run, format: str) -> object:
    return run.id, run.title, format
