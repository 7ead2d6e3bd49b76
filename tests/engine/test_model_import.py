"""Models from other people's notebooks."""

import io
import json
import operator
import zipfile

import h5py
import numpy as np
import pytest

from playground.data import user_datasets
from playground.data.catalog import data_sets
from playground.data.samples import Samples
from playground.data.splits import split
from playground.engine import inference, serialization
from playground.engine.backend import keras
from playground.errors import PlaygroundError
from playground.experiment import Data, Experiment
from playground.model import keras_layers
from playground.model.keras_file import read_file
from playground.model.keras_storage import NOTES
from playground.runs import model_import
from playground.runs.run import Run
from tests.support import accuracy, command, go, small, trained

layers = keras.layers
DIGITS = split(Data(name="digits"), 0)
INPUTS = DIGITS.validation.inputs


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
    "nested": lambda: functional(
        (8, 8, 1),
        [
            keras.Sequential([layers.RandomFlip(), layers.Resizing(8, 8), layers.CenterCrop(7, 5)]),
            keras.Sequential([adapted(), layers.Conv2D(3, 2), layers.BatchNormalization()]),
            layers.LeakyReLU(),
            functional((6, 4, 3), [layers.Conv2D(2, 2, activation=layers.LeakyReLU(0.01))]),
            layers.Flatten(),
            layers.BatchNormalization(),
            layers.Dropout(0.1),
            layers.Dense(10, use_bias=False),
        ],
    ),
}


def stirred(stock):
    """So that no weight has its first value, which would hide one that is not read."""
    rng = np.random.default_rng(0)
    for weight in stock.weights:
        if weight.dtype == "float32":
            weight.assign(weight + rng.uniform(0, 0.1, weight.shape))
    return stock


def opened(stock, path):
    stock.save(path)
    return read_file(path)


def assert_answers(file, expected, inputs=INPUTS, data="digits", **scaling):
    model = file.model(Experiment(data=Data(name=data)), **scaling)
    np.testing.assert_allclose(inference.predict(model, inputs), expected, atol=1e-5)
    return model


def rewritten(content, name, change):
    """The archive, with one of its JSON entries changed in place by a function."""
    result = io.BytesIO()
    with zipfile.ZipFile(content) as old, zipfile.ZipFile(result, "w") as new:
        entry = json.loads(old.read(name))
        change(entry)
        for each in old.namelist():
            new.writestr(each, json.dumps(entry) if each == name else old.read(each))
    return result


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_it_answers_here_as_it_did_there_and_trains_further(name, tmp_path):
    keras.utils.set_random_seed(0)
    stirred(NOTEBOOKS[name]()).save(tmp_path / "m.keras")
    stock = keras.saving.load_model(tmp_path / "m.keras")
    expected = np.asarray(stock(INPUTS.reshape(-1, *stock.input_shape[1:]) / 4 - 1, training=False))
    expected = expected if np.allclose(expected.sum(axis=1), 1) else keras.ops.softmax(expected)

    for file in read_file(tmp_path / "m.keras"), opened(stock, tmp_path / "m.h5"):
        assert file.suits(Data(name="digits")) and not file.suits(Data(name="mnist"))
        model = assert_answers(file, expected, scale=1 / 4, offset=-1)
    run = Run.pretrained(model, name)
    run = run.continued(2, 0.01)
    assert go(run).history.epochs[1].loss < run.history.batches[0, 0]


@pytest.mark.parametrize("activation", ["sigmoid", None])
def test_one_output_is_the_chance_of_the_second_class(tmp_path, activation):
    stock = stirred(functional((2,), [layers.Dense(5, "tanh"), layers.Dense(1, activation)]))
    points = split(Data(name="moons"), 0).test.inputs
    chance = np.asarray(stock(points) if activation else keras.ops.sigmoid(stock(points)))
    file = opened(stock, tmp_path / "m.keras")
    assert_answers(file, np.hstack([1 - chance, chance]), points, "moons")


