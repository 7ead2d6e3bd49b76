"""The weights that a run learns from its training split before its first step."""

import math

import numpy as np

from playground.data.catalog import data_set
from playground.data.samples import Selection
from playground.data.sizing import architecture_of
from playground.experiment import Experiment

IMAGES_MEASURED, MOST_VALUES_MEASURED = (
    2000,
    7_000_000,
)  # the split is shuffled, so they are typical
FEATURE_LENGTH = 2


def learned_scaling(experiment: Experiment, training: Selection) -> dict[str, np.ndarray]:
    """Behind a backbone, `training` holds the features."""
    source, architecture = data_set(experiment.data), architecture_of(experiment)
    if not source.is_standardised:
        scale, offset = np.ones(architecture.input_shape), np.zeros(architecture.input_shape)
    elif architecture.encoding:
        scale, offset = architecture.encoding.scaling(training[:].inputs)
    elif architecture.backbone:  # each kind of feature gets the same say, however many it has
        counts, features = architecture.backbone.feature_counts, training[:IMAGES_MEASURED].inputs
        kinds = np.split(features.var(axis=0, dtype=float), np.cumsum(counts)[:-1])
        scale = np.repeat([FEATURE_LENGTH / (np.sqrt(each.sum()) or 1) for each in kinds], counts)
        offset = -features.mean(axis=0, dtype=float) * scale
    else:
        count = min(IMAGES_MEASURED, MOST_VALUES_MEASURED // math.prod(source.shape))
        by_channel = training[:count].inputs.reshape(-1, source.shape[-1]).astype(float)
        spread = np.where(by_channel.std(axis=0) > 0, by_channel.std(axis=0), 1)
        scale, offset = 1 / spread, -by_channel.mean(axis=0) / spread
    return {
        "input/scale": scale.astype(np.float32),
        "input/offset": offset.astype(np.float32),
        **source.task.output_scaling(training.labels if source.is_standardised else None),
    }
