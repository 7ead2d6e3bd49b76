import io
import tarfile

import numpy as np
import pytest
from scipy.signal import correlate
from scipy.special import expit

from playground.data import photo_filters
from playground.data.catalog import DATA_SETS
from playground.experiment.layers import Conv, Pool
from playground.experiment.serialization import to_query
from playground.ui.state.user_state import lab, workspace
from playground.ui.views.filters import panels
from playground.ui.views.inside.panels import VIEWS
from tests.pictures import on_paper, saved, written
from tests.support import EVERY_KIND, small


def upload(app, text):
    picture = saved(on_paper(written(text, (600, 300)))).read()
    return app.choose(picture_source="Upload").set(
        "A photo or scan", ("a.png", picture, "image/png")
    )


def test_before_any_training_the_pages_show_the_shipped_model(open_app):
    app = open_app()
    assert "The network says 7" in app.open("inside").panel("subject")
    assert "10,000 test samples" in app.open("evaluate").panel("summary")
    assert "Prediction" not in app.open("draw").panel("answer")
    answer = upload(app, "527").panel("answer")
    assert "Prediction: 527" in answer and answer.count("data-pick") == 3


@pytest.fixture
def colour_data():
    """CIFAR-10's own format, filled with noise. The workers read the same file."""
    file = DATA_SETS["cifar-10"].files[0].path
    records = np.random.default_rng(0).integers(256, size=(900, 3073), dtype=np.uint8)
    records[:, 0] %= 10
    with tarfile.open(file, "w") as archive:
        for name, count in ("data_batch_1", 900), ("test_batch", 100):
            entry = tarfile.TarInfo(f"{name}.bin")
            entry.size = count * 3073
            archive.addfile(entry, io.BytesIO(records.tobytes()))
    yield
    file.unlink()


KINDS = {
    "every layer": small(EVERY_KIND),
    "no layer": small([]),
    "points": small([{"kind": "dense", "units": 1}, {"kind": "batch_norm"}], {"name": "blobs"}),
    "colour": small(
        EVERY_KIND[:3], {"name": "cifar-10", "validation_share": 0.01, "training_size": 200}
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_view_suits_every_kind_of_data(open_app, colour_data, kind):
    app = open_app(to_query(KINDS[kind])).choose(sizes=True, **{"pace of points": 0})
    run = app.train()
    assert f"{run.test_accuracy:.2%}" in app.panel("status") and "data:image/png" in app.panel(
        "glimpse"
    )
    assert app.open("data").panel("counts")["figure"]["data"][0]["name"].startswith("Training")
    app.open("inside")
    for stage in run.model.architecture.stages:
        for view in VIEWS:
            assert f'data-pick="{stage.name}:0"' in app.choose(
                layer=stage.name, inside_view=view
            ).panel("overview")
    app.open("evaluate")
    for view in "Confusion", "One class", "Mistakes", "Calibration":
        assert f"{run.test_accuracy:.2%}" in app.choose(evaluate_view=view).panel("summary")
    assert app.choose(evaluate_view="Map").panel("map")["figure"]["data"]
    app.open("draw")
    if kind == "points":
        assert "Draw a digit" in app.press("Switch to reader, the ready-trained network").panel(
            "answer"
        )
        return
    upload(app, "7")
    for view in "Steps", "Layers", "Disturb", "Teach":
        assert "Prediction" in app.choose(view=view).panel("answer")


def test_going_back_in_time_shows_the_untrained_network_on_validation(open_app):
    app = open_app(to_query(small(epochs=8)))
    run = app.train()
    summary = app.open("evaluate").set("Moment in training", 0).panel("summary")
    assert "140 validation samples" in summary and float(summary.split()[2].split("%")[0]) < 30
    assert run.test_accuracy > 0.9
    assert (
        len(app.choose(evaluate_view="Map", method="t-SNE").panel("tsne-map")["figure"]["data"])
        == 10
    )


def test_switching_a_unit_off_shows_the_change_and_leaves_the_run_alone(open_app):
    app = open_app(to_query(small(epochs=8)))
    run = app.train()
    paths = set(run.state.weights)
    app.open("inside").set("Switch off", True)
    assert "Accuracy on 140 validation samples" in app.panel("subject") and "np-off" in app.panel(
        "overview"
    )
    assert set(run.state.weights) == paths
    assert "np-off" not in app.press("All on").panel("overview")


def test_correcting_the_reader_makes_a_fine_tuned_copy(open_app):
    app = upload(open_app().open("draw"), "7").choose(view="Teach")
    app.set("That was a", "1").press("Fine-tune a copy")
    assert "<td>0%</td><td>100%</td>" in app.panel("tuning-report")
    assert "Prediction: 1" in app.panel("answer") and workspace().run is not lab().reader
    assert "<td>7</td>" in app.set("Also ask", ["reader"]).panel("others")


def test_the_filters_page_starts_with_the_classic_example(open_app):
    app = open_app().open("filters")
    assert all(shape in app.panel("stages") for shape in ("130×120×3", "122×112×2", "61×56×2"))
    for name in photo_filters.FILTERS:
        assert app.set("Filter", name).panel("sums")["size"] == len(
            photo_filters.FILTERS[name]()[0]
        )
    assert "<td>0.7203</td><td>0.3968</td>" in app.choose(filter_sums="Pooling 5×5 numbers").panel(
        "pooled-numbers"
    )


def test_the_classic_example_has_the_right_values(script):
    photo, (kernel, bias) = panels.sample_photo("Pagoda"), photo_filters.random_filters()
    assert kernel.shape == (9, 9, 3, 2) and 0.06 < np.abs(kernel).max() <= 243**-0.5
    layers = Conv(filters=2, size=9, activation="sigmoid"), Pool()
    outputs = panels.apply(photo, layers, {"layer1/kernel": kernel, "layer1/bias": bias})[2]
    maps = expit(np.dstack([correlate(photo, kernel[..., n], "valid") for n in range(2)]) + bias)
    np.testing.assert_allclose(outputs["layer1"], maps, atol=1e-5)
    np.testing.assert_allclose(
        outputs["layer2"], maps.reshape(61, 2, 56, 2, 2).max((1, 3)), atol=1e-5
    )
    pooled = panels.apply(panels.example_numbers(), (Pool(),), {})[2]["layer1"]
    np.testing.assert_allclose(
        pooled.ravel(), [0.72032449, 0.39676747, 0.6852195, 0.87811744], rtol=1e-6
    )
