from playground.locale import _
from playground.ui.state.options import RunsView
from playground.ui.state.session import Session
from playground.ui.views.runs import model_upload, race, table
from playground.ui.widgets.binding import option
from playground.ui.widgets.controls import switch
from playground.ui.widgets.run_picker import heading

VIEWS = {RunsView.ALL: table.show, RunsView.RACE: race.show, RunsView.IMPORT: model_upload.show}


def show(session: Session) -> None:
    state = session.state
    with heading(state, _("Runs"), state.run_or_reader):
        view = switch(_("View"), option(state.options.runs, "view"), RunsView.labels())
    VIEWS[view](session)
