"""What every page has around it: actions first, then saving, notices and the live feed."""

from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module
from urllib.parse import urlencode

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.navigation.page import StreamlitPage

from playground.errors import PlaygroundError
from playground.experiment import serialization
from playground.limits import in_classroom
from playground.locale import _
from playground.ui.server import resources
from playground.ui.state import draft, storage
from playground.ui.state.options import ClassView, Control, Page
from playground.ui.state.session import Session
from playground.ui.state.user_state import UserState
from playground.ui.widgets import class_notices
from playground.ui.widgets.components import STATIC, mount, plain
from playground.ui.widgets.live import open_feed


def main() -> None:
    st.set_page_config(page_title="Neural Playground", page_icon=STATIC / "icon.svg", layout="wide")
    st.html(STATIC / "style.css")
    # No icons: Streamlit would fetch the open page's from Google, for the browser's tab.
    pages = {
        page: st.Page(partial(_draw, page), title=str(page.label), url_path=page.value)
        for page in Page
        if page is not Page.CLASS or in_classroom()
    }
    current = st.navigation(list(pages.values()), position="top")
    notices = st.container(key="notices")  # always there, so that a notice shifts nothing below
    try:
        session = _session()
    except PlaygroundError as error:
        notices.error(plain(error))
        return
    state, page = session.state, next(each for each in pages if pages[each] is current)

    if before := st.session_state.get("feed"):  # which also keeps its runs in memory meanwhile
        before.is_drawn = False
    if session.edits or session.clicks or state.acting.locked():
        with notices, st.spinner(_("Working")):  # it appears only after half a second
            session.perform_actions()
    storage.save_soon(state)
    _deliver_outcomes(session, pages, page)
    draft.ensure_data(state)
    _draw_frame(session, page, notices, current.run)


def show_error(error: Exception) -> bool:
    st.error(_("Something went wrong on this page. Your runs are safe. The terminal has details."))
    return True


def _draw_frame(
    session: Session, page: Page, notices: DeltaGenerator, draw_page: Callable[[], None]
) -> None:
    state, feed = session.state, open_feed()
    state.last_page = page
    try:
        _mount_page_script(session, page, feed.edition)
        with notices:
            if state.save_problem:
                st.warning(plain(state.save_problem))
            if (classroom := resources.classroom()) and state.is_learner:
                class_notices.notices(state, classroom, page)
        draw_page()
    finally:
        feed.finish_drawing()


def _draw(page: Page) -> None:
    # On first use, since some pages need libraries that take a second to import.
    name = "classroom" if page is Page.CLASS else page.value
    try:
        import_module(f"playground.ui.views.{name}.page").show(st.session_state.session)
    except PlaygroundError as error:
        st.error(plain(error))


def _session() -> Session:
    state = resources.state_for(st.context.cookies.get(resources.COOKIE, ""))
    session: Session | None = st.session_state.get("session")
    if session is None or session.state is not state:  # or the browser's key has changed
        st.session_state.clear()
        session = st.session_state.session = Session(state)
        query = st.query_params.to_dict()
        session.class_view = next((v for v in ClassView if v == query.get("view")), ClassView.JOIN)
        session.hidden = tuple(each for each in Control if each in query.get("hide", "").split(","))
        if serialization.is_experiment(query) and not _has_reconnected():
            session.edits.append(partial(_open_link, state, query))
    return session


def _has_reconnected() -> bool:
    """Such a tab sends the address that it was first loaded with, and its last session's id."""
    return len(st.context.headers.get("Sec-WebSocket-Protocol", "").split(",")) > 2


def _open_link(state: UserState, query: Mapping[str, str]) -> None:
    try:
        draft.open_experiment(state, serialization.from_query(query))
    except PlaygroundError as error:
        raise PlaygroundError("This link was not opened. {reason}", reason=error.message) from None


def _deliver_outcomes(session: Session, pages: Mapping[Page, StreamlitPage], here: Page) -> None:
    while session.outcomes:
        outcome = session.outcomes.popleft()
        if isinstance(outcome, Page):
            if outcome is not here:
                st.switch_page(pages[outcome])
        elif isinstance(outcome, PlaygroundError):
            st.toast(plain(outcome), icon=":material/error:", duration="long")
        else:
            st.toast(plain(outcome))


def _mount_page_script(session: Session, page: Page, edition: int) -> None:
    own = {"view": session.class_view.value} if page is Page.CLASS else {}
    own |= {"hide": ",".join(session.hidden)} if session.hidden else {}
    data = {
        "url": f"feed/{session.token}?edition={edition}",
        "query": urlencode(own | serialization.to_query(session.state.draft)),
        "tabQuery": f"?{urlencode(own)}",
        "offline": _("The server does not answer, so this page may be out of date."),
    }
    mount("page", "page", data)
