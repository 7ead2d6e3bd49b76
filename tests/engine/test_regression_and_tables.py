import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.impute import SimpleImputer
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from playground.analysis.metrics import Predictions
from playground.analysis.rows import ranges_of, remarks
from playground.data.baseline import baseline_score
from playground.data.recipe_choice import on_data
from playground.data.sizing import architecture_of
from playground.data.splits import splits_of
from playground.engine import inference, training
from playground.engine.backend import keras
from playground.errors import PlaygroundError
from playground.experiment.encoding import Encoding, Feature
from playground.experiment.recipes import recipes
from playground.model import importance
from playground.model.model import Model
from playground.runs.run import Run
from tests.importing.files import PASSENGERS, read
from tests.support import go, small, trained


@pytest.fixture(scope="module")
def cars():
    return go(Run.to_train(small(data={"name": "mpg"}, epochs=30)))


def test_the_line_is_the_least_squares_line():
    run = trained(recipes()["line"].experiment)
    samples, weights = splits_of(run.experiment).training[:], run.state.weights
    fit = LinearRegression().fit(samples.inputs, samples.labels)
    assert run.model.architecture.parameters == 2
    assert weights["output/kernel"].item() == pytest.approx(fit.coef_[0], abs=0.04)
    assert weights["output/bias"].item() == pytest.approx(fit.intercept_, abs=0.01)


@pytest.mark.parametrize("loss", ["mean_squared_error", "mean_absolute_error"])
def test_steps_equal_plain_keras_on_what_scikit_learn_encodes(loss):
    experiment = small(data={"name": "mpg"}, batch_size=400, epochs=5, loss=loss)
    samples, first = splits_of(experiment).training[:], training.initial_state(experiment).weights
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    parts = make_column_transformer((numbers, slice(0, 6)), (OneHotEncoder(), [6]))
    x, is_gap = parts.fit_transform(samples.inputs.astype(float)), np.isnan(samples.inputs[:, 2])
    x[:, 2] *= np.sqrt(1 - is_gap.mean())  # our spread is that of the known values
    x = np.insert(x, 3, is_gap, axis=1)
    np.testing.assert_allclose(Model(experiment, first).standardised(samples.inputs), x, atol=1e-4)

    layers = [keras.Input(x.shape[1:]), keras.layers.Dense(16, "relu"), keras.layers.Dense(1)]
    stock = keras.Sequential(layers)
    stock.set_weights([first[f"{a}/{b}"] for a in ("layer1", "output") for b in ("kernel", "bias")])
    stock.compile(keras.optimizers.Adam(0.01), loss, metrics=[keras.metrics.RootMeanSquaredError()])
    y = (samples.labels - samples.labels.mean()) / samples.labels.std()
    expected = list(stock.fit(x, y, batch_size=400, epochs=5, verbose=0).history.values())
    batches = trained(experiment).history.batches
    np.testing.assert_allclose(batches[:, 0], expected[0], rtol=1e-3)
    np.testing.assert_allclose(batches[:, 1] / samples.labels.std(), expected[1], rtol=1e-3)


def test_an_epochs_rmse_is_that_of_all_its_samples_whatever_the_batch():
    run = trained(small(data={"name": "mpg"}, batch_size=3, epochs=1, learning_rate=1e-12))
    samples = splits_of(run.experiment).training[:]
    whole = metrics.root_mean_squared_error(
        samples.labels, inference.predict(run.model, samples.inputs)
    )
    assert run.history.training_by_epoch(run.task.metric)[0, 1] == pytest.approx(whole, rel=1e-4)


def test_scores_and_baselines_equal_scikit_learns(cars):
    test = splits_of(cars.experiment).test
    ours = Predictions.of(cars.task, "test", test, cars.test_predictions).measures()
    measures = metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score
    expected = [each(test.labels, cars.test_predictions) for each in measures]
    assert list(ours.values()) == pytest.approx(expected, rel=1e-5) and ours["r2"] > 0.8
    assert cars.experiment.training.loss == "mean_squared_error"
    for name, dummy, score in (
        ("mpg", DummyRegressor(), metrics.root_mean_squared_error),
        ("penguins", DummyClassifier(), metrics.accuracy_score),
    ):
        splits = splits_of(experiment := small(data={"name": name}))
        guesses = dummy.fit(splits.training[:].inputs, splits.training.labels).predict(
            splits.test.inputs
        )
        expected = score(splits.test.labels, guesses)
        assert baseline_score(experiment, "test") == pytest.approx(expected, rel=1e-5)


