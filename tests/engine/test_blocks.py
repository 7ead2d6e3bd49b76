"""Blocks, autoencoders and attacks, against networks written by hand in plain Keras."""

import runpy

import numpy as np
import onnxruntime
import pytest
from sklearn.decomposition import PCA

import playground
from playground.data import sizing
from playground.data.splits import splits_of
from playground.engine import attack, inference, serialization, training
from playground.engine.backend import keras
from playground.errors import PlaygroundError
from playground.experiment import Data
from playground.experiment.blocks import positions
from playground.exports import FORMATS
from playground.figures.attention import heads_of
from playground.limits import CLASSROOM
from playground.model.keras_file import read_file, read_model
from playground.model.model import Model
from playground.model.train_state import Phase
from tests.support import DECODER, FOR_EXPORT, TRANSFORMER, small, trained

layers = keras.layers
AUTOENCODER = small(DECODER, {"target": "inputs"}, loss="mean_squared_error", epochs=60)


def residual(x):
    x = change = layers.Conv2D(4, 3, activation="relu")(x)
    for _ in range(2):
        change = layers.Conv2D(4, 3, padding="same")(change)
        change = layers.ReLU()(layers.BatchNormalization(momentum=0.9)(change))
    x = layers.Dense(8)(layers.Flatten()(x + change))
    return layers.Dense(10)(x + layers.Dense(8)(layers.Dense(8, activation="relu")(x)))


def transformer(x):
    x = layers.Conv2D(16, 4, strides=4)(x) + np.float32(positions(2, 2, 16))
    x = layers.Reshape((4, 16))(x)
    normal = layers.LayerNormalization()(x)
    x += layers.MultiHeadAttention(4, 4)(normal, normal)
    x += layers.Dense(16)(layers.Dense(96, activation="relu")(layers.LayerNormalization()(x)))
    return layers.Dense(10)(layers.Flatten()(x))


def decoder(x):
    x = layers.Dense(2)(layers.Dense(32, activation="relu")(layers.Flatten()(x)))
    x = layers.UpSampling2D()(layers.Reshape((4, 4, 4))(layers.Dense(64, activation="relu")(x)))
    return layers.Conv2D(1, 3, padding="same", activation="sigmoid")(x)


BLOCK = {"kind": "residual"}
RESIDUAL = [
    {"kind": "conv", "filters": 4},
    BLOCK,
    {"kind": "dense", "units": 8, "activation": "none"},
    BLOCK,
]


@pytest.mark.parametrize(
    ("experiment", "by_hand"),
    [(small(RESIDUAL), residual), (small(TRANSFORMER), transformer), (AUTOENCODER, decoder)],
)
def test_it_takes_the_same_steps_as_plain_keras(experiment, by_hand):
    experiment = experiment.with_settings("training", optimizer="sgd", batch_size=4096, epochs=3)
    state, samples = training.initial_state(experiment), splits_of(experiment).training[:]
    model = Model(experiment, state.weights)
    paths = [f"{s.name}/{name}" for s in model.architecture.stages for name in s.weight_shapes]
    stock = keras.Model(inputs := keras.Input((8, 8, 1)), by_hand(inputs))
    for variable, path in zip(stock.weights, paths, strict=True):
        variable.assign(state.weights[path].reshape(variable.shape))
    is_picture = model.task.picture_shape
    loss = "mse" if is_picture else keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    stock.compile(keras.optimizers.SGD(0.1), loss, jit_compile=False)
    targets = samples.inputs / 16 if is_picture else samples.labels
    for _ in range(3):
        stock.train_on_batch(model.standardised(samples.inputs), targets)
    ours = training.advance(experiment, state, Phase(0, 3, 0.1, "constant"), 3, "CPU").state
    for variable, path in zip(stock.weights, paths, strict=True):
        np.testing.assert_allclose(ours.weights[path].ravel(), np.ravel(variable), atol=1e-4)


@pytest.mark.parametrize(
    ("network", "reason"),
    [
        ([{"kind": "patches", "size": 3}], "Layer 1: 3×3 patches do not fill"),
        ([BLOCK, {"kind": "attention"}], "Layer 2: 4 heads cannot share 1 channels"),
        ([{"kind": "conv"}, {"kind": "skip"}], "Layer 2: it cannot add 8×8×1 to 6×6×16"),
        ([{"kind": "skip"}], "Layer 1: there are not so many"),
        ([{"kind": "dense"}, {"kind": "reshape"}], "Layer 2: 32 numbers do not fill"),
        (
            [{"kind": "upsample", "size": 8}] * 2
            + [{"kind": "attention", "heads": 1}, {"kind": "global_pool"}],
            "MB",
        ),
    ],
)
def test_what_cannot_be_names_its_layer(network, reason):
    with pytest.raises(PlaygroundError, match=reason):
        sizing.check(small(network))


def test_the_arithmetic_of_attention_gives_the_layers_output():
    model = trained(small(TRANSFORMER)).model
    outputs = inference.activations(model, splits_of(model.experiment).test.inputs[:1])
    given = [outputs[f"layer2_{name}"][0] for name in ("query", "key", "value")]
    for patch, expected in enumerate(outputs["layer2_mix"].reshape(4, 16)):
        mixes = [head.shares @ head.values for head in heads_of(*given, 4, patch)]
        np.testing.assert_allclose(np.hstack(mixes), expected, atol=1e-5)