@pytest.mark.skipif(keras.backend.backend() != "tensorflow", reason="they are its functions")
def test_activations_may_be_tensorflows_own_functions(tmp_path):
    from tensorflow import nn

    functions = (nn.relu, nn.leaky_relu, nn.gelu, nn.tanh, nn.sigmoid, nn.softmax)
    stock = stirred(functional((64,), [layers.Dense(10, each) for each in functions]))
    assert_answers(opened(stock, tmp_path / "m.keras"), stock(INPUTS.reshape(-1, 64)))


@pytest.mark.parametrize("name", ["m.keras", "m.h5"])
def test_bfloat16_weights_are_read_exactly(tmp_path, name):
    stock = functional((64,), [layers.Dense(10, dtype="bfloat16")])
    kernel = opened(stock, tmp_path / name).weights["output/kernel"]
    assert np.array_equal(kernel, stock.get_weights()[0].astype("float32"))


def test_a_file_of_keras_2_opens_under_either_name(tmp_path):
    first, second = np.random.default_rng(0).normal(0, 0.1, (2, 64, 64)).astype("float32")
    dense = {"name": "dense", "units": 64, "activation": "linear", "use_bias": False}
    stack = [
        ("Flatten", {"name": "flatten", "batch_input_shape": [None, 8, 8]}),
        ("Dense", dense),
        ("LeakyReLU", {"name": "leaky_re_lu", "alpha": 0.30000001192092896}),
        ("Dense", dense | {"name": "dense_1", "units": 10, "activation": "softmax"}),
    ]
    config = {"layers": [{"class_name": kind, "config": each} for kind, each in stack]}
    with h5py.File(tmp_path / "m.keras", "w") as file:
        file.attrs["keras_version"] = np.bytes_("2.3.1")
        file.attrs["model_config"] = np.bytes_(
            json.dumps({"class_name": "Sequential", "config": config})
        )
        file["model_weights/dense/dense/kernel:0"] = first
        file["model_weights/dense_1/dense_1_2/kernel:0"] = second[:, :10]
    hidden = keras.ops.leaky_relu(INPUTS.reshape(-1, 64).astype("float32") @ first, 0.3)
    assert_answers(read_file(tmp_path / "m.keras"), keras.ops.softmax(hidden @ second[:, :10]))


def test_a_zip_as_keras_2_wrote_it_on_windows_opens(tmp_path):
    stock, weights = stirred(NOTEBOOKS["no channel axis"]()), io.BytesIO()
    stock.save(tmp_path / "m.keras")
    with h5py.File(weights, "w") as file:
        for number, array in enumerate(stock.get_weights()):
            file[rf"_layer_checkpoint_dependencies\dense/vars/{number}"] = array
    with (
        zipfile.ZipFile(tmp_path / "m.keras") as new,
        zipfile.ZipFile(tmp_path / "old", "w") as old,
    ):
        old.writestr("config.json", new.read("config.json"))
        old.writestr("model.weights.h5", weights.getvalue())
    assert_answers(read_file(tmp_path / "old"), stock(INPUTS[..., 0]))


def test_what_is_skipped_does_nothing_when_keras_predicts():
    images = np.random.default_rng(0).uniform(0, 255, (2, 8, 8, 3)).astype("float32")
    amounts = {"RandomHue": (0.5,), "RandomPosterization": (4,), "RandomTranslation": (0.5, 0.5)}
    amounts |= dict.fromkeys(["Identity", "RandomFlip", "RandomColorJitter"], ())
    for kind in set(keras_layers.SKIPPED) - {"InputLayer"}:
        layer = getattr(layers, kind)(*amounts.get(kind, (0.5,)))
        assert np.array_equal(layer(images, training=False), images), kind


