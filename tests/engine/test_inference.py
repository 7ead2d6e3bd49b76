import numpy as np
import pytest
import tensorflow as tf
from sklearn.decomposition import PCA

from playground.data.builtin.generated_digits import generated_digits
from playground.data.samples import Samples
from playground.data.splits import splits_of
from playground.engine import fine_tuning, inference, serialization
from playground.experiment.recipes import recipes
from playground.model.history import check_size
from playground.runs import pretrained
from tests.support import accuracy, small, trained

LAYERS = [{"kind": "conv", "filters": 6}, {"kind": "pool"}, {"kind": "dense", "units": 12}]


@pytest.fixture(scope="module")
def model():
    return trained(small(LAYERS, epochs=5)).model


@pytest.fixture(scope="module")
def inputs(model):
    return splits_of(model.experiment).test.inputs


def test_saliency_and_grad_cam_match_a_plain_gradient_tape(model, inputs):
    values = {"input": (x := tf.constant(inputs[:1], tf.float32))}
    with tf.GradientTape() as tape:
        tape.watch(x)
        for layer in serialization.as_keras(model).layers:
            values[layer.name] = x = layer(x)
        score = values["output"][0, 3]
    maps = values["layer1_activation"]
    at_input, at_maps = tape.gradient(score, [values["input"], maps])
    cam = tf.nn.relu(tf.reduce_sum(maps * tf.reduce_mean(at_maps, (1, 2)), -1))
    explanation = inference.explain(model, inputs[0], 3)
    np.testing.assert_allclose(explanation.gradient, at_input[0], atol=1e-6)
    np.testing.assert_allclose(explanation.grad_cam, cam[0], atol=1e-6)
    assert np.abs(explanation.gradient).max() > 0


@pytest.fixture(scope="module")
def quick_cnn():
    """With batch normalisation after its last convolution."""
    recipe = recipes()["quick-cnn"].experiment
    *convolutions, dense = recipe.layers
    return trained(recipe.changed(layers=[*convolutions, {"kind": "batch_norm"}, dense]))


def test_grad_cam_finds_evidence_where_batch_normalisation_follows_the_convolution(quick_cnn):
    samples = splits_of(quick_cnn.experiment).test[:15]
    for pixels, label in zip(samples.inputs, samples.labels, strict=True):
        assert inference.explain(quick_cnn.model, pixels, int(label)).grad_cam.max() > 0


def test_a_check_is_on_as_many_samples_as_a_comparison_takes_it_to_be(quick_cnn):
    model, validation = quick_cnn.model, splits_of(quick_cnn.experiment).validation
    samples = validation[: check_size(model.architecture)]
    assert len(samples) < len(validation)
    score = accuracy(samples, inference.predict(model, samples.inputs))
    assert quick_cnn.history.checks[-1].metric == score


def test_switching_off_a_map_is_like_zeroing_its_filter_and_leaves_the_model_alone(model, inputs):
    before = inference.predict(model, inputs)
    stock = serialization.as_keras(model)
    kernel, bias = stock.get_layer("layer1").get_weights()
    kernel[..., 2], bias[2] = 0, 0
    stock.get_layer("layer1").set_weights([kernel, bias])
    without = inference.predict(model.without([("layer1", 2)]), inputs)
    np.testing.assert_allclose(without, stock(inputs), atol=1e-5)
    assert np.abs(without - before).max() > 0.01
    assert np.array_equal(inference.predict(model, inputs), before)


def test_the_survey_finds_favourites_and_dead_units(model, inputs):
    unit_stats = inference.unit_stats(model.without([("layer1", 4)]), inputs)
    peaks = inference.activations(model, inputs)["layer1"].max(axis=(1, 2))
    assert unit_stats.top_rows["layer1"][1].tolist() == np.argsort(-peaks[:, 1])[:12].tolist()
    assert np.flatnonzero(unit_stats.dead["layer1"]).tolist() == [4]


def test_the_users_digit_is_placed_on_the_map_without_changing_it(model, inputs):
    places = inference.principal_components(
        model, "layer3", np.concatenate([inputs, inputs[7:8]]), 1
    )
    exact = PCA(2).fit_transform(inference.activations(model, inputs)["layer3"])
    np.testing.assert_allclose(np.abs(places[:-1, :2]), np.abs(exact), atol=1e-3)
    np.testing.assert_allclose(places[-1], places[7], atol=1e-4)


def test_fine_tuning_learns_new_samples_without_forgetting():
    reader = pretrained.reader()
    fours = generated_digits(100, 28, 255, seed=99)[4::10]
    upside_down = Samples(fours.inputs[:, ::-1].astype(np.float32), fours.labels)
    validation = splits_of(reader.experiment).validation

    def scores(model):
        return [
            accuracy(each, inference.predict(model, each.inputs))
            for each in (upside_down, validation)
        ]

    before, after = scores(reader), scores(fine_tuning.fine_tune(reader, upside_down))
    assert before[0] <= 0.7 and after[0] == 1
    assert after[1] > before[1] - 0.01
    assert scores(reader) == before
