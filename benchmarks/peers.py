"""Our training speed against the peers', interleaved. It needs the extra `benchmark`.

python -m benchmarks.peers [record] [same_network] [bare_step] [random_networks]
"""

import random
import sys
import time
from statistics import median

import numpy as np

from benchmarks.common import header, playground, row
from playground.api.training import UNWATCHED_SLICE_SECONDS
from playground.data import importing, sizing
from playground.data.builtin.images import mnist
from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.experiment.recipes import recipes
from playground.runs.driver import Driver
from playground.runs.run import Run, Status
from playground.workers import threads
from playground.workers.process_executor import ProcessExecutor
from playground.workers.rpc import call

ROUNDS = 5
KERAS_CONVNET = Experiment.parse(
    {
        "layers": [
            {"kind": "conv", "filters": 32},
            {"kind": "pool"},
            {"kind": "conv", "filters": 64},
            {"kind": "pool"},
            {"kind": "dropout", "rate": 0.5},
        ],
        "training": {"batch_size": 128},
    }
)


def peer(worker, name, *arguments):
    """Each library has a process to itself."""
    return worker.submit(call, f"benchmarks.{name}", *arguments).result()


def ours(worker, experiment, steps):
    """As the command line trains: in slices, each with its check and its trip to the worker."""
    run = Run(experiment.with_settings("training", epochs=100), "benchmark", "CPU")
    driver = Driver(run)
    driver.pacer.slice_seconds = UNWATCHED_SLICE_SECONDS

    def go_to(step):
        run.target = step
        while run.status is Status.TRAINING:
            driver.take_turn(worker)
        return run.samples_seen, time.perf_counter()

    before, after = go_to(steps // 4), go_to(steps // 4 + steps)
    return (after[0] - before[0]) / (after[1] - before[1])


def steps_for(experiment):
    """A few seconds' work."""
    work = sizing.architecture_of(experiment).multiply_adds + 50_000
    return int(np.clip(3e10 // (work * experiment.training.batch_size), 16, 3000))


def summary(values, form):
    return f"{median(values):{form}} ({min(values):{form}} to {max(values):{form}})"


def record():
    header("To 99% on MNIST, seeds 0 to 9", "Seconds", "Reached 99%")
    results = {"`quick-cnn`": [], "The record recipe, in PyTorch": []}
    with ProcessExecutor("torch") as torch:
        for seed in range(10):
            result = playground("train", "quick-cnn", "--seed", seed, "--device", "cpu")
            mine, theirs = results.values()
            mine.append((result["train_seconds"], result["test_accuracy"]))
            theirs.append(peer(torch, "peer_torch:record_recipe", seed))
    for name, each in results.items():
        row(
            name,
            summary([seconds for seconds, _ in each], ".2f"),
            f"{sum(a >= 0.99 for _, a in each)} of 10",
        )
    row(
        "Ours is faster by",
        summary([b[0] / a[0] for a, b in zip(mine, theirs, strict=True)], ".2f"),
        "",
    )


def same_network():
    header("Same network and batch", "Samples a second", "Against PyTorch", "Against stock Keras")
    names = ("mlp-32-32", "mlp-100", "tumour", "lenet")
    experiments = {f"`{name}`": recipes()[name].experiment for name in names}
    with (
        ProcessExecutor("ours", 0, threads.environment()) as mine,
        ProcessExecutor("torch") as torch,
        ProcessExecutor("keras") as keras,
    ):
        for name, experiment in (experiments | {"The Keras site's convnet": KERAS_CONVNET}).items():
            job = experiment, steps_for(experiment)
            speeds = np.array(
                [
                    (
                        ours(mine, *job),
                        peer(torch, "peer_torch:samples_per_second", *job),
                        peer(keras, "peer_keras:samples_per_second", experiment, job[1] // 3),
                    )
                    for _ in range(ROUNDS)
                ]
            ).T
            row(
                name,
                f"{median(speeds[0]):,.0f}",
                *(summary(speeds[0] / each, ".2f") for each in speeds[1:]),
            )


def bare_step():
    header("Network", "Bare, samples a second", "Our share of that")
    names = ("quick-cnn", "small-cnn", "lenet", "mlp-100")
    experiments = {f"`{name}`": recipes()[name].experiment for name in names}
    with ProcessExecutor("ours", 0, threads.environment()) as mine, ProcessExecutor("bare") as bare:
        for name, experiment in (experiments | {"The Keras site's convnet": KERAS_CONVNET}).items():
            job = experiment, steps_for(experiment) // 2
            speeds = np.array(
                [
                    (ours(mine, *job), peer(bare, "bare:samples_per_second", *job))
                    for _ in range(ROUNDS)
                ]
            ).T
            row(name, f"{median(speeds[1]):,.0f}", summary(speeds[0] / speeds[1], ".0%"))


def random_experiment(rng, colour):
    while True:
        layers = []
        for _ in range(rng.randint(0, 3)):
            window = {"size": rng.choice([3, 5]), "padding": rng.choice(["valid", "same"])}
            layers.append({"kind": "conv", "filters": rng.choice([8, 16, 32]), **window})
            layers += [{"kind": kind} for kind in ("batch_norm", "pool") if rng.random() < 0.6]
        for _ in range(rng.randint(0, 2)):
            bend = rng.choice(["relu", "gelu", "tanh"])
            layers.append({"kind": "dense", "units": rng.choice([32, 128]), "activation": bend})
            layers += [{"kind": "dropout"}] * (rng.random() < 0.4)
        experiment = Experiment.parse(
            {
                "layers": layers,
                "data": {"name": rng.choice(["mnist", colour])},
                "augmentation": rng.choice([{}, {"shift": 0.1, "rotation": 10}]),
                "training": {"batch_size": rng.choice([8, 32, 128, 1024])},
            }
        )
        try:
            sizing.check(experiment)
        except PlaygroundError:
            continue
        return experiment


def random_networks():
    header("Random network", "Batch", "Against stock Keras")
    digits = mnist()[0][:20_000]
    tinted = np.pad(digits.inputs, [(0, 0), (2, 2), (2, 2), (0, 0)]) // np.uint8([1, 2, 3])
    colour, rng, ratios = (
        importing.ImportedData.of(tinted, digits.labels).store("Colour"),
        random.Random(0),
        [],
    )
    with (
        ProcessExecutor("ours", 0, threads.environment()) as mine,
        ProcessExecutor("keras") as keras,
    ):
        for _ in range(10):
            experiment = random_experiment(rng, colour)
            job = experiment, min(steps_for(experiment), 600)
            ratios.append(ours(mine, *job) / peer(keras, "peer_keras:samples_per_second", *job))
            words = [layer.summary() for layer in experiment.layers]
            words += ["in colour"] * (experiment.data.name == colour) + [
                "augmented"
            ] * experiment.augmentation.warps
            row(
                ", ".join(words) or "No hidden layer",
                experiment.training.batch_size,
                f"{ratios[-1]:.2f}",
            )
    row("All ten", "", summary(ratios, ".2f"))


if __name__ == "__main__":
    for part in sys.argv[1:] or ("record", "same_network", "bare_step", "random_networks"):
        globals()[part]()
