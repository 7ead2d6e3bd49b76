import re
from dataclasses import replace
from html.parser import HTMLParser
from types import SimpleNamespace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from markupsafe import Markup
from PIL import Image
from sklearn import metrics
from sklearn.calibration import calibration_curve

from playground import formatting
from playground.analysis.metrics import Predictions
from playground.analysis.rows import Ranges
from playground.data.catalog import DATA_SETS
from playground.data.importing.questions import ColumnUse, Role
from playground.data.samples import Samples
from playground.data.sizing import architecture_of
from playground.experiment import Architecture
from playground.experiment.encoding import Feature
from playground.experiment.layers import Conv
from playground.experiment.task import ACCURACY, Classification, Regression
from playground.figures import comparison, pictures, predictions, rows, weights
from playground.figures.comparison import Quantity, Track, XAxis
from playground.figures.confusion import confusion_figure
from playground.figures.counts import counts_figure
from playground.figures.curves import Curves, Measure, moving_average, thinned
from playground.figures.diagram import diagram
from playground.figures.explanations import evidence
from playground.figures.overview import overview
from playground.figures.plane import Graph, Plane
from playground.figures.scatter import calibration_figure, map_figure
from playground.figures.sums import softmax_table
from playground.model.history import History, Score
from playground.model.model import Explanation, Model
from playground.ui.views.data import column_table
from tests.support import classes, small

TAG = '"><u>a & b</u>'


@pytest.fixture
def answers():
    rng = np.random.default_rng(0)
    chances = rng.dirichlet([0.4] * 4, 900)
    labels = np.array([rng.choice(4, p=row) for row in chances])
    return Predictions.of(classes(4), "test", Samples.of(np.zeros((900, 1)), labels), chances)


def test_the_measures_agree_with_scikit_learn_and_with_counting(answers):
    labels, predicted = answers.samples.labels, answers.outputs.argmax(axis=1)
    assert answers.score == metrics.accuracy_score(labels, predicted)
    assert (
        answers.confusion[1, 2]
        == np.sum((labels == 1) & (predicted == 2))
        == len(answers.in_cell(1, 2))
    )
    report = metrics.classification_report(labels, predicted, output_dict=True)
    np.testing.assert_allclose(answers.per_class()[3], list(report["3"].values()))
    right, said = calibration_curve(labels == predicted, answers.confidence, n_bins=10)
    np.testing.assert_allclose(answers.calibration()[:, :2], np.column_stack([said, right]))


def test_the_interval_is_wilsons(answers):
    p, n, z = answers.score, 900, 1.959964
    reach = z * np.sqrt(p * (1 - p) / n + z**2 / (4 * n**2))
    expected = (p + z**2 / (2 * n) + np.array([-reach, reach])) / (1 + z**2 / n)
    np.testing.assert_allclose(answers.accuracy_interval(), expected, rtol=1e-6)


def test_the_moving_average_is_a_rolling_mean_and_thinning_keeps_the_ends():
    values = np.random.default_rng(0).random(500)
    np.testing.assert_allclose(
        moving_average(values, 20)[80:], pd.Series(values).rolling(20).mean()[80:]
    )
    kept = thinned(123_457)
    assert (kept[0], kept[-1]) == (0, 123_456) and len(kept) <= 301


def test_curves_show_the_history_and_mark_the_best_epoch_and_rate_changes():
    batches = np.array([[2, 0.2, 3], [1, 0.6, 1], [0.5, 0.8, 3], [0.5, 0.8, 1]])
    history = History(batches, epochs=(Score(2, 0.7, 0.75), Score(4, 0.9, 0.5)))
    figure = go.Figure(
        Curves(history, ACCURACY, 2, 4, {3: 0.1}, by_epoch=True).scores(Measure.ERROR)
    )
    assert [trace.y for trace in figure.data] == [(0.7, 0.2), (0.25, 0.5)]
    assert {note.text: note.x for note in figure.layout.annotations} == {
        "rate 0.1": 1.5,
        "best epoch: 1": 1,
    }


def rate_labels(changes, schedule="constant"):
    curves = Curves(History(), ACCURACY, 100, 1000, changes, schedule=schedule)
    return go.Figure(curves.scores(Measure.LOSS)).layout.annotations


def test_rate_labels_are_in_the_order_of_their_marks_and_never_overlap():
    labels = rate_labels({130: 1e-5, 70: 0.1, 500: 3, 510: 1})
    assert [each.text for each in labels] == ["rate 0.1", "rate 0.00001", "rate 3 → 1"]
    assert [(each.x, each.xanchor) for each in labels] == [(x, "left") for x in (0.7, 1.3, 5.1)]


