"""Photos that someone is gathering, class by class. Each is a small JPEG file in their folder."""

import io
import re
import secrets
import zipfile
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from PIL import Image

from playground.errors import PlaygroundError
from playground.paths import replacing


def new_id() -> str:
    return secrets.token_hex(6)


class Card(NamedTuple):
    id: str
    name: str  # of its class; "" until it is given one


class Photo(NamedTuple):
    id: str
    card: str
    burst: str = ""  # shared by frames that were filmed in one go


@dataclass(frozen=True)
class PhotoCollection:
    cards: tuple[Card, ...] = (Card("first", ""), Card("second", ""))
    photos: tuple[Photo, ...] = ()

    def names(self) -> dict[str, str]:
        """By card. These are stored as the names of classes, so they are in no language."""
        return {card.id: card.name or str(n) for n, card in enumerate(self.cards, start=1)}

    def with_card(self) -> Self:
        return replace(self, cards=(*self.cards, Card(new_id(), "")))

    def renamed(self, id: str, name: str) -> Self:
        return replace(self, cards=tuple(Card(id, name) if c.id == id else c for c in self.cards))

    def without_card(self, id: str) -> Self:
        photos = tuple(each for each in self.photos if each.card != id)
        return replace(self, cards=tuple(c for c in self.cards if c.id != id), photos=photos)

    def without(self, ids: Collection[str]) -> Self:
        return replace(self, photos=tuple(each for each in self.photos if each.id not in ids))

    def moved(self, ids: Collection[str], card: str) -> Self:
        photos = tuple(p._replace(card=card) if p.id in ids else p for p in self.photos)
        return replace(self, photos=photos) if card in self.names() else self

    def file_names(self) -> list[str]:
        """For each photo. A burst's frames are named so that the importer knows them again."""
        return [
            f"burst-{each.burst}-{n:05}" if each.burst else f"photo-{n:05}"
            for n, each in enumerate(self.photos, start=1)
        ]


class PhotoFolder:
    def __init__(self, path: Path) -> None:
        self._path = path

    def file(self, id: str) -> Path:
        return self._path / f"{id}.jpg"

    def add(self, pixels: np.ndarray) -> str:
        """Only the pixels are kept, so no place or date comes along."""
        try:
            self._path.mkdir(exist_ok=True)
            with replacing(self.file(id := new_id())) as draft:
                Image.fromarray(pixels).save(draft, "JPEG", quality=92)
        except OSError as error:
            raise PlaygroundError(
                "The photo could not be saved ({reason}). Free some disk space.",
                reason=error.strerror,
            ) from None
        return id

    def pixels(self, id: str) -> np.ndarray:
        try:
            with Image.open(self.file(id)) as picture:
                return np.asarray(picture)
        except OSError:
            raise PlaygroundError("A photo's file is gone. Remove the blank one.") from None

    def keep_only(self, collections: Iterable[PhotoCollection]) -> None:
        wanted = {photo.id for each in collections for photo in each.photos}
        for file in self._path.glob("*.jpg"):
            if file.stem not in wanted:
                file.unlink(missing_ok=True)

    def zipped(self, collection: PhotoCollection) -> bytes:
        """With a folder for each class."""
        folders, seen = {}, Counter[str]()
        for card, name in collection.names().items():
            safe = re.sub(r'[\\/:*?"<>|]|^\.|\.$', "_", name)
            seen[safe.casefold()] += 1
            folders[card] = safe + f" ({seen[safe.casefold()]})" * (seen[safe.casefold()] > 1)
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for photo, name in zip(collection.photos, collection.file_names(), strict=True):
                with suppress(FileNotFoundError):
                    archive.write(self.file(photo.id), f"{folders[photo.card]}/{name}.jpg")
        return content.getvalue()
