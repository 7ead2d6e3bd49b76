"""Arrays as crisp pictures, in HTML that static/style.css lays out."""

import base64
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from markupsafe import Markup
from PIL import Image, ImageColor, ImageOps

from playground.figures import colours
from playground.figures.html import macros
from playground.locale import Text, _

# Zero is transparent, so the one diverging scale suits both a light and a dark page.
_SIGNED_PALETTE = [
    channel
    for level in range(-127, 128)
    for channel in (
        *ImageColor.getrgb(colours.ORANGE if level > 0 else colours.BLUE),
        2 * abs(level),
    )
]


def data_url(image: Image.Image, format: str = "PNG") -> str:
    file = io.BytesIO()
    image.save(file, format, compress_level=1, quality=85)
    return f"data:image/{format.lower()};base64,{base64.b64encode(file.getvalue()).decode()}"


def signed(values: np.ndarray, limit: float) -> Image.Image:
    """Blue for `-limit`, through nothing for zero, to orange for `limit`."""
    image = Image.fromarray(np.rint(np.clip(values / limit, -1, 1) * 127 + 127).astype(np.uint8))
    image.putpalette(_SIGNED_PALETTE, "RGBA")
    return image


def raw(pixels: np.ndarray, brightest: float = 255) -> Image.Image:
    """An image as it is in a data set: (height, width, channels)."""
    levels = np.rint(np.clip(pixels / brightest, 0, 1) * 255).astype(np.uint8)
    return Image.fromarray(levels[..., 0] if levels.shape[-1] == 1 else levels)


def limit_of(values: np.ndarray) -> float:
    return float(np.abs(values).max()) or 1.0


def picture(image: Image.Image, side: int, alt: Text) -> Markup:
    """Enlarged by a whole number, to about `side`, so that every pixel is the same size."""
    if image.mode == "RGB" and max(image.size) > max(side, 64):  # a photo, which need not be exact
        small = ImageOps.contain(image, (2 * side, 2 * side)) if image.width > 2 * side else image
        return macros("pictures").photo(
            data_url(small, "JPEG"), side * image.width // max(image.size), alt
        )
    width = image.width * max(1, round(side / max(image.size)))
    return macros("pictures").picture(data_url(image), width, alt)


def legend(limit: float, floor: float = 0) -> Markup:
    return macros("pictures").legend(limit, floor)


def tiles(
    maps: np.ndarray,
    side: int,
    alt: Text,
    pick: str = "",
    marks: Mapping[int, str] | None = None,
    names: Sequence[str] = (),
    limit: float | None = None,
) -> Markup:
    """Signed maps (count, height, width) on one scale, or colour ones with a last axis of 3.

    With `pick`, each is a button that reports "pick:number". `marks` are styles, such as "dead".
    Maps without `names` are numbered from 1. With a `limit` for the scale, it has no legend.
    """
    count, height, width = maps.shape[:3]
    # Values that stay well above zero, as a sigmoid's do, get the whole scale to themselves.
    has_legend = maps.ndim == 3 and not limit
    floor = float(maps.min()) if has_legend and 0 < maps.min() < maps.max() else 0
    limit = limit or limit_of(maps)
    stacked = maps.reshape(count * height, *maps.shape[2:])
    sheet = (
        signed(stacked - floor, limit - floor)
        if maps.ndim == 3
        else raw(stacked + limit, 2 * limit)
    )
    zoom = round(side / max(height, width)) or side / max(height, width)
    titles: list[object] = list(names or range(1, count + 1))
    looks = [""] * count
    for number, mark in (marks or {}).items():
        if number < count:
            looks[number] = " ".join(f"np-{each}" for each in mark.split())
            titles[number] = _marked(titles[number], mark.split())
    # One picture holds all the maps, and each tile shows its own part: quick even for hundreds.
    url, cells = data_url(sheet), _cells(pick, tuple(titles), tuple(looks))
    html = macros("pictures").tiles(url, width * zoom, height * zoom, alt, bool(pick), cells)
    return html + legend(limit, floor) if has_legend else html


@lru_cache(maxsize=128)  # from one frame to the next, usually only the picture changes
def _cells(pick: str, titles: tuple[object, ...], looks: tuple[str, ...]) -> Markup:
    return macros("pictures").cells(pick, titles, looks)


def _marked(unit: object, marks: list[str]) -> object:
    if "off" in marks:
        return _("{unit}: switched off", unit=unit)
    return _("{unit}: dead", unit=unit) if "dead" in marks else unit


def gallery(
    images: Iterable[Image.Image],
    captions: Iterable[Text],
    side: int = 56,
    wrong: np.ndarray | None = None,
    picks: Sequence[object] | None = None,
) -> Markup:
    """With `picks`, each image is a button that reports its own."""
    captions = list(captions)
    shown = [
        picture(image, side, caption or _("Sample"))
        for image, caption in zip(images, captions, strict=True)
    ]
    return macros("pictures").gallery(shown, captions, wrong, picks)


def labelled(rows: Iterable[tuple[Text, Text]]) -> Markup:
    """Rows, each with a name before it."""
    return macros("pictures").labelled(rows)


@dataclass(frozen=True)
class Button:
    """A cell of a table that reports `pick` when it is pressed."""

    label: Text
    pick: str
    alt: Text

    def __html__(self) -> Markup:
        return macros("pictures").button(self.label, self.pick, self.alt)


def table(header: Sequence[Text], rows: Iterable[Sequence[object]]) -> Markup:
    return macros("pictures").table(header, rows)


def heading(text: Text) -> Markup:
    return macros("pictures").heading(text)


def hint(text: Text) -> Markup:
    return macros("pictures").hint(text)


def bars(probabilities: np.ndarray, classes: Sequence[str]) -> Markup:
    rows = zip(classes, probabilities.tolist(), strict=True)
    return macros("pictures").bars(rows, int(probabilities.argmax()))


def numbers(pixels: np.ndarray, brightest: int) -> Markup:
    """One channel of an image, with each pixel's value written on it."""
    cells = [_number(value, brightest) for value in pixels.ravel().tolist()]
    return macros("pictures").numbers(cells, pixels.shape[1])


@lru_cache(maxsize=512, typed=True)
def _number(value: float, brightest: int) -> Markup:
    return macros("pictures").number(value, value / brightest)
