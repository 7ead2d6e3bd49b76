"""Actions on the photos that are being collected. Each can be undone."""

from dataclasses import replace
from typing import IO

import numpy as np
from PIL import Image

from playground.data.catalog import data_set
from playground.data.importing import ImportedData, Options, bursts
from playground.data.importing.imported_data import check_size
from playground.data.importing.labels import MAX_CLASSES, class_key
from playground.data.names import tidy_name
from playground.data.photo_collection import Card, Photo, PhotoCollection, new_id
from playground.data.preprocessing.images import fitted, open_picture
from playground.data.sizing import check_photo_count
from playground.errors import PlaygroundError
from playground.experiment import Data
from playground.experiment.backbones import PHOTO_SIDE
from playground.ui.state.options import DataView
from playground.ui.state.user_state import UserState

SHAPE = PHOTO_SIDE, PHOTO_SIDE, 3


def add_photo(state: UserState, file: IO[bytes], card: str, batch: str, is_burst: bool) -> None:
    """Those of one batch are undone together."""
    pixels = fitted(open_picture(file, 4 * PHOTO_SIDE), SHAPE)
    with state.acting:
        before = state.collection.value
        if card not in before.names():
            raise PlaygroundError("That class has been removed. Undo brings it back.")
        check_photo_count(len(before.photos) + 1)
        check_size((len(before.photos) + 1) * pixels.nbytes)
        photo = Photo(state.photo_folder.add(pixels), card, batch * is_burst)
        after = replace(before, photos=(*before.photos, photo))
        if state.last_batch == (batch, before):
            state.collection.value = after
        else:
            state.collection.set(after)
        state.last_batch = batch, after
        state.version += 1


def add_card(state: UserState) -> None:
    if len(state.collection.value.cards) >= MAX_CLASSES:
        raise PlaygroundError("There is room for {most:,}. Remove some first.", most=MAX_CLASSES)
    _change(state, state.collection.value.with_card())


def on_card(state: UserState, pick: str | list[str]) -> None:
    """A new name for a card, or a click on something in one."""
    now, chosen = state.collection.value, state.options.data.chosen_photos
    if isinstance(pick, list):
        card, name = pick[0], tidy_name(pick[1])
        if name and any(
            class_key(n) == class_key(name) for c, n in now.names().items() if c != card
        ):
            raise PlaygroundError(
                "Another class has that name. Choose another, or move the photos."
            )
        _change(state, now.renamed(card, name))
        return
    match pick.split(":"):
        case ["photo", id]:
            state.options.data.chosen_photos = chosen ^ {id}
        case ["burst", burst]:
            frames = {each.id for each in now.photos if each.burst == burst}
            state.options.data.chosen_photos = (
                chosen - frames if frames <= chosen else chosen | frames
            )
        case ["move", card]:
            _change(state, now.moved(chosen, card))
        case ["remove", card]:
            _change(state, now.without_card(card))


def remove_chosen(state: UserState) -> None:
    _change(state, state.collection.value.without(state.options.data.chosen_photos))


def delete_everything(state: UserState) -> None:
    state.collection.forget(lambda each: True)
    state.collection.value, state.options.data.chosen_photos = PhotoCollection(), frozenset()
    state.photo_folder.keep_only([])


def open_data(state: UserState, name: str) -> None:
    """A stored set's photos take the cards, so that more can be added."""
    source = data_set(data := Data(name=state.account.datasets.resolve(name)))
    cards = tuple(Card(new_id(), each) for each in source.classes)
    photos, prefix = [], new_id()
    for part in source.load(data, 0):
        numbers = np.arange(len(part)) if part.bursts is None else part.bursts
        is_filmed = np.bincount(numbers)[numbers] > 1
        for pixels, label, number, filmed in zip(
            part.inputs, part.labels, numbers, is_filmed, strict=True
        ):
            id = state.photo_folder.add(fitted(Image.fromarray(pixels), SHAPE))
            photos.append(Photo(id, cards[label].id, f"{prefix}{number}" * bool(filmed)))
    _change(state, PhotoCollection(cards, tuple(photos)))
    state.options.data.view, state.options.data.title = DataView.COLLECT, str(source.title)


def imported(state: UserState, with_pixels: bool = True) -> ImportedData:
    """Without pixels it is quick, and still tells whether there are enough photos."""
    collection = state.collection.value
    inputs = np.zeros((len(collection.photos), *(SHAPE if with_pixels else (2, 2, 3))), np.uint8)
    for place, photo in zip(inputs, collection.photos if with_pixels else (), strict=False):
        place[:] = state.photo_folder.pixels(photo.id)
    names = collection.names()
    found = ImportedData.of(inputs, [names[p.card] for p in collection.photos], is_resizable=True)
    return found.in_bursts(bursts.numbered(collection.file_names())).checked(Options())


def _change(state: UserState, after: PhotoCollection) -> None:
    history, state.options.data.chosen_photos = state.collection, frozenset()
    if after != history.value:
        history.set(after)
        state.photo_folder.keep_only([*history.past, after])
