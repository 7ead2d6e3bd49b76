"""The weights that a run learns from its training split before its first step."""

import numpy as np

from playground.data.catalog import data_set
from playground.data.sizing import architecture_of
from playground.data.splits import splits_of
from playground.experiment import Experiment

IMAGES_MEASURED = 2000  # the split is shuffled, so its start is typical


def learned_scaling(experiment: Experiment) -> dict[str, np.ndarray]:
    source, training = data_set(experiment.data), splits_of(experiment).training
    architecture = architecture_of(experiment)
    if not source.is_standardised:
        scale, offset = np.ones(architecture.input_shape), np.zeros(architecture.input_shape)
    elif architecture.encoding:
        scale, offset = architecture.encoding.scaling(training[:].inputs)
    else:
        by_channel = training[:IMAGES_MEASURED].inputs.reshape(-1, source.shape[-1]).astype(float)
        spread = np.where(by_channel.std(axis=0) > 0, by_channel.std(axis=0), 1)
        scale, offset = 1 / spread, -by_channel.mean(axis=0) / spread
    return {
        "input/scale": scale.astype(np.float32),
        "input/offset": offset.astype(np.float32),
        **source.task.output_scaling(training.labels if source.is_standardised else None),
    }
