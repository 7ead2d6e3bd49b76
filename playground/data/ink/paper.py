"""Telling ink from paper, whatever their colours, the light, and the lines ruled on the page."""

import numpy as np
from PIL import Image
from scipy import ndimage

FAINTEST_INK = 0.1  # a share of the way from white to black; anything less is a blank page
NEIGHBOURS = np.ones((3, 3))


def find_ink(picture: Image.Image) -> np.ndarray:
    """How much ink is on each pixel of an RGB or RGBA picture, from 0 to 1."""
    ink = _contrast(np.asarray(picture))
    if ink.max() < FAINTEST_INK:
        return np.zeros_like(ink)
    # A drawing is mostly empty, so work only where there is something.
    used = bounds(ink > ink.max() / 10, margin=8)
    result = np.zeros_like(ink)
    part = _without_smudges(ink[used])
    if part.shape[1] == ink.shape[1]:
        part = _without_rules(part, ink.shape[0])
    if part.shape[0] == ink.shape[0]:
        part = _without_rules(part.T, ink.shape[1]).T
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


def _contrast(pixels: np.ndarray) -> np.ndarray:
    """How far each pixel is from the paper around it, in the colour channel where it is furthest."""
    colours = pixels[..., :3]
    if pixels.shape[-1] == 4 and pixels[..., 3].min() < 128:
        alpha = pixels[..., 3].astype(np.float32) / 255
        solid = colours[alpha > 0.9]
        if len(solid) < 0.3 * alpha.size or solid.std(axis=0).max() < 8:
            return alpha  # ink on nothing
        colours = np.where(alpha[..., None] > 0.9, colours, np.median(solid, axis=0))  # a cut-out

    planes = np.ascontiguousarray(np.moveaxis(colours, -1, 0), np.float32) / 255
    paper = np.median(_rim(colours), axis=0).astype(np.float32) / 255
    contrast = np.abs(planes - paper[:, None, None]).max(axis=0)
    if np.mean(_rim(contrast) < 0.02) > 0.8 and np.median(contrast) < 0.02:
        return contrast  # evenly coloured paper, as on a screen

    is_chalk = _is_light_on_dark(planes.mean(axis=0))
    if is_chalk:
        planes = 1 - planes
    # Closing wipes out whatever is dark and narrow. That leaves the paper, with its shadows.
    window = max(max(colours.shape) // 3, 20)
    paper = ndimage.grey_closing(planes, size=(1, window, window))
    contrast = ((paper - planes) / np.maximum(paper, 0.15)).max(axis=0)
    return (contrast - np.median(contrast)).clip(0)  # the median is the paper's grain


def _is_light_on_dark(grey: np.ndarray) -> bool:
    """Ink is rare and far from its surroundings, so it decides which way the differences lean."""
    image, coarse = Image.fromarray(grey), (21, 21)
    around = ndimage.median_filter(np.asarray(image.resize(coarse, Image.Resampling.NEAREST)), 11)
    # Morphology keeps a shadow's edge where it is, which a blur or a coarse median would not.
    window = max(max(grey.shape) // 8, 9)
    light, dark = ndimage.white_tophat(grey, window), ndimage.black_tophat(grey, window)
    lean = grey - np.asarray(Image.fromarray(around).resize(image.size, Image.Resampling.BILINEAR))
    return bool(np.sum(light**2 * lean.clip(0)) > np.sum(dark**2 * (-lean).clip(0)))


def _without_smudges(ink: np.ndarray) -> np.ndarray:
    """Take away whatever is much wider than the darkest strokes, such as a small shadow."""
    darkest = ink > 0.7 * ink.max()
    if np.count_nonzero(ink > 0.15 * ink.max()) < 2 * np.count_nonzero(darkest):
        return ink
    half_width = ndimage.distance_transform_cdt(np.pad(darkest, 1)).max()
    smudges = ndimage.grey_opening(ink, size=4 * half_width + 7)
    return (ink - smudges) / (1 - smudges).clip(0.3)


def _without_rules(ink: np.ndarray, page_height: int) -> np.ndarray:
    """Rub out straight lines that cross the whole page, but not the strokes that cross them."""
    height, width = ink.shape
    marked = ndimage.maximum_filter1d(ink > 0.12 * ink.max(), 3, axis=0)
    if width < 40 or np.mean(marked.any(axis=0)) < 0.9:
        return ink
    rows, columns = np.nonzero(marked)
    on_a_rule = np.zeros(len(rows), bool)
    for rise in range(-width // 6, width // 6 + 1, 2):
        line = rows + np.rint(rise * np.arange(width) / width).astype(int)[columns] + width
        # A line counts only the part of it that is on the page.
        on_a_rule |= np.bincount(line)[line] > 0.9 * width
    if not on_a_rule.any():
        return ink
    rules = np.zeros_like(marked)
    rules[rows[on_a_rule], columns[on_a_rule]] = True
    depth = np.count_nonzero(rules) / np.count_nonzero(rules[1:] > rules[:-1]).clip(width)
    shade = np.median(ndimage.maximum_filter1d(ink, 5, axis=0)[rules])
    crossing = ndimage.grey_opening(ink, size=(int(depth) + 1, 1))
    rubbed = np.where(
        ndimage.maximum_filter1d(rules, 3, axis=0) & (ink < 1.4 * shade), crossing, ink
    )
    # In a tight crop, the bar of a 7 crosses the page too. Then the rest fills the page's height.
    if (
        shade > 0.7 * ink.max()
        and np.sum(rubbed.max(axis=1) > shade / 2) + 3 * depth > 0.9 * page_height
    ):
        return ink if depth > height / 40 or np.mean(rules) < 2.5 * depth / height else rubbed
    return rubbed


def _strokes_only(ink: np.ndarray) -> np.ndarray:
    """Keep faint ink only where it belongs to a clear stroke, and bring strokes to full strength."""
    if ink.max() < FAINTEST_INK:
        return np.zeros_like(ink)
    pieces, count = ndimage.label(ink > 0.2 * ink.max(), NEIGHBOURS)
    rim = np.bincount(_rim(pieces), minlength=count + 1)
    is_clear = np.bincount(pieces[ink > 0.45 * ink.max()], minlength=count + 1) > 0
    # The table around a sheet, or a shadow's corner, runs along the picture's edge.
    is_backdrop = rim > 0.2 * min(ink.shape)
    is_backdrop[0] = False
    inland = np.where(rim[pieces] == 0, ink, 0) * (pieces > 0)
    if is_backdrop.any() and np.count_nonzero(inland > 0.3 * ink.max()) > max(ink.shape) / 10:
        return _strokes_only(np.where(is_backdrop[pieces], 0, ink))
    kept = is_clear[pieces]
    strength = np.quantile(ink[kept], 0.75)
    return np.where(kept, ink / strength, 0).clip(0, 1)
