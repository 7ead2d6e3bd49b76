"""Each hint is raised by a real run, and a second run shows that its advice helps."""

import re
from dataclasses import replace
from types import SimpleNamespace

import pytest

from playground.analysis.diagnostics import hint_for
from playground.experiment.optimizers import OPTIMIZERS
from playground.experiment.recipes import recipes
from tests.support import small, trained


def dense(count, activation, units=16):
    return [{"kind": "dense", "units": units, "activation": activation}] * count


def following(hint, experiment):
    """The experiment, changed as a reader of the hint would change it."""
    settings, layers = {}, list(experiment.layers)
    if rate := re.search(r"learning rate of ([\d.]*\d)", hint):
        settings["learning_rate"] = float(rate[1])
    if size := re.search(r"batch size of (\d+)", hint):
        settings["batch_size"] = int(size[1])
    if "Glorot uniform" in hint:
        settings["initializer"] = "glorot_uniform"
    if "L1 and L2 at 0" in hint:
        settings |= {"l1": 0, "l2": 0}
    if "early stopping" in hint:
        settings["patience"] = 5
    if "ReLU in place of sigmoid" in hint:
        layers = [layer.changed(activation="relu") for layer in layers]
    if "Try a hidden layer" in hint:
        layers.append({"kind": "dense"})
    return experiment.with_settings("training", **settings).changed(layers=layers)


BATCH_NORM = [*dense(1, "none", 32), {"kind": "batch_norm", "activation": "relu"}]
CASES = {
    "batch of one": (small(BATCH_NORM, batch_size=1, learning_rate=0.001), "Batch of one"),
    "zeros": (small(initializer="zeros"), "Identical units"),
    "zeros and tanh": (small(dense(1, "tanh"), initializer="zeros"), "Identical units"),
    "blowing up": (small(learning_rate=100, epochs=4), "Diverging"),
    "eight sigmoids": (
        small(dense(8, "sigmoid"), learning_rate=0.001, batch_size=32, epochs=10),
        "Vanishing gradients.*in place of sigmoid.$",
    ),
    "eight sigmoids and a tiny rate": (
        small(dense(8, "sigmoid"), learning_rate=1e-6, batch_size=32, epochs=10),
        "Vanishing gradients.*learning rate",
    ),
    "large rate": (small(dense(2, "tanh"), learning_rate=1, epochs=10), "Stalled.*Start again"),
    "dead units": (small(dense(3, "relu"), learning_rate=0.2, epochs=10), "Dead units"),
    "penalty": (small(l1=0.1, epochs=10), "Stalled.*penalty"),
    "linear": (small([], {"name": "circles"}, epochs=60), "Stalled.*hidden layer"),
} | {
    f"tiny rate for {name}": (small(optimizer=name, learning_rate=1e-7, epochs=4), "Stalled.*rate")
    for name in OPTIMIZERS
}


@pytest.mark.parametrize(("experiment", "expected"), CASES.values(), ids=CASES)
def test_following_a_hint_raises_the_accuracy(worker, experiment, expected):
    before = trained(experiment, worker)
    hint = str(hint_for(before))
    assert re.match(expected, hint)
    after = trained(following(hint, experiment), worker)
    assert after.validation_score > before.validation_score + 0.15
    assert hint_for(after) is None


def test_overfitting_is_not_blamed_on_dead_units_and_early_stopping_helps(worker):
    data = {"training_size": 200, "label_noise": 0.3}
    experiment = small(dense(2, "relu", 128), data, learning_rate=0.05, epochs=120)
    before = trained(experiment, worker)
    assert max(before.history.layer_stats[-1].dead_share.values()) > 0.5
    hint = str(hint_for(before))
    assert hint.startswith("Overfitting")
    after = trained(following(hint, experiment), worker)
    assert (
        after.history.epochs[after.history.best_epoch() - 1].loss
        < before.history.epochs[-1].loss / 2
    )
    assert after.validation_score > before.validation_score


def as_it_was(run, step):
    history = run.history
    earlier = {
        name: tuple(each for each in getattr(history, name) if each.step <= step)
        for name in ("epochs", "checks", "layer_stats")
    }
    same = {name: getattr(run, name) for name in ("experiment", "status", "phase", "rate_changes")}
    history = replace(history, batches=history.batches[:step], **earlier)
    return SimpleNamespace(history=history, step=step, task=run.task, **same)


@pytest.mark.parametrize("name", ["quick-cnn", "digits-cnn", "spirals", "tumour"])
def test_a_healthy_recipe_gets_no_hint_at_any_moment(worker, name):
    run = trained(recipes()[name].experiment, worker)
    hints = {hint_for(as_it_was(run, step)) for step in [*range(0, run.step, 10), run.step]}
    assert hints == {None}
