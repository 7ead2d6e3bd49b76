"""Collecting photos: a card for each class, to drop them on or to film for."""

from functools import partial
from itertools import groupby

import streamlit as st
from markupsafe import Markup

from playground.errors import PlaygroundError
from playground.figures.html import macros
from playground.locale import _, ngettext
from playground.ui.state import collecting
from playground.ui.state.session import Session
from playground.ui.state.user_state import UserState
from playground.ui.views.data import upload
from playground.ui.widgets import components
from playground.ui.widgets.camera import camera, is_allowed
from playground.ui.widgets.components import download_link, plain
from playground.ui.widgets.controls import button, confirmation


def show(session: Session) -> None:
    state, history = session.state, session.state.collection
    collection = history.value
    chosen = state.options.data.chosen_photos & {each.id for each in collection.photos}
    cards, side = st.columns([2.4, 1], gap="medium")
    with cards:
        with st.container(horizontal=True):
            button(_("Add a class"), collecting.add_card, state, icon=":material/add:")
            button(_("Undo"), history.undo, repeatable=True, disabled=not history.past)
            button(_("Redo"), history.redo, repeatable=True, disabled=not history.future)
            if chosen:
                label = ngettext(
                    "Remove the chosen photo", "Remove the {count:,} chosen", len(chosen)
                )
                button(label, collecting.remove_chosen, state, icon=":material/delete:")
        components.show(_cards(state, chosen), "cards", partial(collecting.on_card, state))
    with side:
        camera(sends_frames=False)
        if collection.photos:
            _offer(state)
        else:
            st.caption(_("Give two or more classes about thirty photos each, in varied places."))
        with st.container(horizontal=True):
            if collection.photos:
                zipped = partial(state.photo_folder.zipped, collection)
                download_link(_("Download as a zip"), "photos", "photos.zip", zipped)
            if collection.photos or history.past or history.future:
                question = _("Delete the photos on these cards? This cannot be undone.")
                action, names = (
                    (collecting.delete_everything, state),
                    [*collection.names().values()],
                )
                confirmation(
                    _("Start afresh"), question, names or ["–"], _("Delete for good"), *action
                )


def _offer(state: UserState) -> None:
    try:
        found = collecting.imported(state, with_pixels=False)
    except PlaygroundError as error:
        st.info(plain(error))
        return
    for what, why in found.left_out:
        st.info(plain(_("Left out {what}. {why}", what=what, why=why)))
    rest, test = found.split_rows()
    text = _(
        "{count:,} photos, of which {test:,} are kept for the test.",
        count=len(rest) + len(test),
        test=len(test),
    )
    upload.offer(state, text, partial(collecting.imported, state), _("My photos"))


def _cards(state: UserState, chosen: frozenset[str]) -> Markup:
    collection, cards = state.collection.value, []
    for number, card in enumerate(collection.cards, start=1):
        own = [each for each in reversed(collection.photos) if each.card == card.id]
        takes = [(burst, [*frames]) for burst, frames in groupby(own, lambda each: each.burst)]
        cards.append(macros("photos").card(card, number, len(own), takes, chosen, is_allowed()))
    return macros("photos").cards(cards)
