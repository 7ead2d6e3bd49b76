import csv
import re

import numpy as np
import pytest

from playground.data.recipe_choice import is_self_fitting
from playground.experiment.serialization import to_query
from playground.ui.server.downloads import on_offer
from playground.ui.server.live_feed import Input
from playground.ui.state.options import EvaluateView, InsideView
from playground.workers import rpc
from tests.importing.files import CARS, DIGITS, PASSENGERS, npz
from tests.support import small


def upload(app, frame):
    app.test.file_uploader[0].set_value([("t.csv", frame.to_csv(index=False).encode(), "x")])
    return app.refresh()


def move(app, **fields):
    """As a control does while it is dragged."""
    return app.test.session_state.feed.take(Input(fields=fields, isDone=False))["panels"]


@pytest.mark.parametrize("data", ["line", "hills", "mpg", "images"])
def test_every_view_suits_a_regression(open_app, data):
    app = open_app(to_query(small(data={"name": data.replace("images", "digits")})))
    if data == "images":
        content = npz(x_train=DIGITS.inputs, y_train=DIGITS.inputs.mean(axis=(1, 2, 3)))
        app.open("data", view="upload").test.file_uploader[0].set_value([("a.npz", content, "x")])
        app.refresh().press("Train on this data").set("Epochs", 2)
    run = app.train()
    score = run.task.metric.written(run.test_score)
    assert f"test RMSE {score} (always answering the mean gets" in app.panel("status")
    assert app.panel("score")["figure"]["layout"]["yaxis"]["title"]["text"] == "RMSE"
    shown = list(app.open("data").panels.values())
    for view in InsideView:
        shown += app.open("inside", view=view, layer="output").panels.values()
    for view in EvaluateView:
        shown += app.open("evaluate", view=view).panels.values()
    assert f"RMSE {score}" in app.choose("evaluate", view="fit").panel("summary")
    worst = np.abs(
        run.test_predictions[:, 0] - run.model.data_set.load(run.experiment.data, 0)[1].labels
    )
    assert re.search(r'data-pick="test:(\d+)"', app.panel("right"))[1] == str(worst.argmax())
    assert "It is labelled" in app.pick("left-chart", 3).panel("subject")
    assert app.state.options.inside.row == 3
    shown += app.open("draw").panels.values()
    other = app.open("train").set("Epochs", 1).train()
    shown += app.open("runs", ticked=[run.id, other.id]).panels.values()
    assert not re.search(
        "ccuracy|oftmax|robabilit|nan", re.sub(r"base64,[^\"')]+|'float32': '[^']+", "", str(shown))
    )


def test_each_column_can_be_given_another_role_and_type(open_app):
    app = upload(open_app().open("data", view="upload"), PASSENGERS)
    assert "not clear which column" in app.test.error[0].value
    assert "gives the label away" in app.pick("columns", ["survived", "label"]).panel("columns")
    for pick in ["alive", "feature"], ["fare", "left_out"], ["age", "categorical"]:
        app.pick("columns", pick)
    run = app.press("Train on this data").train()
    features = {each.name: each for each in run.model.data_set.features}
    assert set(features) == {"class", "sex", "age", "deck", "alive", "alone"}
    assert features["age"].categories and is_self_fitting(run.experiment) and run.test_score == 1
    assert app.widget("Recipe").value == "table"
    assert "sex = male" in app.open("inside").panel("subject")
    assert "alive" in app.open("evaluate", view="columns").panel("left").split("<span>")[1]


def test_the_form_answers_with_the_real_network_and_keeps_its_row(open_app):
    app = open_app().set("Data", "mpg")
    model = app.train().model
    app.open("draw")
    row = np.array([4, 100, np.nan, 2000, 15, 80, 1], np.float32)
    panels = move(app, **{str(n): "" if np.isnan(v) else str(v) for n, v in enumerate(row)})
    expected = app.state.account.workers.call(rpc.predict, model, row[None])[0]
    assert f"Prediction: {model.task.prediction_text(expected)}" in panels["answer"]
    assert "horsepower is missing" in panels["effects"] and "weight = 2000" in panels["effects"]
    assert move(app, **{"99": "1", "x": "1", "3": [], "place": [0, 0]})["answer"]
    row = app.state.options.draw.rows["mpg"]
    assert "The network says" in app.press("Look inside").panel("subject") and row[0] == 4


def test_a_click_on_the_plane_asks_about_that_point(open_app):
    app = open_app(to_query(small(data={"name": "moons"}, epochs=40)))
    app.train(), app.open("draw")
    assert "Prediction: A" in move(app, place=[0.1, 0.2])["answer"]
    assert "Prediction: B" in move(app, place=[0.9, 0.8])["answer"]


def test_uploaded_rows_come_back_with_predictions(open_app):
    app = open_app().set("Data", "mpg")
    app.train()
    upload(app.open("draw", ask_view="many"), CARS.drop(columns="weight"))
    assert "weight" in app.test.error[0].value
    upload(app, CARS.drop(columns="mpg"))
    (download,) = (each for each in on_offer.values() if each.name == "t-predictions.csv")
    rows = list(csv.DictReader(download.make().decode("utf-8-sig").splitlines()))
    assert [each["name"] for each in rows] == CARS.name.tolist()
    assert np.corrcoef([float(each["prediction"]) for each in rows], CARS.mpg)[0, 1] > 0.9


def test_clicked_points_can_be_a_curve(open_app):
    app = open_app().open("data", view="click", point_class="curve", title="1")
    for x in np.linspace(0.1, 0.9, 8):
        app.pick("clicked", [x, x])
    run = app.press("Train on this data").train()
    assert run.model.data_set.kind == "curve" and run.test_score < 0.15


def test_moving_between_tasks_never_leaves_the_wrong_loss(open_app):
    app, losses = open_app(), []
    for data in "line", "moons", "mpg", "penguins", "wave", "digits":
        losses.append(app.set("Data", data).state.draft.training.loss)
    assert losses == ["mean_squared_error", "cross_entropy"] * 3