def test_under_a_schedule_a_changed_rate_is_called_its_peak():
    assert rate_labels({500: 0.1}, "cosine")[0].text == "peak rate 0.1"


def track(layers, epochs, checks):
    """Its accuracy is 0.9 on the whole validation split, and 0.8 on the samples of its checks."""
    whole = tuple(Score(step + 1, 1, 0.9) for step in range(epochs))
    quick = tuple(Score(step + 1, 1, 0.8) for step in range(checks))
    return Track(History(epochs=whole, checks=quick), small(layers, {"name": "mnist"}))


@pytest.mark.parametrize(
    ("other", "accuracy"),
    [
        (track([], epochs=6, checks=3), 0.8),
        (track([], epochs=60, checks=3), 0.9),
        (track([{"kind": "conv", "filters": 64}], epochs=1, checks=20), 0.9),
    ],
)
def test_all_curves_of_a_comparison_are_on_the_same_samples(other, accuracy):
    groups = [("one", [track([], epochs=1, checks=20)]), ("other", [other])]
    chart = go.Figure(comparison.overlay(groups, XAxis.STEP, Quantity.VALIDATION_SCORE, 300))
    assert [set(trace.y) for trace in chart.data] == [{accuracy}] * 2
    assert "markers" in chart.data[1].mode or len(chart.data[1].y) > 1


