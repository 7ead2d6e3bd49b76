"""A layer's weights, as pictures of what it looks for."""

import numpy as np

from playground.experiment import Stage
from playground.experiment.layers import Conv


def as_maps(stage: Stage, kernel: np.ndarray, channel: int | None = None) -> np.ndarray:
    """One map for each filter or unit, over one input channel; in colour if `channel` is None."""
    if not isinstance(stage.layer, Conv):
        kernel = kernel.reshape(*stage.input_shape, -1)  # a dense unit has a weight for each pixel
    maps = np.moveaxis(kernel, -1, 0)
    if channel is None and maps.shape[-1] == 3:
        return maps
    return maps[..., channel or 0]
