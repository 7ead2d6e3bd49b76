"""Small experiments, and strategies for random ones."""

import os
import shutil
import subprocess
import sys
import tarfile
import time
from concurrent.futures import Executor, Future
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

from playground.experiment import Experiment
from playground.experiment.layers import ACTIVATIONS
from playground.experiment.optimizers import OPTIMIZERS
from playground.experiment.task import Classification
from playground.runs.driver import Driver
from playground.runs.run import Run, Status
from tests import chromium

EVERY_KIND = [
    {"kind": "conv", "filters": 4, "size": 2, "padding": "same", "activation": "gelu"},
    {"kind": "batch_norm", "activation": "relu"},
    {"kind": "pool"},
    {"kind": "conv", "filters": 6, "stride": 2, "padding": "same", "activation": "leaky_relu"},
    {"kind": "pool", "mode": "average"},
    {"kind": "global_pool"},
    {"kind": "dense", "units": 12, "activation": "tanh"},
    {"kind": "batch_norm", "activation": "sigmoid"},
    {"kind": "dropout"},
]


TRANSFORMER = [{"kind": "patches", "size": 4, "width": 16}, {"kind": "attention"}]
DECODER = [
    {"kind": "dense", "units": 32},
    {"kind": "dense", "units": 2, "activation": "none"},
    {"kind": "dense", "units": 64},
    {"kind": "reshape", "side": 4},
    {"kind": "upsample"},
]


def accuracy(samples, probabilities):
    return float(np.mean(probabilities.argmax(axis=1) == samples.labels))


def classes(count):
    return Classification(tuple(map(str, range(count))))


def small(layers=({"kind": "dense", "units": 16},), data=None, augmentation=None, **training):
    return Experiment.parse(
        {
            "layers": layers,
            "data": {"name": "digits"} | (data or {}),
            "augmentation": augmentation or {},
            "training": {"learning_rate": 0.01, "batch_size": 100, "epochs": 2} | training,
        }
    )


FOR_EXPORT = {
    "every layer": small(EVERY_KIND, epochs=4),
    "no padding": small([{"kind": "conv", "stride": 2}, {"kind": "global_pool", "mode": "max"}]),
    "flattened": small([{"kind": "conv", "filters": 3}, {"kind": "dense"}]),
    "as imported": small(
        [
            {"kind": "unit_length", "along": "columns"},
            {"kind": "crop", "height": 7, "width": 5},
            {"kind": "dense", "activation": "leaky_relu", "slope": 0.05},
            {"kind": "unit_length"},
        ]
    ),
    "blocks": small(
        [
            {"kind": "patches", "size": 2, "width": 8},
            {"kind": "attention", "heads": 2, "hidden": 6},
            {"kind": "residual"},
            {"kind": "dense", "units": 8},
            {"kind": "reshape", "side": 2},
            {"kind": "upsample"},
            {"kind": "layer_norm"},
            {"kind": "skip", "activation": "tanh"},
            {"kind": "dense", "units": 12},
            {"kind": "residual"},
        ]
    ),
    "points": small(data={"name": "tumours"}),
    "table": small(data={"name": "penguins"}),
    "one neuron": small(
        [], {"name": "xor_gate", "inputs": "product:1:2 product:1:1"}, loss="mean_squared_error"
    ),
    "regression": small(
        data={"name": "mpg", "inputs": "log:3:10 sin:5 product:1:3"},
        loss="mean_squared_error",
        epochs=40,
    ),
}


def assert_same_answers(probabilities, run):
    expected = run.test_predictions[: len(probabilities)]
    np.testing.assert_allclose(probabilities, expected, rtol=1e-5, atol=1e-4)
    assert np.array_equal(probabilities.argmax(axis=1), expected.argmax(axis=1))


class InProcess(Executor):
    def submit(self, function, /, *arguments):
        future = Future()
        future.set_result(function(*arguments))
        return future


def go(run, worker=None, on_scored=None):
    """Take turns until the run pauses or ends."""
    driver = Driver(run)
    while run.status is Status.TRAINING:
        driver.take_turn(worker or InProcess(), on_scored)
    return run


def paused(experiment, name="test"):
    """Not yet begun. `Driver(run)` gives it commands."""
    run = Run(experiment, name)
    Driver(run).pause()
    return run


def trained(experiment, worker=None):
    return go(Run(experiment, "test"), worker)


def command(*arguments, **options):
    options["env"] = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    line = [sys.executable, "-m", "playground", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, timeout=300, check=False, **options)


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def missing(tool):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{tool} is not installed")


def npm_file(cache, package, path):
    folder = cache.mkdir(package.replace("/", "-"))
    if not list(folder.glob("*.tgz")):
        if not shutil.which("npm"):
            chromium.apt_install("npm")
        subprocess.run(
            [shutil.which("npm") or missing("npm"), "pack", package], cwd=folder, check=True
        )
    with tarfile.open(next(folder.glob("*.tgz"))) as archive:
        return archive.extractfile(f"package/{path}").read()


def _layer(kind, **fields):
    return st.fixed_dictionaries({"kind": st.just(kind), **fields})


_activations = st.sampled_from(list(ACTIVATIONS))
_modes = st.sampled_from(["max", "average"])
_anywhere = _layer("dropout", rate=st.floats(0, 0.9)) | _layer(
    "batch_norm", activation=_activations
)
map_layers = st.one_of(
    _layer(
        "conv",
        filters=st.integers(1, 6),
        size=st.integers(1, 6),
        stride=st.integers(1, 3),
        padding=st.sampled_from(["valid", "same"]),
        activation=_activations,
    ),
    _layer("pool", mode=_modes, size=st.integers(2, 3)),
    _anywhere,
)
flat_layers = _layer("dense", units=st.integers(1, 20), activation=_activations) | _anywhere
networks = st.tuples(
    st.lists(map_layers, max_size=4),
    st.lists(_layer("global_pool", mode=_modes), max_size=1),
    st.lists(flat_layers, max_size=2),
).map(lambda parts: [layer for part in parts for layer in part])

experiments = st.fixed_dictionaries(
    {
        "name": st.text(min_size=1, max_size=60),
        "layers": networks,
        "data": st.fixed_dictionaries({"label_noise": st.floats(0, 1)}),
        "augmentation": st.fixed_dictionaries({"flip": st.booleans(), "zoom": st.floats(0, 0.5)}),
        "training": st.fixed_dictionaries(
            {
                "optimizer": st.sampled_from(list(OPTIMIZERS)),
                "learning_rate": st.floats(1e-9, 100),
                "seed": st.integers(0, 999_999_999),
            }
        ),
    }
).map(Experiment.parse)