class Parsed(HTMLParser):
    """The tags of some HTML, and all the text in it and in its attributes."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.attributes = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.texts.append(data)


def test_differences_are_shown_by_label_and_data_by_title():
    one = small(optimizer="sgd", learning_rate=1e-5)
    other = small(
        [{"kind": "conv", "padding": "same"}], {"name": "own-3d87f866cee3"}, {"flip": True}
    )
    table = comparison.differences(["A", "B"], [one, other], ["", ""], ["Digits", "My flowers"])
    assert np.reshape(Parsed(table).texts, (-1, 3)).tolist() == [
        ["Setting", "A", "B"],
        ["Layer 1", "Dense 16, ReLU", "Conv 16@3×3, padded, ReLU"],
        ["Data", "Digits", "My flowers"],
        ["Mirror", "No", "Yes"],
        ["Optimizer", "SGD", "Adam"],
        ["Learning rate", "0.00001", "0.01"],
    ]


def named(names):
    features = tuple(map(Feature, names))
    return replace(DATA_SETS["moons"], features=features, task=Classification(tuple(names)))


def figures_with(name):
    shares, image = np.array([0.6, 0.4]), Image.new("L", (4, 4))
    samples, names = Samples.of(np.eye(2), np.arange(2)), (name, "b")
    found = [SimpleNamespace(box=(0, 0, 2, 2))]
    plane = Plane(samples, source := named(names))
    curve = replace(source, task=Regression((name,)), label=name, features=source.features[:1])
    graph, ranges = Graph(Samples(np.eye(2)[:, :1], np.arange(2.0)), curve), Ranges(*np.eye(4, 2))
    worded = replace(source, features=(Feature(name, (name,)), Feature("b")))
    return {
        "bars": pictures.bars(shares, names),
        "boxed": predictions.boxed(image, found, shares[None], names),
        "button": pictures.table([], [[pictures.Button(name, name, name)]]),
        "features": rows.sample_table(samples, source),
        "form": rows.form(worded, ranges, np.zeros(2)),
        "effects": rows.effects(worded, np.zeros(2), shares, is_share=True),
        "graph": graph.figure(Markup(), graph.grid),
        "columns": column_table.table([ColumnUse(name, Role.LABEL, True, 2, 1, (name,))]),
        "gallery": pictures.gallery([image], [name], picks=[name]),
        "heading": pictures.heading(name),
        "hint": pictures.hint(name),
        "labelled": pictures.labelled([(name, name)]),
        "plane": plane.figure(plane.dots(samples)),
        "softmax": softmax_table(shares, shares, names),
        "stage": predictions.stage(np.eye(2), name),
        "table": pictures.table([name], [[name]]),
        "tiles": pictures.tiles(np.ones((2, 1, 1)), 9, name, name, names=names),
        "verdict": predictions.verdict(shares[None], source.task),
    }


def test_a_users_text_stays_text_in_every_figure():
    for figure, html in figures_with(TAG).items():
        parsed = Parsed(html)
        assert isinstance(html, Markup) and "u" not in parsed.tags, figure
        shown = [*parsed.texts, *(value or "" for _, value in parsed.attributes)]
        assert any(TAG in each for each in shown), figure


def test_a_cell_that_is_markup_is_not_escaped_again():
    cell = pictures.heading("a")
    assert cell in pictures.table([], [[cell]]) and cell in pictures.labelled([("b", cell)])


def test_output_units_are_named_by_their_class():
    model = Model(small([{"kind": "conv", "filters": 2}]), {})
    stages, classes = model.architecture.stages, model.data_set.classes
    outputs = {each.name: np.ones((1, *each.output_shape)) for each in stages}
    dead = {"layer1": np.array([False, True]), "output": np.zeros(10)}
    html = overview(model, outputs | {"prediction": np.eye(10)}, ("layer1", 0), dead)
    titles = [value for name, value in Parsed(html).attributes if name == "title"]
    assert titles == ["1", "2: dead", *classes]
    kernel = np.ones(stages[-1].weight_shapes["kernel"])
    assert "Class 2: its weights" in weights.pictured(stages[-1], kernel, 2, 0, model.task)


def test_an_empty_explanation_says_so():
    model, pixels = Model(small([{"kind": "conv"}]), {}), np.zeros((8, 8, 1))
    empty = Explanation(pixels, np.zeros((6, 6)))
    assert evidence(model, pixels, empty).count("The map is empty") == 2
    assert "empty" not in evidence(model, pixels, Explanation(pixels + 1, np.eye(6)))


def test_grad_cam_lies_in_its_place_on_an_image_that_is_not_square():
    data_set = SimpleNamespace(kind="photo", brightest=255)
    model = SimpleNamespace(
        architecture=Architecture((Conv(),), (10, 20, 1), classes(2)), data_set=data_set
    )
    pixels = np.ones((10, 20, 1))
    html = evidence(model, pixels, Explanation(pixels, np.ones((8, 18))))
    assert "left:5.0%;top:10.0%;width:90.0%;height:80.0%" in html


@pytest.mark.parametrize(
    ("write", "number", "text"),
    [
        (formatting.significant, 3567.8, "3,570"),
        (formatting.significant, -0.00001, "−0.00001"),
        (formatting.significant, 9.996, "10"),
        (formatting.significant, 0, "0"),
        (formatting.significant, 6.03e34, "6.03×10³⁴"),
        (formatting.significant, 1e-9, "1×10⁻⁹"),
        (formatting.significant, np.inf, "∞"),
        (formatting.short, 950, "950"),
        (formatting.short, 999_900, "1M"),
        (formatting.short, 7_400_000_000, "7.4G"),
        (formatting.file_size, 0, "0 B"),
        (formatting.file_size, 11_778_000, "11.8 MB"),
    ],
)
def test_numbers_are_written_as_people_write_them(write, number, text):
    assert write(number) == text


def test_no_figure_shows_a_number_in_e_notation():
    samples = Samples.of(np.array([[3600, 1e-7], [72_000, 2e-7]]), np.arange(2))
    plane = Plane(samples, named("ab"))
    costly = [{"kind": "conv", "filters": 512, "padding": "same"}] * 2 + [{"kind": "global_pool"}]
    for html in (
        pictures.legend(3600),
        rows.sample_table(samples, named("ab")),
        plane.figure(Markup()),
        softmax_table(np.array([20.0, -20.0]), np.array([1, 0]), "ab"),
        diagram(architecture_of(small(costly, {"name": "mnist"})), None, None),
    ):
        assert not re.search(r"\de[+-]\d", " ".join(Parsed(html).texts)), html


def test_plotly_accepts_our_figures(answers):
    matrix = go.Figure(confusion_figure(np.array([[3, 1], [0, 0]]), ["<b>", "b"], True, (0, 1)))
    assert [list(row) for row in matrix.data[0].text] == [["75.0%", "25.0%"], ["", ""]]
    assert matrix.layout.xaxis.ticktext[0] == "&lt;b&gt;"
    assert len(go.Figure(calibration_figure(answers.calibration())).data) == 2
    bars = go.Figure(counts_figure({"test": np.array([0, 1, 1])}, named('"b').task)).data[0]
    assert (bars.name, bars.x, bars.y) == ("Test (3)", ("&#34;", "b"), (1, 2))
    places = answers.outputs
    assert (
        len(go.Figure(map_figure(places, answers.samples.labels, classes(4), places[:1])).data) == 5
    )


def test_signed_pictures_are_centred_on_zero():
    blue, nothing, orange = np.asarray(pictures.signed(np.array([[-2, 0, 2]]), 2).convert("RGBA"))[
        0
    ]
    assert blue[2] > blue[0] and orange[0] > orange[2] and blue[3] == orange[3] > 250
    assert nothing[3] == 0
