from playground.locale import _
from playground.ui.state.options import DataView
from playground.ui.state.session import Session
from playground.ui.views.data import browse, by_hand, collect, upload
from playground.ui.widgets.binding import option
from playground.ui.widgets.controls import switch
from playground.ui.widgets.run_picker import heading

VIEWS = {
    DataView.BROWSE: browse.show,
    DataView.UPLOAD: upload.show,
    DataView.COLLECT: collect.show,
    DataView.SKETCH: by_hand.sketches,
    DataView.CLICK: by_hand.points,
}


def show(session: Session) -> None:
    state = session.state
    with heading(state, _("Data"), state.run_or_reader):
        view = switch(_("View"), option(state.options.data, "view"), DataView.labels())
    VIEWS[view](session)
