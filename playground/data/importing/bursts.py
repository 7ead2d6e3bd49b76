"""Frames that were filmed in one go are near copies, so each burst stays whole in one split."""

import re
from collections.abc import Sequence

import numpy as np

from playground.data.stratification import TEST_SHARE
from playground.errors import PlaygroundError

TRAINING, VALIDATION, TEST = range(3)
VALIDATION_SHARE = 0.07
FRAME_NAME = re.compile(r"(burst-[0-9a-z]+)-\d+")


def numbered(names: Sequence[str]) -> np.ndarray | None:
    """For each picture's name, its burst's number; a photo by itself has its own. None for none."""
    matches = [FRAME_NAME.fullmatch(name) for name in names]
    if not any(matches):
        return None
    keys = [match[1] if match else str(n) for n, match in enumerate(matches)]
    numbers = {key: n for n, key in enumerate(dict.fromkeys(keys))}
    return np.array([numbers[key] for key in keys], np.int32)


def parts_of(labels: np.ndarray, bursts: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    """Each sample's split. A class's longest burst is always for training."""
    parts, rng = np.full(len(labels), TRAINING), np.random.default_rng(0)
    for label, name in enumerate(classes):
        own = labels == label
        numbers, sizes = np.unique(bursts[own], return_counts=True)
        if len(numbers) < 3:
            raise PlaygroundError(
                "{name:.40} has {count} of the 3 separate takes that it needs: to learn from, to "
                "check on and to test on. Move a little and film again, or add photos.",
                name=name,
                count=len(numbers),
            )
        spare = [each for each in rng.permutation(len(numbers)) if each != sizes.argmax()]
        for part, share, reserved in (TEST, TEST_SHARE, 1), (VALIDATION, VALIDATION_SHARE, 0):
            taken = 0
            while not taken or (
                len(spare) > reserved and taken + sizes[spare[-1]] / 2 < share * own.sum()
            ):
                taken += sizes[burst := spare.pop()]
                parts[own & (bursts == numbers[burst])] = part
    return parts
