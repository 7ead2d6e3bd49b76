"""The loss over a plane of weights, as a contour map with paths on it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from markupsafe import Markup
from PIL import Image

from playground.figures import colours, pictures
from playground.figures.html import macros
from playground.figures.plane import path_through
from playground.formatting import significant
from playground.locale import Text, _

BANDS, SIDE, MOST_DOTS = 12, 300, 150
GREY = 128, 134, 145


class Path(NamedTuple):
    label: Text
    places: np.ndarray
    jumps: Sequence[int] = ()  # the places that it was put at by hand


def contours(losses: np.ndarray) -> tuple[str, float, float]:
    """A picture's URL, and the lowest and highest loss. Each band is so many times the last."""
    side, finite = round(len(losses) ** 0.5), losses[np.isfinite(losses)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (np.nan, np.nan)
    logs = np.log(np.nan_to_num(losses, nan=high, posinf=high) + high * 1e-5 + 1e-30)
    shares = np.nan_to_num((logs - logs.min()) / (np.ptp(logs) or 1)).astype(np.float32)
    smooth = Image.fromarray(shares.reshape(side, side)).resize(
        (SIDE, SIDE), Image.Resampling.BICUBIC
    )
    image = Image.fromarray((np.asarray(smooth) * BANDS).clip(0, BANDS - 1).astype(np.uint8))
    image.putpalette([each for band in range(BANDS) for each in (*GREY, 15 * band)], "RGBA")
    return pictures.data_url(image), low, high


def surface(
    shading: tuple[str, float, float],
    ends: tuple[np.ndarray, np.ndarray],
    axes: tuple[Text, Text],
    paths: Sequence[Path],
    is_clickable: bool = False,
) -> Markup:
    (url, lowest, highest), (low, high), template = shading, ends, macros("plane")
    key: list[tuple[Text, str]] = []
    drawn = Markup()
    for number, path in enumerate(paths):
        places = ((path.places - low) / (high - low)).clip(-50, 50) * 100
        line = "".join(
            path_through(each, 100) for each in np.split(places, path.jumps) if len(each)
        )
        dots = "".join(f"M{x:.1f} {100 - y:.1f}h0" for x, y in places[:MOST_DOTS].tolist())
        drawn += template.path(line, dots, *places[-1].tolist(), colours.nth(number))
        key.append((path.label, colours.nth(number)))
    scale = _(
        "Loss from {low} (clear) to {high} (grey).",
        low=significant(lowest),
        high=significant(highest),
    )
    scale += " " + _("Click to start from there.") * is_clickable
    corners = low.tolist(), high.tolist()
    alt = _("The loss surface, and the path that training took")
    figure = template.figure(key, axes, *corners, url, drawn, "data-place" * is_clickable, alt)
    return figure + macros("inside").note(scale)
