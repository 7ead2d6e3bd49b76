"""Transfer learning, with the real pretrained networks."""

import json
import runpy
import shutil
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import onnxruntime
import pytest

import playground
from playground import paths
from playground.data import pretrained_files, sizing, user_datasets
from playground.data.builtin import shapes
from playground.data.catalog import data_set
from playground.data.recipe_choice import is_self_fitting, usual_recipe
from playground.data.samples import Samples
from playground.data.splits import splits_of
from playground.engine import inference, serialization
from playground.engine.backbones import running
from playground.engine.backend import keras
from playground.engine.fine_tuning import fine_tune
from playground.errors import PlaygroundError
from playground.experiment import Data, Experiment
from playground.experiment.backbones import PRETRAINED
from playground.experiment.recipes import recipes
from playground.exports import FORMATS
from playground.exports.script import python_files
from playground.model.keras_file import read_model
from playground.runs.account import Account
from tests.importing.files import read, shape_photos, zipped
from tests.support import trained

PHOTOS = recipes()["photos"].experiment
# Every 48th of timm 1.1.0's features for the pattern below, and every 6th of transformers'.
PUBLISHED = json.loads(Path(__file__).with_name("published_features.json").read_text())


@pytest.fixture(scope="module")
def run(backbones):
    return trained(PHOTOS)


def assert_same_from_pixels(predict, run):
    pixels = splits_of(run.experiment).test.inputs[:6].astype(np.float32)
    np.testing.assert_allclose(predict(pixels), run.test_predictions[:6], atol=1e-4)


@pytest.mark.parametrize(("name", "step"), [("mobilenet", 48), ("dinov2", 6)])
def test_the_features_are_the_publishers(backbones, name, step):
    y, x, c = np.indices((168, 168, 3))
    pattern = np.uint8((x * (c + 1) + y * y // 40 + 60 * ((x // 30 + y // 22) % 2)) % 256)
    network = running.backbone(name)
    (features,) = network.features(pattern[None], data_set(PHOTOS.data))
    assert len(features) == sum(PRETRAINED[name].features)
    np.testing.assert_allclose(features[::step], PUBLISHED[name], atol=2e-4)


def test_it_learns_from_few_photos_and_answers_alike_from_pixels(run):
    assert run.test_score > 0.9
    assert_same_from_pixels(lambda pixels: inference.predict(run.model, pixels), run)


def test_the_recipe_is_chosen_for_photos_and_fits_itself():
    assert usual_recipe(data_set(PHOTOS.data)) == "photos"
    assert is_self_fitting(PHOTOS) and is_self_fitting(recipes()["photos-small"].experiment)


@pytest.mark.parametrize(
    "changes",
    [
        {"layers": [{"kind": "dense"}, {"kind": "backbone"}]},
        {"layers": [{"kind": "backbone"}, {"kind": "conv"}]},
        {"data": {"name": "spirals"}},
    ],
)
def test_a_backbone_comes_first_and_needs_pictures(changes):
    with pytest.raises(PlaygroundError):
        sizing.check(Experiment.parse(PHOTOS.model_dump() | changes))


def test_each_photo_is_looked_at_once_and_its_features_go_with_its_set(
    backbones, monkeypatch, tmp_path
):
    seen, features = [], running.Backbone.features
    monkeypatch.setattr(
        running.Backbone,
        "features",
        lambda self, pictures, source: (
            seen.append(len(pictures)) or features(self, pictures, source)
        ),
    )
    files, names, datasets = shape_photos(24), [], Account(Mock(), tmp_path).datasets
    for photos in files, files | {f"{n}2.jpg": each for n, each in shape_photos(4, 8).items()}:
        names.append(datasets.add(read(zipped(photos), "p.zip", as_photos=True), "Mine"))
        for seed in 0, 1:
            trained(
                PHOTOS.with_settings("data", name=names[-1]).with_settings("training", seed=seed)
            )
        assert sum(seen) == len(photos) * len(PRETRAINED)
    for name in names:
        assert list(paths.folder("data").glob(f"{name}*features*"))
        user_datasets.delete(name)
        assert not list(paths.folder("data").glob(f"{name}*"))


def test_the_heat_is_on_the_shape(run):
    hits = []
    for corner in (0, 0), (0, 84), (84, 0), (84, 84):
        star = next(each for each in splits_of(run.experiment).test.inputs[::2])
        picture = np.full((168, 168, 3), 128, np.uint8)
        picture[corner[0] :, corner[1] :][:84, :84] = star[::2, ::2]
        label = int(inference.predict(run.model, picture[None]).argmax())
        heat = inference.explain(run.model, picture, label).grad_cam
        hottest = np.unravel_index(heat.argmax(), heat.shape)
        hits.append([84 * (2 * each // len(heat)) for each in hottest] == [*corner])
    assert sum(hits) >= 3


def test_a_training_photo_is_its_own_nearest(run):
    photo = splits_of(run.experiment).training[5:6].inputs[0]
    cosines = inference.similarities(run.model, run.model.architecture.stages[1].name, photo, 999)
    assert (cosines.argmax(), cosines.max()) == (5, pytest.approx(1, abs=1e-4))


def test_it_can_be_taught(run):
    new = shapes.shapes(2, 99, "any")
    lies = Samples(new.inputs, 1 - new.labels)
    before, after = (
        inference.predict(each, new.inputs)[[0, 1], lies.labels]
        for each in (run.model, fine_tune(run.model, lies))
    )
    assert (before < 0.5).all() and (after > 0.5).all()


def test_keras_and_we_read_the_export_with_its_backbone(run, tmp_path):
    (tmp_path / "m.keras").write_bytes(serialization.keras_file(run.model))
    assert_same_from_pixels(keras.saving.load_model(tmp_path / "m.keras"), run)
    again = read_model(tmp_path / "m.keras")
    assert_same_from_pixels(lambda pixels: inference.predict(again, pixels), run)


def test_onnx(run):
    session = onnxruntime.InferenceSession(serialization.onnx_file(run.model))
    assert_same_from_pixels(lambda x: session.run(None, {session.get_inputs()[0].name: x})[0], run)


def test_the_script_trains_from_pixels(run, tmp_path, capsys):
    files = python_files(run.as_trained, run.latest().weights, "s.py", "")
    files["s-backbone.keras"] = serialization.backbone_file(run.model)
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    runpy.run_path(str(tmp_path / "s.py"))
    assert float(capsys.readouterr().out.split()[-1]) > 0.9


def test_a_format_that_cannot_carry_it_says_so(run):
    with pytest.raises(PlaygroundError, match="backbone"):
        FORMATS["web"].make(run, "index.html")


def test_weights_from_a_folder_are_known_by_their_content(backbones, home, tmp_path):
    for number, file in enumerate(sorted(backbones.glob("*.safetensors"))):
        (tmp_path / str(number)).mkdir()
        copy = Path(shutil.copy(file, tmp_path / str(number) / "model.safetensors"))
    sound = copy.read_bytes()
    copy.write_bytes(sound[:-1] + bytes([sound[-1] ^ 1]))
    with pytest.raises(PlaygroundError, match="has no copy"):
        playground.download_backbones(tmp_path)
    copy.write_bytes(sound)
    playground.download_backbones(tmp_path)
    assert not pretrained_files.missing([*PRETRAINED])


def test_the_careless_photos_are_tested_as_carelessly():
    rest, test = data_set(data := Data(name="telltale-shapes")).load(data, 0)
    for part in rest, test:
        blue = part.inputs[..., 2].mean((1, 2))
        assert blue[part.labels == 0].mean() > blue[part.labels == 1].mean() + 30
