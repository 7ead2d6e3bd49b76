"""Which of a picture's folders names its class, and which its split."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from playground.data.importing.archives import Entry
from playground.data.importing.questions import Reading
from playground.data.names import one_line
from playground.errors import PlaygroundError
from playground.locale import Message, Text

SPLIT_NAME = re.compile(
    r"(?:^|[-_ ])(train|test|val)(?:ing|id|idation)?(?:$|[-_ \d]|set|data)", re.I
)
# Names that suggest a folder of classes, and a folder of pictures that have none.
HOLDS_CLASSES = re.compile(r"train|(pictures|images|photos|data|dataset|classes)$", re.I)
HOLDS_NO_CLASS = re.compile(r"predict|unlabel|(examples?|samples?|test|new)$", re.I)
MOST_CHOICES = 12


class Place(NamedTuple):
    folders: tuple[str, ...]
    is_test: bool = False

    @property
    def one_down(self) -> "Place":
        return Place(self.folders[1:], self.is_test)


Places = dict[Entry, Place]


def places_of(pictures: list[Entry], reading: Reading) -> Places:
    """Each one's first folder is its class. A picture that has no class is not among them."""
    places = _within_splits({each: Place(_folders(each)) for each in pictures})
    tops = _by_first_folder(places)
    inner = {name: _within_splits(below) for name, below in tops.items()}
    holders = {name: below for name, below in inner.items() if len(_classes(below)) > 1}
    if not holders:
        return places

    levels = {"*": places}
    if len(holders) > 1:
        levels["*/*"] = {each: place for below in inner.values() for each, place in below.items()}
    for name in sorted(holders, key=lambda name: -len(holders[name]))[:MOST_CHOICES]:
        levels[f"{one_line(name)}/*"] = holders[name]
    choices: dict[str, Text] = {level: _described(each) for level, each in levels.items()}
    prompt = Message("Which folders are the classes?")
    level = reading.choose("class_folders", prompt, choices, _guess(list(tops), holders))
    if level not in levels:
        raise PlaygroundError(
            "Of the folders {names:.80} and those inside them, either could be the classes. "
            "Choose which.",
            names=one_line(", ".join(tops)),
        )
    return levels[level]


def _guess(tops: list[str], holders: dict[str, Places]) -> str | None:
    """Only on good evidence, since a network learns the wrong level with a fine score too."""
    (first, *others), flat = holders, [name for name in tops if name not in holders]
    if not others:
        is_clear = HOLDS_CLASSES.match(first) or all(map(HOLDS_NO_CLASS.match, flat))
        return f"{one_line(first)}/*" if is_clear else None
    inside = Counter(name for below in holders.values() for name in _classes(below))
    is_clear = max(inside.values()) == 1 and not any(map(HOLDS_CLASSES.match, holders))
    return "*" if is_clear else None


def _described(places: Places) -> Message:
    return Message("{names:.80}", names=one_line(", ".join(_classes(places))))


def _folders(picture: Entry) -> tuple[str, ...]:
    """A project of Teachable Machine has no folders, but names such as "Cat-!-0.jpg"."""
    prefix = picture.path.name.rpartition("-!-")[0]
    return tuple(filter(None, (picture.zip_name, *picture.path.parts[:-1], prefix)))


def _classes(places: Places) -> list[str]:
    return list(dict.fromkeys(place.folders[0] for place in places.values()))


def _by_first_folder(places: Places) -> dict[str, Places]:
    groups = defaultdict[str, Places](dict)
    for entry, place in places.items():
        groups[place.folders[0]][entry] = place.one_down
    return groups


def _within_splits(places: Places) -> Places:
    """Without the folders that wrap everything, or that are named like train and test."""
    places = _unwrapped(places)
    tops = _by_first_folder(places)
    splits = {name: found[1].lower() for name in tops if (found := SPLIT_NAME.search(name))}
    # "train" may be a class too, beside "car" and "ship". A split has folders of its own.
    inside = {
        entry: Place(place.folders, split == "test")
        for name, split in splits.items()
        for entry, place in _unwrapped(tops[name]).items()
    }
    return inside if len(splits) > 1 and inside else places


def _unwrapped(places: Places) -> Places:
    while True:
        places = {entry: place for entry, place in places.items() if place.folders}
        if len(_classes(places)) != 1 or all(len(each.folders) == 1 for each in places.values()):
            return places
        places = {entry: place.one_down for entry, place in places.items()}
