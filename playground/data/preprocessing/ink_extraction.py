"""Telling ink from paper, whatever their colours and the light."""

import numpy as np
from PIL import Image
from scipy import ndimage

from playground.data.preprocessing.ruled_lines import without_rules

FAINTEST_INK = 0.1  # a share of the way from white to black; anything less is a blank page
NEIGHBOURS = np.ones((3, 3))


def find_ink(picture: Image.Image) -> np.ndarray:
    """How much ink is on each pixel of an RGB or RGBA picture, from 0 to 1."""
    ink = _contrast(picture)
    result = np.zeros_like(ink)
    if (darkest := ink.max()) < FAINTEST_INK:
        return result
    used = bounds(ink > darkest / 10, margin=8)  # a drawing is mostly empty, so skip the rest
    part = _without_smudges(ink[used])
    if part.shape[1] == ink.shape[1]:
        part = without_rules(part, ink.shape[0])
    if part.shape[0] == ink.shape[0]:
        part = without_rules(part.T, ink.shape[1]).T
    result[used] = _strokes_only(part)
    return result


def bounds(mask: np.ndarray, margin: int = 0) -> tuple[slice, slice]:
    rows, columns = (np.flatnonzero(mask.any(axis=axis)) for axis in (1, 0))
    return (
        slice(max(rows[0] - margin, 0), rows[-1] + 1 + margin),
        slice(max(columns[0] - margin, 0), columns[-1] + 1 + margin),
    )


def _rim(array: np.ndarray) -> np.ndarray:
    return np.concatenate([array[0], array[-1], array[:, 0], array[:, -1]])


def _contrast(picture: Image.Image) -> np.ndarray:
    """How far each pixel is from the paper, in the colour channel where it is furthest."""
    pixels = np.asarray(picture)
    if pixels.shape[-1] == 4 and (alpha := pixels[..., 3].copy()).min() < 128:
        is_solid = alpha > 230
        if np.count_nonzero(is_solid) < 0.3 * alpha.size or pixels[is_solid, :3].std(0).max() < 8:
            return alpha / np.float32(255)  # ink on nothing
        usual = np.median(pixels[is_solid], axis=0).astype(np.uint8)  # a cut-out of a photo
        pixels = np.where(is_solid[..., None], pixels, usual)

    planes = np.ascontiguousarray(np.moveaxis(pixels[..., :3], -1, 0))
    paper = np.median(_rim(pixels[..., :3]), axis=0).astype(np.int16)
    contrast = np.abs(planes - paper[:, None, None]).max(axis=0)
    if np.mean(_rim(contrast) < 5) > 0.8 and np.mean(contrast < 5) > 0.5:
        return contrast / np.float32(255)  # evenly coloured paper, as on a screen

    if _is_light_on_dark(picture):
        planes = 255 - planes
    lit = _paper_under(planes).astype(np.float32)
    contrast = ((lit - planes) / np.maximum(lit, 40)).max(axis=0)
    low, middle = np.quantile(contrast[::3, ::3], [0.25, 0.5]).tolist()
    return (contrast - (middle + 3 * (middle - low))).clip(0)  # less the paper's grain


def _paper_under(planes: np.ndarray) -> np.ndarray:
    """Closing wipes out whatever is dark and narrow, which leaves the paper with its shadows."""
    reach = max(max(planes.shape[1:]) // 6, 10)
    # What touches the edge is taken to go on beyond it, as a shadow or a table does.
    padded = np.pad(planes, [(0, 0), (reach, reach), (reach, reach)], mode="edge")
    paper = ndimage.grey_closing(padded, size=(1, 2 * reach + 1, 2 * reach + 1))
    # But a thin band along the edge is a stroke, in a tight crop.
    thin = ndimage.grey_closing(planes, size=(1, reach, reach))
    return np.maximum(paper[:, reach:-reach, reach:-reach], thin)


def _is_light_on_dark(picture: Image.Image) -> bool:
    """Ink is narrow and unlike its surroundings. So is the paper inside a loop, but not both."""
    image = picture.convert("L").reduce(max(picture.size) // 400 + 1)
    grey = np.asarray(image, np.float32)
    coarse = ndimage.median_filter(np.asarray(image.resize((15, 15), Image.Resampling.NEAREST)), 7)
    lean = grey - np.asarray(Image.fromarray(coarse).resize(image.size, Image.Resampling.BILINEAR))
    window = max(max(grey.shape) // 8, 9)
    light, dark = ndimage.white_tophat(grey, window), ndimage.black_tophat(grey, window)
    return bool(np.sum(light**2 * lean.clip(0)) > np.sum(dark**2 * (-lean).clip(0)))


def _without_smudges(ink: np.ndarray) -> np.ndarray:
    """Take away whatever is much wider than the darkest strokes, such as a small shadow."""
    darkest = ink > 0.7 * ink.max()
    if np.count_nonzero(ink > 0.15 * ink.max()) < 2 * np.count_nonzero(darkest):
        return ink
    half_width = ndimage.distance_transform_cdt(np.pad(darkest, 1)).max()
    smudges = ndimage.grey_opening(ink, size=4 * half_width + 7)
    return (ink - smudges) / (1 - smudges).clip(0.3)


def _strokes_only(ink: np.ndarray) -> np.ndarray:
    """Keep faint ink only where it belongs to a clear stroke, and bring it to full strength."""
    if (darkest := ink.max()) < FAINTEST_INK:
        return np.zeros_like(ink)
    pieces, count = ndimage.label(ink > 0.2 * darkest, NEIGHBOURS)
    on_rim = np.bincount(_rim(pieces), minlength=count + 1)
    # The table around a sheet, or a shadow's corner, runs along the picture's edge.
    is_backdrop = on_rim > 0.2 * min(ink.shape)
    is_backdrop[0] = False
    if is_backdrop.any():
        inland = (on_rim[pieces] == 0) & (ink > 0.3 * darkest)
        if np.count_nonzero(inland) > max(ink.shape) / 10:
            return _strokes_only(np.where(is_backdrop[pieces], 0, ink))
    kept = np.bincount(pieces[ink > 0.45 * darkest], minlength=count + 1).astype(bool)[pieces]
    levels = np.sort(ink[kept])
    return (ink * kept / levels[len(levels) * 3 // 4]).clip(0, 1)
