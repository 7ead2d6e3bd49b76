"""Check that the engine is right on a GPU, and time it against stock Keras on the same card.

python -m benchmarks.gpu [CPU]

It uses JAX where there is no TensorFlow. With CPU, it rehearses on a computer without a GPU.
"""

import os
import sys
import time
from importlib.util import find_spec
from statistics import median

import numpy as np

os.environ.setdefault("KERAS_BACKEND", "tensorflow" if find_spec("tensorflow") else "jax")

from benchmarks.common import header, row
from playground.data.sizing import steps_per_epoch
from playground.data.splits import splits_of
from playground.engine import backend, serialization, training
from playground.engine.backend import keras
from playground.experiment.recipes import recipes
from playground.model.model import Model
from playground.model.train_state import Phase
from tests.support import accuracy


def train(experiment, device, steps=None):
    """The trained model, and the seconds from its first weights to its last step."""
    settings = experiment.training
    end = steps_per_epoch(experiment) * settings.epochs
    phase, state = (
        Phase(0, end, settings.learning_rate, settings.schedule),
        training.initial_state(experiment),
    )
    training.load_data(experiment, device)
    started = time.perf_counter()
    state = training.advance(experiment, state, phase, steps or end, device).state
    return Model(experiment, state.weights), time.perf_counter() - started


def stock_seconds(experiment):
    """For one epoch of model.fit with its defaults, once compiled."""
    model = serialization.as_keras(Model(experiment, training.initial_state(experiment).weights))
    model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
    samples, times = splits_of(experiment).training[:], []
    for _ in range(4):
        started = time.perf_counter()
        model.fit(samples.inputs, samples.labels, experiment.training.batch_size, verbose=0)
        times.append(time.perf_counter() - started)
    return median(times[1:])


def main(device="GPU"):
    if device not in backend.devices():
        sys.exit("No GPU was found.")
    header(f"On the {device}, with {keras.backend.backend()}", "Measured")
    accurate = recipes()["accurate-cnn"].experiment.with_settings(
        "training", optimizer="sgd", schedule="constant"
    )
    test = splits_of(accurate).test
    answers = [
        training.score_test(train(accurate, each, steps=5)[0], each) for each in ("CPU", device)
    ]
    gap = np.abs(answers[0] - answers[1]).max()
    row("Largest gap from the CPU's probabilities, after 5 steps of `accurate-cnn`", f"{gap:.0e}")

    quick = recipes()["quick-cnn"].experiment
    row("`quick-cnn` the first time, compiling included", f"{train(quick, device)[1]:.1f} s")
    results = [train(quick.with_settings("training", seed=seed), device) for seed in range(10)]
    reached = sum(
        accuracy(test, training.score_test(model, device)) >= 0.99 for model, _ in results
    )
    row(
        "`quick-cnn` once compiled",
        f"{median(seconds for _, seconds in results):.2f} s; 99% with {reached} of 10 seeds",
    )

    for name in "quick-cnn", "lenet", "mlp-100":
        experiment = recipes()[name].experiment.with_settings("training", epochs=1)
        ours = median([train(experiment, device)[1] for _ in range(4)][1:])
        row(
            f"An epoch of `{name}`, against stock Keras",
            f"{stock_seconds(experiment) / ours:.1f}× as fast",
        )
    return gap < 0.01 and reached >= 8


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
