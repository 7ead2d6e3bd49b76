"""A user's picture, as the inputs that a data set's models expect. All pictures come this way."""

import math
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np
from pi_heif import register_heif_opener
from PIL import Image, ImageOps

from playground.data.dataset import DataSet
from playground.data.preprocessing import normalization
from playground.data.preprocessing.ink_extraction import find_ink
from playground.data.preprocessing.segmentation import Component, find_digits, without_specks
from playground.errors import PlaygroundError
from playground.experiment.layers import Shape

register_heif_opener()

PICTURE_TYPES = [
    "png",
    "jpg",
    "jpeg",
    "jfif",
    "webp",
    "gif",
    "bmp",
    "tif",
    "tiff",
    "avif",
    "heic",
    "heif",
    "pgm",
    "ppm",
]
MAX_MEGAPIXELS = 110
LONGEST_SIDE = 1000  # pictures are shrunk to this; a ballpoint line on a whole page still shows
# A small file can be a huge picture, and several threads would each keep the memory for one.
_for_huge_pictures = ThreadPoolExecutor(1)


@dataclass(frozen=True)
class Steps:
    """The preparation of handwriting. A learner can switch steps off, to see what each is for."""

    ink: bool = True
    crop: bool = True
    pen: bool = True
    centre: bool = True


ALL_STEPS = Steps()


@dataclass(frozen=True)
class Detection:
    """One thing in a picture, for a network to classify."""

    box: tuple[int, int, int, int]  # left, top, right, bottom
    pixels: np.ndarray  # raw values, in the data set's shape
    stages: tuple[np.ndarray, ...] = ()  # after each of the Steps, from 0 to 1


def open_picture(file: Path | IO[bytes], longest_side: int = LONGEST_SIDE) -> Image.Image:
    """Upright, of a handy size, and in 8-bit RGB or RGBA."""
    too_large = PlaygroundError(
        "It has over {most} megapixels. Crop it or shrink it.", most=MAX_MEGAPIXELS
    )
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(
                file, formats=("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF", "PPM")
            ) as opened,
        ):
            if opened.width * opened.height > MAX_MEGAPIXELS * 1e6:
                raise too_large
            shrink = max(opened.size) / longest_side
            opened.draft(
                None, (math.ceil(opened.width / shrink), math.ceil(opened.height / shrink))
            )
            if opened.width * opened.height > 16e6:
                return _for_huge_pictures.submit(_decoded, opened, longest_side).result()
            return _decoded(opened, longest_side)
    except Image.DecompressionBombError:
        raise too_large from None
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise PlaygroundError("{reason}. Check the path.", reason=error.strerror) from None
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError):
        raise PlaygroundError("It is damaged, or not a picture. Save it as PNG or JPEG.") from None


def _decoded(picture: Image.Image, longest_side: int) -> Image.Image:
    ImageOps.exif_transpose(picture, in_place=True)
    if picture.mode.startswith(("I", "F")):
        picture = _in_eight_bits(picture)
    if picture.mode != (mode := "RGBA" if picture.has_transparency_data else "RGB"):
        picture = picture.convert(mode)
    picture.thumbnail((longest_side, longest_side), Image.Resampling.BILINEAR)
    return picture


def _in_eight_bits(picture: Image.Image) -> Image.Image:
    """Pillow would clip at 255. The scale is the format's, so that a dark picture stays dark."""
    values = np.asarray(picture)
    top = float(np.max(values, where=np.isfinite(values), initial=0))
    whites = (1, 255, 65_535) if picture.mode == "F" else (65_535,)
    scale = 255 / next((white for white in whites if top <= white), top)
    bands = (np.nan_to_num(band * scale) for band in np.array_split(values, 32))  # to save memory
    return Image.fromarray(np.vstack([np.rint(b.clip(0, 255)).astype(np.uint8) for b in bands]))


def prepare(picture: Image.Image, source: DataSet, steps: Steps = ALL_STEPS) -> list[Detection]:
    """Each digit in reading order, and none for a blank page; or, for photos, the whole picture."""
    if not source.is_image:
        raise PlaygroundError(
            "This model reads {title}, which are not pictures.", title=source.title
        )
    if source.kind == "photo":
        pixels = fitted(picture, source.shape).astype(np.float32) * (source.brightest / 255)
        return [Detection((0, 0, *picture.size), pixels)]

    ink = find_ink(picture)
    digits = find_digits(ink)
    if digits and not (steps.crop and source.has_digits):  # a house or a face is one drawing
        digits = [without_specks(ink)]
    return [_prepared(picture, ink, digit, source, steps) for digit in digits]


def _prepared(
    picture: Image.Image, ink: np.ndarray, digit: Component, source: DataSet, steps: Steps
) -> Detection:
    frame = normalization.frame_for(source.shape[0])
    left, top, right, bottom = digit.box
    page = (
        digit.cut_from(ink)
        if steps.ink
        else np.asarray(on_white(picture).convert("L")) / 255 + 1e-6
    )
    crop = page[top:bottom, left:right] if steps.crop else page
    penned = (
        normalization.with_pen(crop, frame.pen) if steps.pen and steps.crop and steps.ink else crop
    )
    if steps.crop:
        final = normalization.framed(penned, frame, by_mass=steps.centre)
    else:
        final = normalization.resized(penned, frame.side, frame.side)
    return Detection(digit.box, final[..., None] * source.brightest, (page, crop, penned, final))


def as_handwriting(picture: Image.Image, side: int) -> np.ndarray:
    """All the ink as one sample, (side, side, 1) from 0 to 1."""
    ink, frame = find_ink(picture), normalization.frame_for(side)
    if not ink.any():
        raise PlaygroundError("There is no ink in it.")
    ink = without_specks(ink).cut_from(ink)
    return normalization.framed(
        normalization.with_pen(normalization.cropped(ink), frame.pen), frame
    )[..., None]


def fitted(picture: Image.Image, shape: Shape) -> np.ndarray:
    """The middle of a picture, in this shape, from 0 to 255."""
    height, width, channels = shape
    opaque = on_white(picture).convert("RGB" if channels == 3 else "L")
    return np.asarray(ImageOps.fit(opaque, (width, height))).reshape(shape)


def on_white(picture: Image.Image) -> Image.Image:
    if picture.mode == "RGB":
        return picture
    paper = Image.new("RGBA", picture.size, "white")
    return Image.alpha_composite(paper, picture.convert("RGBA")).convert("RGB")
