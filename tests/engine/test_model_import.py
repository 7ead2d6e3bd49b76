"""Models from other people's notebooks."""

import json
import operator
import zipfile

import numpy as np
import pytest

from playground.data.catalog import data_sets
from playground.data.splits import split
from playground.engine import inference
from playground.engine.backend import keras
from playground.errors import PlaygroundError
from playground.experiment import Data, Experiment
from playground.model.keras_file import read_file
from playground.runs import model_import
from playground.runs.run import Run
from tests.support import command, go

layers = keras.layers
DIGITS = split(Data(name="digits"), 0)


def functional(shape, stack):
    values = inputs = keras.Input(shape)
    for layer in stack:
        values = layer(values)
    return keras.Model(inputs, values)


def adapted():
    layer = layers.Normalization()
    layer.adapt(DIGITS.training[:].inputs.astype("float32"))
    return layer


NOTEBOOKS = {
    "convnet": lambda: keras.Sequential(
        [
            keras.Input((8, 8, 1)),
            layers.Rescaling(1 / 16),
            layers.RandomRotation(0.02),
            layers.Conv2D(6, 3, use_bias=False),
            layers.BatchNormalization(epsilon=0.1, scale=False),
            layers.MaxPooling2D(padding="same"),
            layers.ReLU(),
            layers.Conv2D(8, 2, activation="tanh"),
            layers.AveragePooling2D(2),
            layers.Flatten(),
            layers.Dropout(0.2),
            layers.Dense(10, "softmax"),
        ]
    ),
    "flat, with logits": lambda: functional(
        (64,), [layers.Dense(9), layers.LeakyReLU(0.2), layers.Dense(10)]
    ),
    "no channel axis": lambda: keras.Sequential(
        [keras.Input((8, 8)), layers.Flatten(), layers.Dense(10), layers.Softmax()]
    ),
    "reshaped": lambda: functional(
        (64,),
        [
            layers.Reshape((8, 8, 1)),
            adapted(),
            layers.Conv2D(4, 3, 2, "same"),
            layers.GlobalMaxPooling2D(),
            layers.Dense(10),
        ],
    ),
}


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_it_answers_here_as_it_did_there_and_trains_further(name, tmp_path):
    stock, rng = NOTEBOOKS[name](), np.random.default_rng(0)
    for weight in stock.weights:
        if weight.dtype == "float32":
            weight.assign(weight + rng.uniform(0, 0.1, weight.shape))
    stock.save(tmp_path / "m.keras")
    stock = keras.saving.load_model(tmp_path / "m.keras")
    inputs = DIGITS.validation.inputs
    expected = np.asarray(stock(inputs.reshape(-1, *stock.input_shape[1:]) / 4 - 1, training=False))
    expected = expected if np.allclose(expected.sum(axis=1), 1) else keras.ops.softmax(expected)

    file = read_file(tmp_path / "m.keras")
    assert file.suits(Data(name="digits")) and not file.suits(Data(name="mnist"))
    model = file.model(Experiment(data=Data(name="digits")), scale=1 / 4, offset=-1)
    np.testing.assert_allclose(inference.probabilities(model, inputs), expected, atol=1e-5)
    run = Run.ready_made(model, name)
    run.train_further(2, 0.01)
    assert go(run).history.epochs[1].loss < run.history.batches[0, 0]


@pytest.mark.parametrize(
    ("scaling", "prepare"), [("raw", lambda x: x), ("unit", lambda x: x / 255)]
)
def test_the_scaling_is_found_by_trying(tmp_path, scaling, prepare):
    keras.utils.set_random_seed(0)
    samples = split(Data(), 0).training[:8000]
    stock = keras.Sequential(
        [
            keras.Input((28, 28)),
            layers.Flatten(),
            layers.Dense(32, "tanh"),
            layers.Dense(10, "softmax"),
        ]
    )
    stock.compile("adam", "sparse_categorical_crossentropy", steps_per_execution=50)
    stock.fit(
        prepare(samples.inputs[..., 0].astype("float32")), samples.labels, epochs=4, verbose=0
    )
    stock.save(tmp_path / "m.keras")
    file = read_file(tmp_path / "m.keras")
    found = model_import.trials(file, "m", operator.call, model_import.at_hand(data_sets()))
    winner = model_import.clear_winner(file, found)
    assert (winner and winner.scaling) in (scaling, None)  # it may ask, but never be wrong


def test_where_trying_does_not_settle_it_the_command_asks(tmp_path):
    NOTEBOOKS["no channel axis"]().save(tmp_path / "untrained.keras")
    done = command("evaluate", tmp_path / "untrained.keras", "digits")
    assert done.returncode and "--scaling" in done.stderr and not done.stdout


def skipping():
    inputs = keras.Input((64,))
    return keras.Model(
        inputs, layers.Dense(10)(layers.Add(name="culprit")([inputs, layers.Dense(64)(inputs)]))
    )


@pytest.mark.parametrize(
    "make",
    [
        skipping,
        lambda: functional((8, 8), [layers.LSTM(4, name="culprit"), layers.Dense(10)]),
        lambda: functional(
            (8, 8), [layers.Dense(4, name="culprit"), layers.Flatten(), layers.Dense(10)]
        ),
        lambda: functional((64,), [layers.Dense(4, "selu", name="culprit"), layers.Dense(10)]),
        lambda: functional((64,), [layers.Dense(1, "sigmoid", name="culprit")]),
        lambda: functional(
            (8, 8, 1),
            [
                layers.Conv2D(2, 3, dilation_rate=2, name="culprit"),
                layers.Flatten(),
                layers.Dense(10),
            ],
        ),
        lambda: functional(
            (8, 8, 1),
            [
                layers.MaxPooling2D(3, padding="same", name="culprit"),
                layers.Flatten(),
                layers.Dense(10),
            ],
        ),
    ],
)
def test_other_models_are_refused_by_the_name_of_the_layer(tmp_path, make):
    make().save(tmp_path / "m.keras")
    with pytest.raises(PlaygroundError, match="culprit"):
        read_file(tmp_path / "m.keras")


def test_code_in_a_file_is_never_run(tmp_path):
    marker = str(tmp_path / "was-run")

    def leave_a_mark(values, path=marker):
        __import__("pathlib").Path(path).touch()
        return values

    touch = layers.Lambda(leave_a_mark, (64,), name="culprit")
    functional((64,), [touch, layers.Dense(10)]).save(tmp_path / "m.keras")
    (tmp_path / "was-run").unlink(missing_ok=True)
    with pytest.raises(PlaygroundError, match="culprit"):
        read_file(tmp_path / "m.keras")
    assert not (tmp_path / "was-run").exists()


def test_sizes_are_checked_before_any_weight_is_read(tmp_path):
    NOTEBOOKS["no channel axis"]().save(tmp_path / "m.keras")
    with (
        zipfile.ZipFile(tmp_path / "m.keras") as small,
        zipfile.ZipFile(tmp_path / "big.keras", "w") as big,
    ):
        config = json.loads(small.read("config.json"))
        config["config"]["layers"][0]["config"]["batch_shape"] = [None, 50_000, 50_000]
        big.writestr("config.json", json.dumps(config))
        big.writestr("model.weights.h5", small.read("model.weights.h5"))
    with pytest.raises(PlaygroundError, match="the limit is 10,000,000"):
        read_file(tmp_path / "big.keras")
