"""Arrays as crisp pictures, in HTML that static/style.css lays out."""

import base64
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np
from PIL import Image, ImageColor

from playground.data.samples import Samples
from playground.figures import colours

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
    image.save(file, format, compress_level=1)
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


def picture(image: Image.Image, side: int, alt: str) -> str:
    """Enlarged by a whole number, to about `side`, so that every pixel is the same size."""
    width = image.width * max(1, round(side / max(image.size)))
    return f'<img class="np-pixels" src="{data_url(image)}" width="{width}" alt="{escape(alt)}">'


def legend(limit: float, floor: float = 0) -> str:
    start = f"+{floor:.2g}" if floor else f"−{limit:.2g}<i></i>0"
    return f'<div class="np-legend">{start}<i></i>+{limit:.2g}</div>'


def tiles(
    maps: np.ndarray, side: int, alt: str, pick: str = "", marks: Mapping[int, str] | None = None
) -> str:
    """Signed maps (count, height, width) on one scale, or colour ones with a last axis of 3.

    With `pick`, each is a button that reports "pick:number". `marks` are styles, such as "dead".
    """
    count, height, width = maps.shape[:3]
    # Values that stay well above zero, as a sigmoid's do, get the whole scale to themselves.
    floor = float(maps.min()) if 0 < maps.min() < maps.max() and maps.ndim == 3 else 0
    limit = limit_of(maps)
    stacked = maps.reshape(count * height, *maps.shape[2:])
    sheet = (
        signed(stacked - floor, limit - floor)
        if maps.ndim == 3
        else raw(stacked + limit, 2 * limit)
    )
    zoom = max(1, round(side / max(height, width)))
    # One picture holds all the maps, and each tile shows its own part: quick even for hundreds.
    style = f"--sheet:url({data_url(sheet)});--w:{width * zoom}px;--h:{height * zoom}px"
    cells = []
    for number in range(count):
        mark = (marks or {}).get(number, "")
        look = " ".join(f"np-{each}" for each in mark.split())
        common = f'style="--n:{number}" title="{number + 1} {mark}" class="{look}"'
        # Not in the tab order: there are hundreds, and the keyboard has a number field for them.
        button = f'<button {common} data-pick="{pick}:{number}" tabindex="-1"></button>'
        cells.append(button if pick else f"<i {common}></i>")
    label = f'role="{"group" if pick else "img"}" aria-label="{escape(alt)}"'
    key = legend(limit, floor) if maps.ndim == 3 else ""
    return f'<div class="np-tiles" {label} style="{style}">{"".join(cells)}</div>{key}'


def gallery(
    images: Iterable[Image.Image],
    captions: Iterable[str],
    side: int = 56,
    wrong: np.ndarray | None = None,
    picks: Sequence[object] | None = None,
) -> str:
    """With `picks`, each image is a button that reports its own."""
    cells = []
    for number, (image, caption) in enumerate(zip(images, captions, strict=True)):
        html = picture(image, side, caption or "Sample")
        if picks is not None:
            html = f'<button data-pick="{picks[number]}">{html}</button>'
        if caption:
            look = ' class="np-wrong"' if wrong is not None and wrong[number] else ""
            html += f"<figcaption{look}>{escape(caption)}</figcaption>"
        cells.append(f"<figure>{html}</figure>")
    return f'<div class="np-gallery">{"".join(cells)}</div>'


def labelled(rows: Iterable[tuple[str, str]]) -> str:
    """Rows of HTML, each with a name before it."""
    cells = "".join(f"<b>{escape(name)}</b><div>{html}</div>" for name, html in rows)
    return f'<div class="np-rows">{cells}</div>'


@dataclass(frozen=True)
class Button:
    """A cell of a table that reports `pick` when it is pressed."""

    label: str
    pick: str
    alt: str


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def html(cell: object) -> str:
        if not isinstance(cell, Button):
            return escape(str(cell))
        about = f'data-pick="{escape(cell.pick)}" aria-label="{escape(cell.alt)}"'
        return f'<button class="np-button" {about}>{escape(cell.label)}</button>'

    def line(cells: Sequence[object], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{html(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(line(row, "td") for row in rows)
    return f'<table class="np-table">{line(header, "th")}{body}</table>'


def feature_table(
    samples: Samples, features: Sequence[str], classes: Sequence[str], notes: Sequence[str] = ()
) -> str:
    """Rows of a table, with as many of their first features as there is room for."""
    shown = 2 if any(notes) else 6
    rows = [
        (*(f"{value:.4g}" for value in values[:shown]), classes[label], *notes[n : n + 1])
        for n, (values, label) in enumerate(zip(samples.inputs, samples.labels, strict=True))
    ]
    return table((*features[:shown], "Label", *["Prediction"] * any(notes)), rows)


def heading(text: str) -> str:
    return f'<div class="np-heading">{escape(text)}</div>'


def hint(text: str) -> str:
    return f'<div class="np-hint" role="status">{escape(text)}</div>'


def bars(probabilities: np.ndarray, classes: Sequence[str]) -> str:
    best = int(probabilities.argmax())
    rows = "".join(
        f'<span>{escape(name)}</span><span><i class="{"np-best" * (number == best)}" '
        f'style="width:{share:.1%}"></i></span><span>{share:.1%}</span>'
        for number, (name, share) in enumerate(zip(classes, probabilities, strict=True))
    )
    return f'<div class="np-bars">{rows}</div>'


def numbers(pixels: np.ndarray, brightest: int) -> str:
    """One channel of an image, with each pixel's value written on it."""
    cells = "".join(
        f'<i style="--v:{value / brightest:.2f}" '
        f'class="{"np-lit" * (2 * int(value) > brightest)}">{value}</i>'
        for value in pixels.flat
    )
    return f'<div class="np-numbers" style="--columns:{pixels.shape[1]}">{cells}</div>'
