"""Which moments of a run are kept, so that the user can go back to them."""

import numpy as np

from playground.limits import limits
from playground.model.model import Weights

MOST_SNAPSHOTS = 24


def thinned(snapshots: dict[int, Weights]) -> dict[int, Weights]:
    """Within the limits, keeping the first and last, and dropping where they are closest."""
    size = sum(array.nbytes for array in next(iter(snapshots.values())).values())
    steps = sorted(snapshots)
    while len(steps) > np.clip(limits().snapshot_bytes // size, 2, MOST_SNAPSHOTS):
        places = np.log(np.array(steps) + 10)
        del steps[int(np.argmin(places[2:] - places[:-2])) + 1]
    return {step: snapshots[step] for step in steps}
