import io
import re
import tarfile

import numpy as np
import pytest
from scipy.signal import correlate
from scipy.special import expit

from playground.data import photo_filters
from playground.data.catalog import DATA_SETS
from playground.data.splits import splits_of
from playground.experiment.layers import Conv, Dropout, Pool
from playground.experiment.serialization import to_query
from playground.ui.views.filters.page import sample_photo
from playground.ui.views.filters.panels import apply, example_numbers
from tests.pictures import on_paper, saved, written
from tests.support import EVERY_KIND, small


def upload(app, text):
    picture = saved(on_paper(written(text, (600, 300)))).read()
    return app.choose("draw", source="upload").set(
        "A photo or scan", ("a.png", picture, "image/png")
    )


def picks(html):
    return re.findall(r'data-pick="([^"]+)"', html)


def first_image(html):
    return re.search(r'src="(data:[^"]+)"', html)[1]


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
    app = open_app(to_query(KINDS[kind])).choose("train", layer_sizes=True)
    run = app.train()
    assert f"{run.test_score:.2%}" in app.panel("status")
    assert "data:image/png" in app.panel("preview")
    assert app.open("data").panel("counts")["figure"]["data"][0]["name"].startswith("Training")

    app.open("inside")
    for stage in run.model.architecture.stages:
        panels = app.choose("inside", layer=stage.name, view="sums").panels
        assert isinstance(stage.layer, Dropout) or panels["sums"]["name"] == stage.name
        panels = app.choose("inside", view="weights").panels
        assert ("histogram" in panels) == bool(stage.parameters) and "sums" not in panels
        detail = app.choose("inside", view="excited by").panel("detail")
        assert "It is dead" in detail or len(picks(detail)) == 12
    words = "What moved" if kind == "points" else "Evidence for"
    assert words in app.choose("inside", view="why this answer").panel("detail")

    app.open("evaluate")
    for view, words in {
        "confusion": "in all",
        "one class": "False positives",
        "mistakes": "most confident",
        "calibration": "calibration error",
    }.items():
        assert words in app.choose("evaluate", view=view).panel("right")
        assert f"{run.test_score:.2%}" in app.panel("summary")
    assert app.choose("evaluate", view="map").panel("map")["figure"]["data"]

    app.open("draw")
    if kind == "points":
        assert "Prediction" in app.panel("answer")
        return
    upload(app, "7")
    for view, words in {"disturb": "network sees", "teach": "network sees", "layers": ""}.items():
        assert "Prediction" in app.choose("draw", view=view).panel("answer")
        assert words in app.panel("view") and bool(picks(app.panel("view"))) == bool(words)


@pytest.mark.parametrize("data", ["digits", "moons"])
def test_every_sample_of_a_cell_can_be_reached_and_opened(open_app, data):
    app = open_app(to_query(small(data={"name": data, "noise": 0.5}, epochs=10)))
    run = app.train()
    labels, predicted = splits_of(run.experiment).test.labels, run.test_predictions.argmax(1)
    true = np.bincount(labels[labels == predicted]).argmax()
    wanted = np.flatnonzero((labels == true) & (predicted == true))
    assert len(wanted) > 40

    first = app.open("evaluate").pick("left-chart", [true, true]).panel("right")
    assert f"({len(wanted):,} in all)" in first and f"of {len(wanted):,}<" in first
    last = app.pick("right", picks(first)[-1].rpartition(":")[0] + ":9999").panel("right")
    assert f"to {len(wanted):,} of {len(wanted):,}" in last
    least_sure = wanted[run.test_predictions[wanted, true].argmin()]
    assert picks(last)[-3] == f"test:{least_sure}"
    assert "It is labelled" in app.pick("right", picks(last)[-3]).panel("subject")
    assert app.widget("Sample number").value == least_sure


def test_going_back_in_time_shows_the_untrained_network_on_validation(open_app):
    app = open_app(to_query(small(epochs=8)))
    run = app.train()
    summary = app.open("evaluate").set("Moment in training", 0).panel("summary")
    assert "140 validation samples" in summary and float(summary.split()[2].split("%")[0]) < 30
    assert run.test_score > 0.9
    figure = app.choose("evaluate", view="map", method="tsne").panel("tsne-map")["figure"]
    assert len(figure["data"]) == 10


