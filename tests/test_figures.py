import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve

from playground.analysis.metrics import Predictions
from playground.data import photo_filters
from playground.data.samples import Samples
from playground.errors import PlaygroundError
from playground.figures import pictures
from playground.figures.confusion import confusion_figure
from playground.figures.curves import Curves, Measure, moving_average, thinned
from playground.figures.scatter import calibration_figure, map_figure
from playground.model.history import History, Score


@pytest.fixture
def answers():
    rng = np.random.default_rng(0)
    chances = rng.dirichlet([0.4] * 4, 900)
    labels = np.array([rng.choice(4, p=row) for row in chances])
    return Predictions("test", Samples.of(np.zeros((900, 1)), labels), chances)


def test_the_measures_agree_with_scikit_learn_and_with_counting(answers):
    labels, predicted = answers.samples.labels, answers.probabilities.argmax(axis=1)
    assert answers.accuracy == metrics.accuracy_score(labels, predicted)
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
    p, n, z = answers.accuracy, 900, 1.959964
    reach = z * np.sqrt(p * (1 - p) / n + z**2 / (4 * n**2))
    expected = (p + z**2 / (2 * n) + np.array([-reach, reach])) / (1 + z**2 / n)
    np.testing.assert_allclose(answers.accuracy_interval(), expected, rtol=1e-6)


def test_the_moving_average_is_a_rolling_mean_and_thinning_keeps_the_ends():
    values = np.random.default_rng(0).random(500)
    np.testing.assert_allclose(
        moving_average(values, 20)[80:], pd.Series(values).rolling(20).mean()[80:]
    )
    rows = thinned(123_457)
    assert (rows[0], rows[-1]) == (0, 123_456) and len(rows) <= 301


def test_curves_show_the_history_and_mark_the_best_epoch_and_rate_changes():
    batches = np.array([[2, 0.2, 3], [1, 0.6, 1], [0.5, 0.8, 3], [0.5, 0.8, 1]])
    history = History(batches, epochs=(Score(2, 0.7, 0.75), Score(4, 0.9, 0.5)))
    figure = go.Figure(Curves(history, 2, 4, {3: 0.1}, by_epoch=True).scores(Measure.ERROR))
    assert [trace.y for trace in figure.data] == [(0.7, 0.2), (0.25, 0.5)]
    assert {note.text: note.x for note in figure.layout.annotations} == {
        "rate 0.1": 1.5,
        "best epoch: 1": 1,
    }


def test_plotly_accepts_our_figures(answers):
    matrix = go.Figure(confusion_figure(np.array([[3, 1], [0, 0]]), ["<b>", "b"], True, (0, 1)))
    assert [list(row) for row in matrix.data[0].text] == [["75.0%", "25.0%"], ["", ""]]
    assert matrix.layout.xaxis.ticktext[0] == "&lt;b&gt;"
    assert len(go.Figure(calibration_figure(answers.calibration())).data) == 2
    places = answers.probabilities
    assert len(go.Figure(map_figure(places, answers.samples.labels, "abcd", places[:1])).data) == 5


def test_signed_pictures_are_centred_on_zero():
    blue, nothing, orange = np.asarray(pictures.signed(np.array([[-2, 0, 2]]), 2).convert("RGBA"))[
        0
    ]
    assert blue[2] > blue[0] and orange[0] > orange[2] and blue[3] == orange[3] > 250
    assert nothing[3] == 0


@pytest.mark.parametrize("text", ["1 -2\n1/2 0", "[[1, −2],\r\n\r\n [0.5, 0]]", "1;-2\n.5\t0\n"])
def test_a_typed_filter_reads_the_same_however_it_is_written(text):
    assert photo_filters.typed(text)[0][..., 0, 0].tolist() == [[1, -2], [0.5, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "rows"), ("1 2\n3", "Row 2 has 1"), ("0,5 1", "'0,5'"), ("1/0", "Row 1"), ("nan", "Row 1")],
)
def test_a_bad_typed_filter_says_where(text, message):
    with pytest.raises(PlaygroundError, match=message):
        photo_filters.typed(text)
