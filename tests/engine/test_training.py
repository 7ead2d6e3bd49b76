import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from benchmarks.targets import TARGETS
from playground import limits
from playground.analysis.diagnostics import hint_for
from playground.data.splits import splits_of
from playground.engine import augmentation, inference, training
from playground.engine.backend import to_device, to_numpy
from playground.experiment.recipes import recipes
from playground.model.train_state import Phase
from playground.runs import snapshots
from playground.runs.driver import Driver
from playground.runs.run import Run, Status
from tests.support import EVERY_KIND, accuracy, go, small, trained


def same_weights(one, other):
    return all(np.array_equal(one.weights[path], other.weights[path]) for path in one.weights)


@pytest.mark.parametrize(
    "experiment",
    [
        small(EVERY_KIND, augmentation={"shift": 0.1, "rotation": 10}, schedule="cosine"),
        small([{"kind": "dense"}, {"kind": "dropout"}]),
    ],
    ids=["convolutional", "dense"],
)
def test_pausing_and_stepping_do_not_change_a_run(experiment):
    straight, halting = trained(experiment), Run(experiment, "halting")
    Driver(halting).pause()
    for command, step in [(Driver.step_batch, 1), (Driver.step_batch, 2), (Driver.step_epoch, 13)]:
        command(Driver(halting))
        assert (go(halting).status, halting.step) == (Status.PAUSED, step)
    Driver(halting).resume()
    assert same_weights(go(halting).state, straight.state)
    assert np.array_equal(halting.history.batches, straight.history.batches)
    assert halting.history.epochs == straight.history.epochs
    assert not same_weights(
        trained(experiment.with_settings("training", seed=1)).state, straight.state
    )


def test_every_sample_is_used_once_an_epoch_the_last_partial_batch_too():
    # With weights that cannot move, an epoch's mean accuracy must be that of the whole split.
    run = trained(small(learning_rate=1e-30, optimizer="sgd"))
    samples = splits_of(run.experiment).training[:]
    assert run.history.batches[:13, 2].tolist() == [100] * 12 + [57]
    chances = inference.predict(run.model, samples.inputs)
    loss = -np.log(chances[np.arange(len(samples)), samples.labels]).mean()
    np.testing.assert_allclose(
        run.history.training_by_epoch(run.task.metric),
        [[loss, accuracy(samples, chances)]] * 2,
        rtol=1e-5,
    )
    assert not np.array_equal(run.history.batches[:13], run.history.batches[13:])


def test_dropout_is_fresh_at_each_step_and_off_when_scoring():
    layers = [{"kind": "dense"}, {"kind": "dropout", "rate": 0.5}]
    run = trained(small(layers, {"training_size": 1}, learning_rate=1e-30, epochs=6))
    assert len(set(run.history.batches[:, 0])) == 6
    assert len({round(score.loss, 6) for score in run.history.epochs}) == 1


def test_a_diverging_run_keeps_its_last_good_weights():
    run = trained(
        small([{"kind": "dense", "activation": "none"}] * 3, optimizer="sgd", learning_rate=1000)
    )
    assert run.status is Status.DIVERGED and "learning rate" in str(run.note)
    assert 0 < run.step < run.phase.end
    assert np.isfinite(run.history.batches).all() and np.isfinite(run.test_predictions).all()


def test_a_new_learning_rate_applies_from_the_next_step_and_is_marked():
    run = Run(small(optimizer="sgd"), "test")
    Driver(run).pause()
    Driver(run).step_epoch()
    before = go(run).state
    Driver(run).set_learning_rate(1e-30)
    Driver(run).resume()
    assert same_weights(go(run).state, before)
    assert run.rate_changes == {13: 1e-30}


def test_training_further_is_the_same_as_a_longer_run():
    run = trained(small())
    run = run.continued(1, 0.01)
    assert same_weights(go(run).state, trained(small(epochs=3)).state)


@pytest.mark.parametrize(
    ("schedule", "expected"),
    [
        ("constant", [1, 1, 1]),
        ("steps", [1, 0.1, 0.01]),
        ("cosine", [1, 0.5, 0]),
        ("warm_cosine", [0, 0.587, 0]),
    ],
)
def test_schedules(schedule, expected):
    rates = Phase(1000, 3000, 2, schedule).rates(np.array([1000, 2000, 2999]))
    np.testing.assert_allclose(rates / 2, expected, atol=0.005)


