"""A network that was trained with label smoothing ends up as sure as it is right."""

import numpy as np
import pytest
from scipy.special import softmax

from playground.data.splits import splits_of
from playground.engine import inference, training
from playground.experiment.recipes import recipes
from playground.model.calibration import fitted_temperature
from playground.runs import checkpoints, pretrained
from tests.support import accuracy, small, trained


@pytest.fixture(scope="module")
def run():
    return trained(small(epochs=20, label_smoothing=0.2))


@pytest.mark.parametrize("temperature", [0.4, 1, 2.5])
def test_the_fit_finds_the_temperature_that_labels_were_drawn_at(temperature):
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 3, (5000, 10))
    labels = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)  # a draw from their softmax
    found = fitted_temperature(softmax(logits * temperature, axis=1), labels)
    assert found == pytest.approx(temperature, rel=0.06)


def test_a_few_right_answers_do_not_make_it_certain():
    probabilities = np.tile(np.float32([0.8, 0.2]), (8, 1))
    sharpened = probabilities[0] ** (1 / fitted_temperature(probabilities, np.zeros(8, int)))
    assert sharpened[0] / sharpened.sum() == pytest.approx(9 / 10, abs=0.01)


def test_it_changes_the_confidence_and_no_answer(run):
    before = inference.predict(
        run.continued(1, 0.01).latest(), splits_of(run.experiment).test.inputs
    )
    after = run.test_predictions
    assert before.max(axis=1).mean() < 0.85
    assert after.max(axis=1).mean() == pytest.approx(run.test_score, abs=0.025)
    assert (before.argmax(axis=1) == after.argmax(axis=1)).all()


def test_a_stored_run_trains_further_from_the_weights_that_it_learned(run, tmp_path):
    checkpoints.write(run, tmp_path)
    further = checkpoints.read(tmp_path).continued(1, 0.01)
    start = training.initial_state(run.experiment)
    learned = training.advance(run.experiment, start, run.phase, run.step, "CPU")
    assert further.state.temperature == 1 != run.state.temperature
    for path, weight in learned.state.weights.items():
        np.testing.assert_allclose(further.state.weights[path], weight, rtol=1e-5)


def test_without_smoothing_the_weights_stay_as_they_were_learned():
    assert trained(small()).state.temperature == 1


@pytest.mark.parametrize("name", ["quick-cnn", "reader"])
def test_mean_confidence_is_within_a_point_of_the_accuracy(name):
    model = pretrained.reader() if name == "reader" else trained(recipes()[name].experiment).model
    test = splits_of(model.experiment).test
    probabilities = inference.predict(model, test.inputs)
    assert probabilities.max(axis=1).mean() == pytest.approx(
        accuracy(test, probabilities), abs=0.01
    )
