"""From labels as they are spelled to classes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

import numpy as np

from playground.data.names import LONGEST_NAME, in_natural_order, one_line
from playground.errors import PlaygroundError

MAX_CLASSES = 100
HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # from full-width ASCII


def classes_of(
    labels: Iterable[object], may_be_garbled: bool = False, most: int | None = None
) -> tuple[tuple[str, ...], np.ndarray]:
    """The classes' names, and each label's number.

    Labels that differ only in spaces, or as 1 from 1.0 or Cat from cat, are one class. But in the
    wrong encoding unrelated words can differ just so, and then only ASCII ones are joined.
    """
    spelled = [str(label) for label in labels]
    counts = Counter(spelled)
    keys = {
        each: each if may_be_garbled and not each.isascii() else class_key(each) for each in counts
    }
    # The most usual spelling comes last, and stays.
    usual = {keys[each]: each for each in sorted(counts, key=lambda each: (counts[each], each))}
    if len(usual) > (most := most or MAX_CLASSES):
        raise PlaygroundError(
            "It has {count:,} different labels, and the limit is {most}. "
            "Check that these are the labels.",
            count=len(usual),
            most=most,
        )
    order = sorted(usual, key=lambda key: in_natural_order(class_key(key)))
    places = {key: place for place, key in enumerate(order)}
    numbers = {each: places[key] for each, key in keys.items()}
    names = [_tidy(usual[key])[:LONGEST_NAME] for key in order]
    # Classes whose names came out alike are still told apart.
    distinct = (
        f"{name} ({n + 1})" if names.count(name) > 1 else name for n, name in enumerate(names)
    )
    return tuple(distinct), np.array([numbers[each] for each in spelled], int)


def class_key(label: str) -> str:
    """Case matters only for short names, since A and a are different letters to learn."""
    tidy = _tidy(label.translate(HALF_WIDTH))
    return tidy.casefold() if len(tidy) > 2 or tidy.casefold() == "no" else tidy


def looks_continuous(values: np.ndarray, most_classes: int) -> bool:
    """Whether these numbers are measurements, and not the names of classes."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if np.any(distinct % 1):
        most_classes = 10
    return len(distinct) > most_classes or (len(distinct) > 2 and bool(np.median(counts) < 3))


def _tidy(label: str) -> str:
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", unicodedata.normalize("NFC", one_line(label)))