OVERFITTING = small(data={"training_size": 200, "label_noise": 0.3}, epochs=120)


def test_early_stopping_goes_back_to_the_best_epoch():
    run = trained(OVERFITTING.with_settings("training", patience=4))
    best = run.history.best_epoch()
    assert len(run.history.epochs) == best + 4 < 120
    assert same_weights(
        run.state, trained(OVERFITTING.with_settings("training", epochs=best)).state
    )


@pytest.mark.parametrize(
    ("experiment", "hint"),
    [
        (OVERFITTING, "Overfitting"),
        (small(initializer="zeros"), "Identical units"),
        (small(learning_rate=1e-7), "Stalled.*rate of 0.01"),
        (small([], {"name": "circles"}, epochs=60), "Stalled.*hidden layer"),
        (small([{"kind": "dense", "activation": "none"}], learning_rate=30), "Diverging"),
        (small(epochs=10), "^None$"),
    ],
)
def test_hints_follow_from_the_measurements(experiment, hint):
    assert re.search(hint, str(hint_for(trained(experiment))))


def test_gradient_and_weight_sizes_are_the_real_ones():
    experiment = small(optimizer="sgd")
    before = training.initial_state(experiment)
    result = training.advance(experiment, before, Phase(0, 9, 1, "constant"), 1, "CPU")
    old, new = before.weights["layer1/kernel"], result.state.weights["layer1/kernel"]
    layer_stats = result.history.layer_stats[0]
    assert layer_stats.gradient_rms["layer1"] == pytest.approx(
        np.sqrt(np.mean((new - old) ** 2)), 1e-4
    )
    assert layer_stats.weight_rms["layer1"] == pytest.approx(np.sqrt(np.mean(new**2)), 1e-4)


def test_snapshots_are_real_dense_early_and_bounded(monkeypatch):
    run = trained(small(epochs=3))
    assert list(run.snapshots) == [0, 1, 2, 3, 5, 8, 11, 17, 26, 38]
    assert same_weights(run.model_at(26), trained(small(epochs=2)).state)
    size = sum(array.nbytes for array in run.state.weights.values())
    monkeypatch.setattr(limits, "ALONE", replace(limits.ALONE, snapshot_bytes=4 * size))
    kept = list(snapshots.thinned(run.snapshots))
    assert (len(kept), kept[0], kept[-1]) == (4, 0, 38)


def test_augmentation_reads_between_pixels_as_scipy_does():
    rng = np.random.default_rng(0)
    image = rng.random((1, 9, 7, 3), np.float32)
    y, x = rng.uniform(-2, 10, (2, 1, 9, 7)).astype(np.float32)
    ours = to_numpy(augmentation.sample(*to_device((image, y, x))))
    theirs = ndimage.map_coordinates(image[0, ..., 2], [y[0], x[0]], order=1, mode="nearest")
    np.testing.assert_allclose(ours[0, ..., 2], theirs, atol=1e-5)


def test_a_shift_stays_within_its_setting():
    dots = np.zeros((200, 20, 20, 1), np.float32)
    dots[:, 10, 10] = 1
    moved = augmentation.preview(small(augmentation={"shift": 0.2}), dots)
    reach = np.abs(np.array([ndimage.center_of_mass(each[..., 0]) for each in moved]) - 10)
    assert 3.7 < reach.max() <= 4.001


@pytest.mark.parametrize(
    "name", ["quick-cnn", "softmax", "mlp-100", "tumour", "digits-mlp", "digits-cnn"]
)
def test_the_quick_recipes_reach_their_figures(name):
    experiment = recipes()[name].experiment
    runs = [trained(experiment.with_settings("training", seed=seed)) for seed in range(3)]
    assert np.median([run.test_score for run in runs]) >= TARGETS[name]


def test_a_run_stopped_within_an_epoch_reports_the_weights_that_it_has():
    run = Run(small(epochs=3), "test")
    run.target = run.steps_per_epoch + 9
    Driver(go(run)).stop()
    assert go(run).validation_score == run.history.checks[-1].metric
    assert run.validation_score != run.history.epochs[-1].metric