@pytest.mark.parametrize("suffix", ["keras", "h5"])
def test_a_keras_file_with_residual_connections_opens(suffix, tmp_path):
    def built(shortcut):
        x = layers.Conv2D(4, 3, activation="relu")(inputs := keras.Input((8, 8, 1)))
        for _ in range(2):
            change = layers.Conv2D(4, 3, padding="same", activation="relu")(x)
            change = layers.BatchNormalization()(layers.Conv2D(4, 3, padding="same")(change))
            x = layers.ReLU()(layers.Add()([change, shortcut(x)]))
        model = keras.Model(inputs, layers.Dense(10, activation="softmax")(layers.Flatten()(x)))
        model.save(tmp_path / f"m.{suffix}")
        return model

    stock, inputs = built(lambda x: x), splits_of(small()).test.inputs[:9] / np.float32(16)
    model = read_file(tmp_path / f"m.{suffix}").model(small())
    np.testing.assert_allclose(inference.predict(model, inputs), stock(inputs), atol=1e-5)
    built(lambda x: layers.Conv2D(4, 1)(x))
    with pytest.raises(PlaygroundError, match="can have no layers on it"):
        read_file(tmp_path / f"m.{suffix}")


@pytest.fixture(scope="module")
def autoencoder():
    return trained(AUTOENCODER)


def test_an_autoencoder_beats_pca_and_decodes_its_own_codes(autoencoder):
    splits, model = splits_of(AUTOENCODER), autoencoder.model
    learned, tested = (each[:].inputs.reshape(-1, 64) for each in (splits.training, splits.test))
    pca, drawn = PCA(2).fit(learned), inference.predict(model, splits.test.inputs)
    assert autoencoder.test_score == pytest.approx(np.mean((drawn - tested) ** 2) ** 0.5, 1e-5)
    assert autoencoder.test_score**2 < np.mean(
        (pca.inverse_transform(pca.transform(tested)) - tested) ** 2
    )
    codes = inference.encode(model, splits.test.inputs)
    np.testing.assert_allclose(inference.decode(model, codes), drawn, atol=1e-4)


def test_an_autoencoders_exports_give_pictures(autoencoder, tmp_path, capsys):
    inputs = splits_of(AUTOENCODER).test.inputs.astype(np.float32)
    expected = autoencoder.test_predictions.reshape(inputs.shape)
    (path := tmp_path / "m.keras").write_bytes(serialization.keras_file(autoencoder.model))
    session = onnxruntime.InferenceSession(serialization.onnx_file(autoencoder.model))
    loaded = playground.load(path)
    by_onnx = session.run(None, {session.get_inputs()[0].name: inputs})[0]
    for pictures in keras.saving.load_model(path)(inputs), by_onnx, loaded.predict(inputs):
        np.testing.assert_allclose(pictures, expected, atol=1e-3)
    np.testing.assert_allclose(loaded.decode(loaded.encode(inputs)), expected, atol=1e-3)
    assert read_model(path).experiment.data == Data(name="digits", target="inputs")
    assert loaded.evaluate("digits").rmse == pytest.approx(autoencoder.test_score, 1e-4)
    for name, content in FORMATS["python"].make(autoencoder, "s.py").items():
        (tmp_path / name).write_bytes(content)
    runpy.run_path(str(tmp_path / "s.py"))
    assert float(capsys.readouterr().out.split()[-1]) == pytest.approx(autoencoder.test_score, 0.1)


def test_the_web_format_says_what_it_cannot_carry(autoencoder):
    for run in autoencoder, trained(FOR_EXPORT["blocks"]):
        with pytest.raises(PlaygroundError, match="cannot carry"):
            FORMATS["web"].make(run, "index.html")


def test_an_attack_gets_its_answer_and_keeps_within_its_strength():
    model = trained(small([{"kind": "conv"}], epochs=5)).model
    pixels, label = (
        each[0] for each in (splits_of(small()).test.inputs, splits_of(small()).test.labels)
    )
    fooled = attack.fooled(model, pixels, (label + 3) % 10, 5)
    assert np.abs(fooled - pixels).max() <= 5.0001 and 0 <= fooled.min() <= fooled.max() <= 16
    assert inference.predict(model, fooled[None]).argmax() == (label + 3) % 10


def test_the_api_fools_the_reader_and_says_what_does_not_apply():
    reader, digits = playground.load("reader"), playground.load_data("mnist")[1][0][:2]
    assert reader.predict(reader.fool(digits, "8", 0.3)).argmax(axis=1).tolist() == [8, 8]
    with pytest.raises(PlaygroundError, match="no code"):
        reader.encode(digits)


@pytest.mark.parametrize("name", ["resnet", "transformer", "autoencoder"])
def test_the_recipes_fit_a_learners_limits_and_larger_ones_do_not(name, monkeypatch):
    monkeypatch.setenv(CLASSROOM, "1")
    sizing.check(recipe := playground.list_recipes()[name])
    with pytest.raises(PlaygroundError, match="limit"):
        sizing.check(recipe.changed(layers=[{"kind": "upsample", "size": 8}, *recipe.layers]))
