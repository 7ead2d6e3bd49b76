"""Our arithmetic, held against plain Keras."""

import numpy as np
import pytest
from hypothesis import assume, given, settings

from playground.data.splits import splits_of
from playground.engine import inference, serialization, training
from playground.engine.backend import keras, to_numpy
from playground.errors import PlaygroundError
from playground.experiment import Architecture
from playground.experiment.layers import Conv, Dense
from playground.experiment.optimizers import OPTIMIZERS
from playground.exports.script_classes import CLASSES
from playground.model.keras_file import read_model
from playground.model.model import Model
from playground.model.train_state import Phase
from tests.support import EVERY_KIND, classes, networks, small, trained

STOCK = {
    "sgd": lambda rate: keras.optimizers.SGD(rate),
    "momentum": lambda rate: keras.optimizers.SGD(rate, momentum=0.9),
    "nesterov": lambda rate: keras.optimizers.SGD(rate, momentum=0.9, nesterov=True),
    "rmsprop": lambda rate: keras.optimizers.RMSprop(rate),
    "adam": lambda rate: keras.optimizers.Adam(rate),
    "adamw": lambda rate: keras.optimizers.AdamW(rate, weight_decay=0.5),
    "muon": lambda rate: scripted_muon()(rate, momentum=0.9, beta_2=0.999, weight_decay=0.5),
}


def scripted_muon():
    """Keras's own arithmetic, set up as an exported script does."""
    scope = {"keras": keras}
    exec(CLASSES["Muon"], scope)
    return scope["Muon"]


def stock_layer(layer, values):
    name, arguments = layer.in_keras(values.shape[1:])
    return getattr(keras.layers, name)(**arguments)


@given(networks)
@settings(max_examples=60)
def test_shapes_parameters_and_multiply_adds(layers):
    architecture = Architecture(small(layers).layers, (17, 14, 3), classes(5))
    values = keras.Input((17, 14, 3))
    try:
        stages = architecture.stages
    except PlaygroundError:
        with pytest.raises(ValueError):  # Keras must refuse it too
            for layer in architecture.layers:
                values = stock_layer(layer, values)(values)
                if 0 in values.shape:
                    raise ValueError from None
        return
    for stage in stages:
        if isinstance(stage.layer, Dense):
            values = keras.layers.Flatten()(values)
        layer = stock_layer(stage.layer, values)
        values = layer(values)
        assert stage.output_shape == values.shape[1:]
        assert stage.parameters == layer.count_params()
        assert list(stage.weight_shapes.items()) == [(w.name, w.shape) for w in layer.weights]
        if isinstance(stage.layer, Conv | Dense):
            assert stage.multiply_adds == np.prod(layer.kernel.shape) * np.prod(values.shape[1:-1])


@given(networks)
@settings(max_examples=25)
def test_the_receptive_field_is_the_span_of_pixels_that_reach_an_output(layers):
    layers = small([each for each in layers if each["kind"] in ("conv", "pool")]).layers
    side = 150
    stages = Architecture(layers, (side, side, 1), classes(2)).stages[:-1]
    assume(stages and stages[-1].output_shape[0] >= 3 and stages[-1].receptive_field < 50)
    values = np.zeros((side, side, side, 1), np.float32)
    values[np.arange(side), np.arange(side)] = 1  # each image has one row lit
    for stage in stages:
        layer = stock_layer(stage.layer, values)
        layer.kernel_initializer = keras.initializers.Ones()
        values = layer(values)
    middle = values.shape[1] // 2
    reaching = np.flatnonzero(to_numpy(values)[:, middle, middle, 0])
    assert np.ptp(reaching) + 1 == stages[-1].receptive_field


def assert_steps_match(experiment, loss):
    """Three epochs of one batch each, so that the order of the samples does not matter."""
    settings, state = experiment.training, training.initial_state(experiment)
    stock = serialization.as_keras(Model(experiment, state.weights))
    for layer in stock.layers:
        if hasattr(layer, "kernel") and (settings.l1 or settings.l2):
            layer.kernel.regularizer = keras.regularizers.L1L2(settings.l1, settings.l2)
    stock.compile(STOCK[settings.optimizer](0.01), loss, jit_compile=False)
    samples = splits_of(experiment).training[:]
    for _ in range(3):
        stock.train_on_batch(samples.inputs.astype("float32"), np.eye(10)[samples.labels])

    after = training.advance(experiment, state, Phase(0, 3, 0.01, "constant"), 3, "CPU").state
    ours = serialization.as_keras(Model(experiment, after.weights))
    assert not np.allclose(after.weights["layer1/kernel"], state.weights["layer1/kernel"])
    for mine, theirs in zip(ours.get_weights(), stock.get_weights(), strict=True):
        np.testing.assert_allclose(mine, theirs, atol=3e-5)


@pytest.mark.parametrize("epochs", [1, 5000], ids=["short", "long enough for XLA"])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_every_optimizer_takes_the_same_steps(optimizer, epochs):
    settings = {"optimizer": optimizer, "weight_decay": 0.5, "epochs": epochs}
    experiment = small(data={"training_size": 50}, **settings)
    assert_steps_match(experiment, "categorical_crossentropy")


def test_muon_takes_the_same_steps_with_wide_and_tall_convolutions():
    layers = [{"kind": "conv", "filters": count, "size": 2} for count in (24, 6)]
    experiment = small(layers, {"training_size": 50}, optimizer="muon", weight_decay=0.5)
    assert_steps_match(experiment, "categorical_crossentropy")


def test_every_layer_kind_takes_the_same_steps():
    layers = [*EVERY_KIND[:-1], {"kind": "dropout", "rate": 0}]
    experiment = small(layers, {"training_size": 50}, optimizer="momentum", label_smoothing=0.2)
    assert_steps_match(experiment, keras.losses.CategoricalCrossentropy(label_smoothing=0.2))


def test_squared_error_and_penalties_take_the_same_steps():
    changes = {"optimizer": "sgd", "loss": "mean_squared_error", "l1": 0.02, "l2": 0.1}
    assert_steps_match(small(data={"training_size": 50}, **changes), "mse")


def test_a_saved_model_gives_the_same_answers_in_plain_keras(tmp_path):
    run = trained(small(EVERY_KIND))
    (tmp_path / "model.keras").write_bytes(serialization.keras_file(run.model))
    inputs = splits_of(run.experiment).test.inputs
    stock = keras.saving.load_model(tmp_path / "model.keras")
    assert {type(layer).__module__.split(".")[0] for layer in stock.layers} == {"keras"}
    np.testing.assert_allclose(stock(inputs), run.test_predictions, atol=1e-5)
    again = inference.predict(read_model(tmp_path / "model.keras"), inputs)
    np.testing.assert_allclose(again, run.test_predictions, atol=1e-5)
