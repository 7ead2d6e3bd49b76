"""Pictures, in a folder for each class."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
from PIL import Image

from playground.data.importing.archives import ZIP_DAMAGE, Entry
from playground.data.importing.imported_data import (
    ImportedData,
    LeftOut,
    Report,
    check_size,
)
from playground.data.importing.questions import Options
from playground.data.preprocessing.images import (
    PICTURE_TYPES,
    as_handwriting,
    fitted,
    on_white,
    open_picture,
)
from playground.errors import PlaygroundError
from playground.locale import Message

SPLIT_NAME = re.compile(
    r"(?:^|[-_ ])(train|test|val)(?:ing|id|idation)?(?:$|[-_ \d]|set|data)", re.I
)
MAX_PICTURE_BYTES = 100_000_000

Folders = dict[Entry, tuple[str, ...]]


def is_picture(entry: Entry) -> bool:
    return entry.suffix.lstrip(".") in PICTURE_TYPES


def read(entries: list[Entry], options: Options, report: Report) -> ImportedData:
    left_out: LeftOut = [
        (str(each.path), Message("It is not a picture."))
        for each in entries
        if not is_picture(each)
    ]
    places = _places([each for each in entries if is_picture(each)])
    left_out += [
        (str(each.path), Message("It is not in a class's folder."))
        for each, at in places.items()
        if not at
    ]
    pictures = {each: place for each, place in places.items() if place}
    if not pictures:
        raise PlaygroundError("The pictures have no labels. Put them in one folder for each class.")
    ImportedData.of(
        np.zeros((len(pictures), 0)), [label for _, label in pictures.values()]
    )  # too many classes?
    shape = _shape(list(pictures), options)
    check_size(len(pictures) * np.prod(shape, dtype=float))

    inputs = np.empty((len(pictures), *shape), np.uint8)
    kept: list[tuple[str, str]] = []
    for done, (entry, result) in enumerate(_load_all(list(pictures), shape, options.ink)):
        if isinstance(result, Message):
            left_out.append((str(entry.path), result))
        else:
            inputs[len(kept)] = result
            kept.append(pictures[entry])
        if done % 200 == 0:
            report(done / len(pictures))
    is_test = np.array([part == "test" for part, _ in kept])
    own_split = is_test if is_test.any() and not is_test.all() else None
    return ImportedData.of(
        inputs[: len(kept)],
        [label for _, label in kept],
        is_test=own_split,
        left_out=left_out,
        is_resizable=True,
    )


def _places(pictures: list[Entry]) -> dict[Entry, tuple[str, str] | None]:
    """Each picture's split and class, or None if its folders give it no class."""
    paths = _unwrapped({each: each.path.parts[:-1] for each in pictures})
    tops = defaultdict[str, Folders](dict)
    for entry, path in paths.items():
        if path:
            tops[path[0]][entry] = path[1:]
    parts = {name: found[1].lower() for name in tops if (found := SPLIT_NAME.search(name))}
    places: dict[Entry, tuple[str, str] | None] = dict.fromkeys(pictures)
    # "train" may be a class too, beside "car" and "ship". A split has folders of its own.
    if len(parts) > 1 and any(any(tops[name].values()) for name in parts):
        for name, part in parts.items():
            places |= {
                each: (part, path[0]) for each, path in _unwrapped(tops[name]).items() if path
            }
        return places
    inner = [frozenset(path[0] for path in below.values() if path) for below in tops.values()]
    if len(inner) > 1 and len(set(inner)) == 1 and len(inner[0]) > 1:
        raise PlaygroundError(
            "The folders {names:.80} all hold the same folders, so either could be the classes. "
            "Keep one folder for each class, inside train and test if you like.",
            names=", ".join(tops),
        )
    return places | {each: ("train", path[0]) for each, path in paths.items() if path}


def _unwrapped(paths: Folders) -> Folders:
    """Without the folders that wrap everything."""
    while (
        len({path[0] for path in paths.values() if path}) == 1 and max(map(len, paths.values())) > 1
    ):
        paths = {each: path[1:] for each, path in paths.items()}
    return paths


def _shape(pictures: list[Entry], options: Options) -> tuple[int, int, int]:
    """Unless the user says otherwise: grey if a spread of them are, and their own size if small."""
    sizes, has_colour = set(), False
    for entry in (
        pictures[:: len(pictures) // 60 + 1] if options.colour is None or not options.size else ()
    ):
        with suppress(PlaygroundError):
            picture = _open(entry, 64)
            sizes.add(picture.size)
            has_colour |= bool(np.ptp(np.asarray(on_white(picture)), axis=2).max() > 12)
    colour = not options.ink and (has_colour if options.colour is None else options.colour)
    width, height = sizes.pop() if len(sizes) == 1 else (0, 0)
    side = options.size or (
        width if 8 <= width == height < 64 and not options.ink else 32 if colour else 28
    )
    return side, side, 3 if colour else 1


def _load_all(
    pictures: list[Entry], shape: tuple[int, int, int], is_ink: bool
) -> Iterator[tuple[Entry, np.ndarray | Message]]:
    def load(entry: Entry) -> np.ndarray | Message:
        try:
            if is_ink:
                return np.rint(as_handwriting(_open(entry), shape[0]) * 255)
            return fitted(_open(entry, 4 * shape[0]), shape)
        except PlaygroundError as error:
            return error.message

    # Threads pay for large photos, where the decoder does the work; for small ones they cost.
    if sum(each.size for each in pictures) < 20_000 * len(pictures):
        yield from zip(pictures, map(load, pictures), strict=True)
        return
    with ThreadPoolExecutor(4) as threads:
        yield from zip(pictures, threads.map(load, pictures), strict=True)


def _open(entry: Entry, *longest_side: int) -> Image.Image:
    if entry.size > MAX_PICTURE_BYTES:
        raise PlaygroundError("It is over {most:.0f} MB.", most=MAX_PICTURE_BYTES / 1e6)
    try:
        with entry.open() as file:
            content = file.read()
    except (*ZIP_DAMAGE, OSError):
        raise PlaygroundError("It is damaged, or cannot be read.") from None
    return open_picture(io.BytesIO(content), *longest_side)