def test_nothing_outside_the_training_split_shapes_the_model(home):
    def weights(frame):
        found = read(frame.to_csv(index=False), label="survived")
        return found, trained(small(data={"name": found.store("t")})).state.weights

    found, before = weights(PASSENGERS)
    changed, test = PASSENGERS.copy(), found.split_rows()[1]
    changed.loc[test, ["age", "deck", "fare"]] = 900, "Z", np.nan
    for path, array in weights(changed)[1].items():
        np.testing.assert_array_equal(array, before[path])


def test_a_category_that_only_validation_has_counts_as_unseen(home):
    frame = PASSENGERS.assign(deck=[f"d{n}" if n < 60 else "main" for n in range(len(PASSENGERS))])
    name = read(frame.to_csv(index=False), label="survived", keep=["deck"]).store("t")
    model = trained(small(data={"name": name, "validation_share": 0.5})).model
    column, rows = (
        model.data_set.feature_names.index("deck"),
        splits_of(model.experiment).validation,
    )
    row = next(
        each for each in rows.inputs if model.data_set.features[column].text(each[column]) != "main"
    )
    never_heard_of = np.where(np.arange(len(row)) == column, 999, row).astype(np.float32)
    answers = inference.predict(model, np.stack([row, never_heard_of]))
    np.testing.assert_array_equal(*answers)
    assert "No training sample had this deck" in str(remarks(model, row[None])[0][0])


def test_a_gap_in_a_column_that_had_none_is_the_training_mean(cars):
    rows = np.tile(ranges_of(cars.model).typical, (2, 1))
    rows[:, 3] = np.nan, splits_of(cars.experiment).training[:].inputs[:, 3].mean()
    np.testing.assert_allclose(*inference.predict(cars.model, rows), rtol=1e-5)
    assert [len(each) for each in remarks(cars.model, rows)] == [1, 0]


def test_permutation_importance_agrees_with_scikit_learns(cars):
    class Network(DummyRegressor):
        def predict(self, x):
            return inference.predict(cars.model, x)

    test = splits_of(cars.experiment).test
    look = {"scoring": "neg_root_mean_squared_error", "n_repeats": 30, "random_state": 0}
    expected = permutation_importance(Network(), test.inputs, test.labels, **look).importances_mean
    ours = inference.permutation_importance(cars.model, test).mean(axis=1)
    np.testing.assert_allclose(ours, expected, rtol=0.1, atol=0.1)


@pytest.mark.parametrize("width", [3, 250])
def test_contributions_are_shapley_values(width):
    def predict(rows):  # a product of two is shared equally
        return (rows[:, 0] * rows[:, 1] + 5 * rows[:, 2:].sum(axis=1))[:, None]

    sizes = importance.contributions(predict, np.arange(2.0, width + 2), np.zeros(width))[:, 0]
    assert sizes[:3].tolist() == [3, 3, 20]
    assert sizes.sum() == predict(np.arange(2.0, width + 2)[None]).item()


def test_images_can_have_a_number_to_predict(home):
    from tests.importing.files import DIGITS, npz

    ink = DIGITS.inputs.mean(axis=(1, 2, 3))
    name = read(npz(x_train=DIGITS.inputs, y_train=ink), "ink.npz").store("Ink")
    run = go(Run.to_train(small([], {"name": name}, epochs=100)))
    assert run.test_score < 0.4 * baseline_score(run.experiment, "test")
    assert pd.notna(inference.explain(run.model, DIGITS.inputs[0], 0).gradient).all()


def test_further_inputs_are_what_their_names_say():
    features = Feature("a", has_gaps=True), Feature("b")
    encoding = Encoding(features, "log:2:0.1 sin:1 product:1:1 product:1:2")
    rows = np.array([[-1, 3], [np.nan, -5]], np.float32)
    first, second = (
        dict(zip(encoding.names(), each, strict=True))
        for each in encoding.apply(rows, encoding.for_gaps(np.ones(7), np.full(7, -9.0)))
    )
    assert first == pytest.approx(
        {"a": -1, "a is missing": 0, "b": 3, "log(1 + b / 0.1)": np.log(31)}
        | {"sin a": np.sin(-1), "a²": 1, "a × b": -3}
    )
    assert list(second.values()) == [9, 1, -5, 0, 9, 9, 9]
    with pytest.raises(PlaygroundError, match="no column 3 of numbers"):
        Encoding(features, "sin:3")


def test_the_table_recipe_adds_the_logarithm_of_a_skewed_column(home):
    name = read(
        PASSENGERS.assign(fare=PASSENGERS.fare**2).to_csv(index=False), label="survived"
    ).store("t")
    names = architecture_of(on_data(recipes()["table"].experiment, name)).encoding.names()
    assert [each for each in names if "log" in each] == ["log(1 + fare / 100)"]
