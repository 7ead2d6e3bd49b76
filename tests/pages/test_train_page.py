import pytest

from playground.experiment.recipes import recipes
from playground.experiment.serialization import to_query, to_toml
from playground.runs.run import Status
from playground.ui.state.user_state import workspace
from tests.support import small, wait_until


def test_a_recipe_fills_the_controls_and_the_diagram(open_app):
    app = open_app().set("Recipe", "lenet")
    assert app.widget("Learning rate").value == "0.002"
    assert "24×24×20" in app.panel("diagram") and "400,500 parameters" in app.panel("diagram")


def test_settings_survive_a_change_of_page_and_a_new_session(open_app):
    app = open_app().set("Epochs", 7).set("Optimizer", "rmsprop").set("Log scale", True)
    for each in app.open("data").open("train"), open_app():
        assert [each.widget(label).value for label in ("Epochs", "Optimizer", "Log scale")] == [
            7,
            "rmsprop",
            True,
        ]


def test_a_link_opens_its_experiment_and_a_damaged_one_names_the_field(open_app):
    query = to_query(small(epochs=9))
    assert open_app(query).widget("Epochs").value == 9
    app = open_app(query | {"training.epochs": "![x](http://example.invalid)"})
    assert r"training\.epochs" in app.test.error[0].value and r"\!\[x\]" in app.test.error[0].value


def test_the_editor_adds_edits_moves_and_removes_layers(open_app):
    app = open_app(to_query(small()))

    def summaries():
        return [layer.summary() for layer in workspace().kept.draft.layers]

    app.set("Add a layer", "Convolution").set("Filters", 5).set("Add a layer", "Pooling")
    assert summaries() == ["Conv 5@3×3", "Max pool 2×2", "Dense 16"]
    app.press("Later")
    assert "works on images" in app.test.error[0].value and app.widget("Train").disabled
    assert 'np-faulty" data-pick="2"' in app.panel("diagram")
    app.press("Remove")
    assert summaries() == ["Conv 5@3×3", "Dense 16"] and not app.widget("Train").disabled


def test_step_change_the_rate_stop_and_train_further(open_app):
    app = open_app(to_query(small())).press("Step")
    run = workspace().run
    wait_until(lambda: run.status is Status.PAUSED)
    assert "step 1 of 26" in app.refresh().panel("status")
    app.set("Learning rate", "0.03").press("Step an epoch")
    wait_until(lambda: run.step == 13)
    assert app.refresh().panel("loss")["figure"]["layout"]["annotations"][0]["text"] == "rate 0.03"
    app.press("Stop")
    wait_until(lambda: run.is_over)
    assert f"test accuracy {run.test_accuracy:.2%}" in app.refresh().panel("status")
    app.press("Train further")
    wait_until(lambda: run.is_over)
    assert run.step == 39


@pytest.mark.parametrize(
    "section",
    ["More about training", "Against overfitting", "Data and splits", "Augmentation", "Device"],
)
def test_every_section_of_settings_opens(open_app, section):
    app = open_app(to_query(small(augmentation={"rotation": 20, "styles": 2000})))
    before = len(list(app.test.sidebar))
    app.test.session_state[f"section {section}"] = True
    assert len(list(app.refresh().test.sidebar)) > before


def test_a_toml_file_opens(open_app):
    app, lenet = open_app(), recipes()["lenet"].experiment
    app.test.session_state["section Save, open and share"] = True
    app.refresh().set("Open a TOML file", ("mine.toml", to_toml(lenet).encode(), "text/plain"))
    assert workspace().kept.draft == lenet


def test_data_that_is_not_here_is_offered_and_not_fetched(open_app, home):
    app = open_app().set("Data", "cifar-10")
    assert app.widget("Train").disabled and not app.widget("Download CIFAR-10 photos").disabled
    assert not list((home / "downloads").iterdir())
