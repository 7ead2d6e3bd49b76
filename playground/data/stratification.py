"""Splitting so that each part has its share of every stratum, such as a class."""

import numpy as np

TEST_SHARE = 0.2


def stratified_order(strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A shuffle in which every stretch has the strata in their true proportions."""
    places = np.zeros(len(strata))
    for stratum in np.unique(strata):
        rows = rng.permutation(np.flatnonzero(strata == stratum))
        places[rows] = (np.arange(len(rows)) + rng.uniform(0.4, 0.6, len(rows))) / len(rows)
    return np.argsort(places)


def held_for_test(strata: np.ndarray) -> np.ndarray:
    """Whether each sample is in the test split. It is the same every time."""
    is_test, rng = np.zeros(len(strata), bool), np.random.default_rng(0)
    for stratum in np.unique(strata):
        rows = rng.permutation(np.flatnonzero(strata == stratum))
        is_test[rows[: max(1, round(len(rows) * TEST_SHARE))]] = True
    return is_test


def shuffled_parts(is_test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The other rows and the test rows. Pages take the first few of each as typical."""
    order = np.random.default_rng(0).permutation(len(is_test))
    return order[~is_test[order]], order[is_test[order]]
