"""Pictures, in a folder for each class."""

import io
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
from PIL import Image

from playground.data.importing import bursts
from playground.data.importing.archives import ZIP_DAMAGE, Entry
from playground.data.importing.class_folders import Place, places_of
from playground.data.importing.imported_data import (
    ImportedData,
    LeftOut,
    Report,
    check_size,
)
from playground.data.importing.labels import classes_of
from playground.data.importing.questions import Options, Reading
from playground.data.preprocessing.images import (
    as_handwriting,
    fitted,
    on_white,
    open_picture,
)
from playground.errors import PlaygroundError
from playground.experiment.backbones import PHOTO_SIDE
from playground.locale import Message

MAX_PICTURE_BYTES = 100_000_000


def read(entries: list[Entry], reading: Reading, report: Report) -> ImportedData:
    options = reading.options
    pictures = places_of([each for each in entries if each.is_picture], reading)
    if not pictures:
        raise PlaygroundError(
            "The pictures have no labels. Put them in one folder, or one zip, for each class."
        )
    no_class, no_picture = (
        Message("It is not in a class's folder."),
        Message("It is not a picture."),
    )
    left_out: LeftOut = [
        (each.name, no_class if each.is_picture else no_picture)
        for each in entries
        if each not in pictures
    ]
    # Too many classes are refused before any picture is opened.
    classes_of([place.folders[0] for place in pictures.values()], reading.may_be_garbled)
    shape = _shape(list(pictures), options)
    check_size(len(pictures) * np.prod(shape, dtype=float))

    inputs = np.empty((len(pictures), *shape), np.uint8)
    kept: list[Place] = []
    names = []
    for done, (entry, result) in enumerate(_load_all(list(pictures), shape, options.ink)):
        if isinstance(result, Message):
            left_out.append((entry.name, result))
        else:
            inputs[len(kept)] = result
            kept.append(pictures[entry])
            names.append(entry.path.stem)
        if done % 50 == 0:
            report(done / len(pictures))
    is_test = np.array([place.is_test for place in kept])
    own_split = is_test if is_test.any() and not is_test.all() else None
    found = ImportedData.of(
        inputs[: len(kept)],
        [place.folders[0] for place in kept],
        reading.may_be_garbled,
        is_test=own_split,
        left_out=left_out,
        is_resizable=True,
    )
    return found.in_bursts(bursts.numbered(names)).checked(options)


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
    is_large = bool(sizes) and np.median([max(size) for size in sizes]) >= 64
    if options.as_photos and is_large and not options.ink and (options.size or PHOTO_SIDE) >= 64:
        return options.size or PHOTO_SIDE, options.size or PHOTO_SIDE, 3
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
            content = file.read(
                entry.size
            )  # asked for all, zlib would unpack more than was claimed
    except (*ZIP_DAMAGE, OSError):
        raise PlaygroundError("It is damaged, or cannot be read.") from None
    return open_picture(io.BytesIO(content), *longest_side)
