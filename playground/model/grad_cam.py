"""Grad-CAM: where on a convolution's maps the evidence for a class lies."""

from itertools import takewhile

import numpy as np

from playground.experiment import Architecture, Stage
from playground.experiment.layers import Conv, Reshape, Upsample


def explained_stage(architecture: Architecture) -> Stage | None:
    """The last convolution or, if its maps are normalised afterwards, that normalisation.

    The method takes a value of zero as no evidence. Batch normalisation moves the zero, and on
    the maps before it the whole result can come out negative, which shows as empty.
    """
    stages = [stage for stage in architecture.stages if len(stage.output_shape) == 3]
    stages = [*takewhile(lambda each: not isinstance(each.layer, Reshape | Upsample), stages)]
    if not any(isinstance(stage.layer, Conv) for stage in stages):
        return None
    return [stage for stage in stages if stage.parameters or stage.reads[1:]][-1]


def grad_cam(maps: np.ndarray, gradient: np.ndarray) -> np.ndarray:
    """The positive part of the maps' sum, each weighted by the score's mean gradient on it."""
    return np.maximum(maps @ gradient.mean(axis=(0, 1)), 0)
