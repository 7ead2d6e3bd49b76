"""One digit's ink, brought to the size, weight and place of a data set's own digits."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import Image
from scipy import ndimage

from playground.data.preprocessing.ink_extraction import bounds

WORKING_SIDE = 60  # strokes are reshaped at this size, which is finer than any frame


@dataclass(frozen=True)
class Frame:
    side: int
    digit_height: int  # the most that a digit takes up
    digit_width: int
    pen: float  # a typical stroke's width, as a share of the digit's size


def frame_for(side: int) -> Frame:
    """MNIST's proportions; but the 8×8 digits, like any so tiny, fill their frame."""
    if side < 14:
        return Frame(side, side, side * 3 // 4, pen=0.2)
    return Frame(side, round(side * 20 / 28), round(side * 20 / 28), pen=0.125)


def cropped(ink: np.ndarray) -> np.ndarray:
    return ink[bounds(ink > 0)]


def with_pen(ink: np.ndarray, pen: float) -> np.ndarray:
    """The same strokes, at the working size, thickened or thinned towards the width `pen`."""
    scale = WORKING_SIDE / max(ink.shape)
    width = stroke_width(ink) * scale
    ink = resized(ink, *(side * scale for side in ink.shape))
    ink = np.minimum(ink / min(width * 0.7, 1), 1)  # a hairline pales as it shrinks
    # Growing the strokes grows the digit too.
    radius = (pen * WORKING_SIDE - width) / 2 / (1 - pen)
    if radius >= 0.5:
        grown = np.pad(ink, int(radius) + 1)
        return cropped(ndimage.grey_dilation(grown, footprint=_disc(round(radius))))
    # Thinning cannot bring back a loop that has filled up, and may break a line, so go halfway.
    if radius <= -2:
        thinned = ndimage.grey_erosion(
            ink, footprint=_disc(min(round(-radius / 2), 3)), mode="constant"
        )
        return cropped(thinned) if thinned.max() > 0.5 else ink
    return ink


def stroke_width(ink: np.ndarray) -> float:
    """A long stroke's area is its width times half its outline."""
    page = np.pad(ink, 2)
    down, across = page[2:, 1:-1] - page[:-2, 1:-1], page[1:-1, 2:] - page[1:-1, :-2]
    outline = np.sqrt(down**2 + across**2).sum() / 2
    return float(2 * ink.sum() / outline)


def framed(ink: np.ndarray, frame: Frame, by_mass: bool = True) -> np.ndarray:
    """Fitted to the frame and centred by mass, or else pushed into its corner."""
    scale = frame.digit_height / max(ink.shape)
    small = resized(ink, ink.shape[0] * scale, min(ink.shape[1] * scale, frame.digit_width))
    room = frame.side - np.array(small.shape)
    # MNIST has its centres of mass at pixel 14, and not halfway between 13 and 14.
    middle = frame.side / 2 if frame.side > frame.digit_height else (frame.side - 1) / 2
    corner = np.rint(middle - np.array(ndimage.center_of_mass(small))).clip(0, room) * by_mass
    top, left = corner.astype(int)
    result = np.zeros((frame.side, frame.side), np.float32)
    result[top : top + small.shape[0], left : left + small.shape[1]] = small / small.max()
    return result


def resized(ink: np.ndarray, height: float, width: float) -> np.ndarray:
    size = max(round(width), 1), max(round(height), 1)
    image = Image.fromarray(ink.astype(np.float32)).resize(size, Image.Resampling.BICUBIC)
    return np.asarray(image).clip(0, 1)


@cache
def _disc(radius: int) -> np.ndarray:
    y, x = np.indices((2 * radius + 1,) * 2) - radius
    return np.hypot(y, x) <= radius + 0.3