def test_a_random_crop_does_what_it_does_in_keras_or_else_keeps_the_middle(tmp_path):
    def stack(crop, ending):
        return functional(
            (8, 8, 1), [crop, layers.Conv2D(3, 2), ending, layers.Dense(10, "softmax")]
        )

    any_size = stack(layers.RandomCrop(5, 6), layers.GlobalAveragePooling2D())
    assert_answers(opened(any_size, tmp_path / "m.keras"), any_size.predict(INPUTS, verbose=0))

    random = stack(layers.RandomCrop(5, 6, name="culprit"), layers.Flatten())
    middle = stack(layers.CenterCrop(5, 6), layers.Flatten())
    middle.set_weights(random.get_weights())
    assert_answers(opened(random, tmp_path / "m.keras"), middle(INPUTS))

    old = rewritten(tmp_path / "m.keras", "metadata.json", lambda m: m.update(keras_version="2.15"))
    with pytest.raises(PlaygroundError, match=r"culprit.*resizes"):
        read_file(old)


@pytest.mark.parametrize(
    ("scaling", "prepare"),
    [
        ("raw", lambda x: x),
        ("unit", lambda x: x / 255),
        ("unit-columns", lambda x: keras.utils.normalize(x, axis=1)),
    ],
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
    (right,) = model_import.matching(found, scaling, "sorted")
    inputs = samples.inputs[:200]
    expected = stock(prepare(inputs[..., 0].astype("float32")))
    np.testing.assert_allclose(inference.predict(right.model, inputs), expected, atol=1e-5)


@pytest.mark.parametrize(("scaling", "axis"), [("unit-length", (1, 2)), ("unit-rows", 2)])
def test_a_sample_scaled_to_length_one_still_shows_which_pixels_count(tmp_path, scaling, axis):
    stock = stirred(NOTEBOOKS["no channel axis"]())
    file, images = opened(stock, tmp_path / "m.keras"), INPUTS.astype("float32")
    images[:, 0] = 0
    found = model_import.trials(file, "m", operator.call, [Data(name="digits")])
    (trial,) = model_import.matching(found, scaling, None)
    lengths = np.linalg.norm(images[..., 0], axis=axis, keepdims=True)
    expected = stock(images[..., 0] / lengths.clip(1e-9))
    np.testing.assert_allclose(inference.predict(trial.model, images), expected, atol=1e-5)
    assert 0 < np.abs(inference.explain(trial.model, images[0], 3).gradient).max() < 10


def own_digits(classes):
    """The first few of the 8×8 digits under other names, stored as someone's own data."""
    pool = DIGITS.training[:]
    pool = pool[np.flatnonzero(pool.labels < len(classes))]
    about = {"title": "Mine", "kind": "ink", "shape": (8, 8, 1), "brightest": 16, "features": ()}
    about = user_datasets.Description(classes=classes, size=len(pool), **about)
    return Data(name=user_datasets.store(about, pool, pool[:50])), pool


def test_classes_that_keras_sorted_by_code_point_are_put_in_our_order(tmp_path, home):
    classes = ("nought", "one", "Two")
    data, pool = own_digits(classes)
    theirs = Samples(pool.inputs, np.array([1, 2, 0])[pool.labels])  # Two, nought, one
    stock = functional((8, 8, 1), [layers.Rescaling(1 / 16), layers.Flatten(), layers.Dense(3)])
    rows = theirs.inputs.reshape(-1, 64) / 16
    stock.set_weights([np.linalg.lstsq(rows, 8 * np.eye(3)[theirs.labels])[0], np.zeros(3)])
    file = opened(stock, tmp_path / "m.keras")
    found = model_import.trials(file, "m", operator.call, [data])
    winner = model_import.clear_winner(file, found)
    assert (winner.scaling, winner.class_order) == ("raw", "sorted")
    assert winner.title.endswith("Two, nought, one")
    assert accuracy(pool, inference.predict(winner.model, pool.inputs)) > 0.98
    assert model_import.clear_winner(file, model_import.matching(found, "raw", "listed")) is None


def test_our_file_predicts_on_a_computer_without_its_data(tmp_path, home, monkeypatch):
    data, pool = own_digits(("ant", "bee"))
    model = trained(small(data={"name": data.name})).model
    content, expected = serialization.keras_file(model), inference.predict(model, pool.inputs)
    monkeypatch.setenv("PLAYGROUND_HOME", str(tmp_path / "elsewhere"))
    file = read_file(io.BytesIO(content))
    assert not list(tmp_path.glob("elsewhere/**/*.*"))
    again = file.model(file.experiment)
    assert again.data_set.classes == ("ant", "bee") and not again.data_set.is_here
    np.testing.assert_allclose(inference.predict(again, pool.inputs), expected, atol=1e-6)

    for change, message in (
        (lambda notes: notes.update(format=3, experiment=None), "newer Neural Playground"),
        (lambda notes: notes["data"].update(classes=["a", "b", "c"]), "damaged"),
    ):
        with pytest.raises(PlaygroundError, match=message):
            read_file(rewritten(io.BytesIO(content), NOTES, change))


def test_where_trying_does_not_settle_it_the_command_asks(tmp_path):
    NOTEBOOKS["no channel axis"]().save(tmp_path / "untrained.keras")
    done = command("evaluate", tmp_path / "untrained.keras", "digits")
    assert done.returncode and "--scaling" in done.stderr and not done.stdout


def relu(values):
    return values * values  # its name is all that a file holds


def flattening(*stack, shape=(8, 8, 1)):
    return functional(shape, [*stack, layers.Flatten(), layers.Dense(10)])


def gated():
    inputs = keras.Input((64,))
    return keras.Model(
        inputs,
        layers.Dense(10)(layers.Multiply(name="culprit")([inputs, layers.Dense(64)(inputs)])),
    )


@pytest.mark.parametrize(
    "make",
    [
        gated,
        lambda: functional((8, 8), [layers.LSTM(4, name="culprit"), layers.Dense(10)]),
        lambda: functional(
            (8, 8), [layers.Dense(4, name="culprit"), layers.Flatten(), layers.Dense(10)]
        ),
        lambda: functional((64,), [layers.Dense(4, "selu", name="culprit"), layers.Dense(10)]),
        lambda: functional((64,), [layers.Dense(3, "sigmoid", name="culprit")]),
        lambda: functional((64,), [layers.Dense(1, "softmax", name="culprit")]),
        lambda: functional((64,), [layers.Dense(4, relu, name="culprit"), layers.Dense(10)]),
        lambda: flattening(layers.BatchNormalization(name="culprit"), shape=(8, 8)),
        lambda: flattening(layers.Normalization(name="culprit"), shape=(8, 8)),
        lambda: flattening(layers.Resizing(4, 4, name="culprit")),
        lambda: flattening(layers.CenterCrop(9, 9, name="culprit")),
        lambda: flattening(
            layers.Flatten(), layers.BatchNormalization(), layers.ReLU(name="culprit")
        ),
        lambda: flattening(layers.Conv2D(2, 3, dilation_rate=2, name="culprit")),
        lambda: flattening(layers.MaxPooling2D(3, padding="same", name="culprit")),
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

    def enlarge(model):
        model["config"]["layers"][0]["config"]["batch_shape"] = [None, 50_000, 50_000]

    with pytest.raises(PlaygroundError, match="the limit is 10,000,000"):
        read_file(rewritten(tmp_path / "m.keras", "config.json", enlarge))


def test_weights_come_from_the_file_itself_and_need_their_network(tmp_path):
    stock, path = functional((64,), [layers.Dense(10, name="d")]), "model_weights/d/d/kernel"
    for name in "m.h5", "other.h5":
        stock.save(tmp_path / name)
    with h5py.File(tmp_path / "m.h5", "a") as file:
        del file[path]
        file[path] = h5py.ExternalLink(tmp_path / "other.h5", path)
    with pytest.raises(PlaygroundError, match="damaged"):
        read_file(tmp_path / "m.h5")
    stock.save_weights(tmp_path / "m.weights.h5")
    with pytest.raises(PlaygroundError, match="not save_weights"):
        read_file(tmp_path / "m.weights.h5")
