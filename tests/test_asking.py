"""Tables and regression through the API and the command line."""

import csv
import json

import numpy as np
import pandas as pd
import pytest

import playground
from playground.data.recipe_choice import is_self_fitting, on_data
from tests.importing.files import CARS, PASSENGERS, PIXELS
from tests.support import command


@pytest.fixture(scope="module")
def survival():
    return playground.train("table", PASSENGERS, label="survived")


def test_a_table_needs_no_tuning_and_beats_its_baseline(survival):
    assert survival.test_accuracy > survival.test_baseline + 0.12 and survival.test_rmse is None
    assert "alive" not in survival.model.features
    assert survival.model.evaluate(PASSENGERS).accuracy == survival.test_accuracy


def test_the_table_recipe_fits_itself_to_its_data_until_it_is_edited():
    recipe = playground.list_recipes()["table"]
    assert on_data(recipe, recipe.data.name) == recipe and is_self_fitting(recipe)
    assert on_data(recipe, "mpg").training.l1 != recipe.training.l1
    mine = recipe.with_settings("training", epochs=7)
    assert on_data(mine, "mpg").training == mine.training.changed(loss="mean_squared_error")


def test_new_rows_get_answers_and_remarks_and_no_cell_becomes_a_formula(survival, tmp_path, capsys):
    rows = PASSENGERS.dropna()[:3].drop(columns="survived").iloc[:, ::-1]
    rows = rows.assign(sex=["male", "robot", None], note=["=1+1", "-5", "007"])
    answers = survival.model.predict(rows)
    assert answers.shape == (3, 2) and "No training sample had this sex" in capsys.readouterr().err

    rows.to_csv(tmp_path / "new.csv", index=False)
    survival.model.save(tmp_path / "m.keras")
    line = "predict", "m.keras", "new.csv", "--json", "--out", "out.csv"
    listed = json.loads(command(*line, cwd=tmp_path).stdout)
    np.testing.assert_allclose([each["probabilities"] for each in listed], answers, atol=1e-6)
    assert [each["label"] for each in listed] == [str(n) for n in answers.argmax(axis=1)]
    saved = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [each["note"] for each in saved] == ["'=1+1", "-5", "007"]
    assert [each["remarks"][:10] for each in saved] == ["", "No trainin", "sex is mis"]


def test_regression_from_the_command_line_also_on_another_computer(tmp_path, monkeypatch):
    CARS.to_csv(tmp_path / "cars.csv", index=False)

    def run(line):
        return json.loads(command(*line.split(), "--json", cwd=tmp_path).stdout)

    assert (
        "Choices for --label: mpg,"
        in command("train", "table", "--data", tmp_path / "cars.csv").stderr
    )
    result = run("train table --data cars.csv --label mpg --out m.keras")
    assert result["test_rmse"] < 0.45 * result["test_baseline"] and "test_accuracy" not in result
    monkeypatch.setenv("PLAYGROUND_HOME", str(tmp_path / "elsewhere"))
    scored = run("evaluate m.keras cars.csv")
    assert scored["rmse"] == pytest.approx(result["test_rmse"], rel=1e-5) and scored["count"] == 80
    values = [each["value"] for each in run("predict m.keras cars.csv")]
    assert np.corrcoef(values, CARS.mpg)[0, 1] > 0.92


def test_arrays_and_data_frames_with_their_own_test_split():
    x, y = CARS.drop(columns=["mpg", "name"]), CARS.mpg
    run = playground.train("table", ((x[::2], y[::2]), (x[1::2], y[1::2])))
    values = run.model.predict(x[1::2])
    assert run.test_rmse == pytest.approx(np.sqrt(np.mean((values - y[1::2]) ** 2)), rel=1e-5)
    assert list(run.history.columns[2:4]) == ["loss", "rmse"]
    line = playground.train("line", (np.arange(40.0)[:, None], np.arange(40) * 2.5 + 1))
    np.testing.assert_allclose(line.model.predict([[10], [100]]), [26, 251], rtol=1e-3)


def test_an_image_model_answers_each_row_of_pixels(tmp_path):
    model = playground.train("digits-mlp", epochs=5).model
    for table in PIXELS, PIXELS.drop(columns="label"):
        table.to_csv(tmp_path / "pixels.csv", index=False)
        answered = model.predict_table(tmp_path / "pixels.csv")
        assert (pd.to_numeric(answered.prediction) == PIXELS.label).mean() > 0.85
