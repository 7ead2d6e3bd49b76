"""Stock Keras: the exported script's model, with model.fit and every default."""

import tempfile
import time
from pathlib import Path

import numpy as np

from playground.data.splits import splits_of
from playground.exports.script import script


def samples_per_second(experiment, steps):
    size, samples = experiment.training.batch_size, splits_of(experiment).training
    samples = samples[np.arange(steps * size) % len(samples)]
    with tempfile.TemporaryDirectory() as folder:
        np.savez(
            Path(folder) / "s-data.npz", x_train=samples.inputs, y_train=samples.labels, classes=[]
        )
        scope = {"__file__": str(Path(folder) / "s.py")}
        exec(script(experiment).partition("model.fit(")[0], scope)
    model, inputs, targets = scope["model"], scope["x_train"], scope["y_train"]
    model.fit(inputs[: 2 * size], targets[: 2 * size], size, verbose=0)  # compiles
    started = time.perf_counter()
    model.fit(inputs, targets, size, verbose=0)
    return len(inputs) / (time.perf_counter() - started)