def test_switching_a_unit_off_shows_the_change_and_leaves_the_run_alone(open_app):
    app = open_app(to_query(small(epochs=8)))
    run = app.train()
    paths = set(run.state.weights)
    app.open("inside").set("Switch off", True)
    assert "Accuracy on 140 validation samples" in app.panel("subject")
    assert "np-off" in app.panel("overview") and set(run.state.weights) == paths
    assert "np-off" not in app.press("All on").panel("overview")


def test_inside_opens_the_very_input_that_draw_shows(open_app):
    app = upload(open_app().open("draw", view="disturb", turn=30, noise=0.2), "527")
    for digit in None, "2":
        if digit:
            app.open("draw").pick("answer", digit)
        shown = app.panel("view")
        subject = app.pick("view", picks(shown)[0]).panel("subject")
        assert first_image(subject) == first_image(shown)


def test_a_photo_stays_on_its_own_page_and_can_be_removed(open_app):
    app, photo = open_app().open("filters", photo="own"), saved(on_paper(written("7"))).read()
    assert "stages" in app.set("A photo or scan", ("b.png", photo, "image/png")).panels
    assert "Draw a digit" in app.open("draw").panel("answer")
    assert "Prediction: 2" in upload(app, "2").panel("answer")
    assert "Prediction" not in app.press(r"Remove a\.png").panel("answer")


def test_correcting_the_reader_makes_a_fine_tuned_copy(open_app):
    app = upload(open_app().open("draw", view="teach"), "7")
    app.set("That was a", 1).set("That was a", 2)
    wrong = picks(app.panel("own-samples"))[1]
    assert (
        len(picks(app.pick("own-samples", wrong).pick("own-samples", wrong).panel("own-samples")))
        == 1
    )
    assert wrong in app.press("Put it back").panel("own-samples")
    app.pick("own-samples", wrong).press("Fine-tune a copy")
    assert "<td>0%</td><td>100%</td>" in app.panel("tuning-report")
    assert "Prediction: 1" in app.panel("answer") and app.state.run.id != "reader"
    assert "<td>7</td>" in app.set("Also ask", ["reader"]).panel("others")


def test_the_filters_page_starts_on_edges_with_the_classic_example_a_click_away(open_app):
    app = open_app().open("filters")
    assert "24×24×3" in app.panel("stages") and app.panel("sums")["size"] == [3, 3]
    app.press("The 9×9 example")
    assert all(shape in app.panel("stages") for shape in ("130×120×3", "122×112×2", "61×56×2"))
    for name, filters in photo_filters.FILTERS.items():
        assert app.set("Filter", name).panel("sums")["size"] == [len(filters()[0])] * 2
    pooled = app.choose("filters", view="numbers").panel("pooled-numbers")
    assert "<td>0.7203</td><td>0.3968</td>" in pooled
    assert (
        "Row 1" in app.set("Filter", "typed").set("A row on each line", "1 x").test.error[0].value
    )


def test_the_classic_example_has_the_right_values(workers):
    photo, (kernel, bias) = sample_photo("china.jpg"), photo_filters.random_filters()
    assert kernel.shape == (9, 9, 3, 2) and 0.06 < np.abs(kernel).max() <= 243**-0.5
    layers = Conv(filters=2, size=9, activation="sigmoid"), Pool()
    outputs = apply(workers, photo, layers, {"layer1/kernel": kernel, "layer1/bias": bias})[2]
    maps = expit(np.dstack([correlate(photo, kernel[..., n], "valid") for n in range(2)]) + bias)
    np.testing.assert_allclose(outputs["layer1"], maps, atol=1e-5)
    pooled = maps.reshape(61, 2, 56, 2, 2).max((1, 3))
    np.testing.assert_allclose(outputs["layer2"], pooled, atol=1e-5)

    pooled = apply(workers, example_numbers(), (Pool(),), {})[2]["layer1"]
    expected = [0.72032449, 0.39676747, 0.6852195, 0.87811744]
    np.testing.assert_allclose(pooled.ravel(), expected, rtol=1e-6)


def test_a_sample_opens_only_in_a_network_that_has_its_classes(open_app):
    app = open_app(to_query(small(data={"name": "blobs", "classes": 3})))
    app.train()
    assert "training:0" in app.open("data").panel("rows")
    assert "training:" not in app.set("Classes", 6).panel("rows")
