"""What every page has around it."""

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from playground.errors import PlaygroundError
from playground.ui.server.live_feed import Live, class_news, note_presence
from playground.ui.state import draft
from playground.ui.state.session import Tab
from playground.ui.state.user_state import on_behalf_of, workspace
from playground.ui.widgets import class_notices as notices
from playground.ui.widgets.components import STATIC, plain


def show(page: StreamlitPage) -> None:
    st.set_page_config(page_title="Neural Playground", page_icon=STATIC / "icon.svg", layout="wide")
    st.html(STATIC / "style.css")
    space = workspace()
    if st.session_state.setdefault("owner", space.member) != space.member:
        st.session_state.clear()  # this tab was someone else's, before the browser's key changed
    token = on_behalf_of.set(space)  # once the script has been told to stop, st.context is gone
    try:
        with st.session_state.setdefault("tab", Tab(space)).being_drawn():
            _draw(page)
    finally:
        on_behalf_of.reset(token)
        space.save()


def _draw(page: StreamlitPage) -> None:
    note_presence(page.title)
    st.session_state.notices = class_news()
    st.session_state.pop("situation", None)
    with st.container():  # always there, so that a message in it does not shift the page below
        draft.follow_address(page.title)
        notices.from_the_teacher(page.title)
    before = st.session_state.get("live")
    page.run()
    if st.session_state.get("live") is before:
        Live()  # a page with no live pictures must still hear of other tabs, and of the teacher


def show_error(error: Exception) -> bool:
    if isinstance(error, PlaygroundError):
        st.error(plain(str(error)))
    else:
        st.error("Something went wrong on this page. Your runs are safe. The terminal has details.")
    return True
