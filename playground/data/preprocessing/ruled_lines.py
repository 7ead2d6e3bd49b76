"""Rubbing out the lines of ruled and squared paper, but not the strokes that cross them."""

import numpy as np
from scipy import ndimage

LEAST_SPAN = 0.9  # of the page's width, for a straight line to count as ruled


def without_rules(ink: np.ndarray, page_height: int) -> np.ndarray:
    """For lines within ten degrees of level. `ink` is a band of the page, of its full width."""
    rules = _straight_lines(ink > 0.12 * ink.max())
    if not rules.any():
        return ink
    starts = np.count_nonzero(rules[1:] > rules[:-1]) + np.count_nonzero(rules[0])
    thickness, count = np.count_nonzero(rules) / starts, starts / ink.shape[1]
    shade = np.median(ndimage.maximum_filter1d(ink, 5, axis=0)[rules])
    # A stroke that crosses a line is taller than the line is thick, so an opening keeps it.
    crossing = ndimage.grey_opening(ink, size=(int(thickness) + 1, 1))
    is_rule = ndimage.maximum_filter1d(rules, 3, axis=0) & (ink < 1.4 * shade)
    rubbed = np.where(is_rule, crossing, ink)

    # In a tight crop the bars of a 2 or a 7 cross the page too, but they are few, as dark as the
    # rest, and the digit fills the page's height.
    height = np.count_nonzero(rubbed.max(axis=1) > shade / 2) + 3 * thickness
    are_bars = count < 2.5 or thickness > page_height / 40
    return ink if are_bars and shade > 0.7 * ink.max() and height > 0.9 * page_height else rubbed


def _straight_lines(marked: np.ndarray) -> np.ndarray:
    """The marked pixels that lie on a line across the page, found by trying every slope."""
    width, lines = marked.shape[1], np.zeros_like(marked)
    if width < 40 or np.mean(marked.any(axis=0)) < LEAST_SPAN:
        return lines
    rows, columns = np.nonzero(ndimage.maximum_filter1d(marked, 3, axis=0))
    is_on_line = np.zeros(len(rows), bool)
    for rise in range(-width // 6, width // 6 + 1, 2):
        line = rows + np.rint(rise * np.arange(width) / width).astype(int)[columns] + width
        is_on_line |= (np.bincount(line) > LEAST_SPAN * width)[line]
    lines[rows[is_on_line], columns[is_on_line]] = True
    return lines
