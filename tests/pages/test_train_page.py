import pytest

from playground.experiment.recipes import recipes
from playground.experiment.serialization import to_query, to_toml
from playground.runs.run import Status
from tests.support import small, wait_until


def test_a_recipe_fills_the_controls_and_the_diagram(open_app):
    app = open_app().set("Recipe", "lenet")
    assert app.widget("Learning rate").value == "0.002"
    assert "24×24×20" in app.panel("diagram") and "400,500 parameters" in app.panel("diagram")


def test_settings_survive_a_change_of_page_and_a_new_session(open_app):
    app = open_app().set("Epochs", 7).set("Optimizer", "rmsprop").set("Log scale", True)
    for each in app.open("data").open("train"), open_app():
        values = [each.widget(label).value for label in ("Epochs", "Optimizer", "Log scale")]
        assert values == [7, "rmsprop", True]


def test_a_link_opens_its_experiment_and_a_damaged_one_names_the_field(open_app):
    query = to_query(small(epochs=9))
    assert open_app(query).widget("Epochs").value == 9
    app = open_app(query | {"training.epochs": "![x](http://example.invalid)"})
    assert r"training\.epochs" in app.test.toast[0].value and r"\!\[x\]" in app.test.toast[0].value


def test_the_editor_adds_edits_moves_and_removes_layers_and_each_can_be_undone(open_app):
    app = open_app(to_query(small()))

    def summaries():
        return [layer.summary() for layer in app.state.draft.layers]

    app.set("Add a layer", "conv").set("Filters", 5).set("Add a layer", "pool")
    assert summaries() == ["Conv 5@3×3", "Max pool 2×2", "Dense 16"]
    app.press("Later")
    assert "works on images" in app.test.error[0].value and app.widget("Train").disabled
    assert 'np-faulty" data-pick="2"' in app.panel("diagram")
    app.press("Remove")
    assert summaries() == ["Conv 5@3×3", "Dense 16"] and not app.widget("Train").disabled
    for _ in range(5):
        app.press("Undo")
    assert app.state.draft == small()
    assert app.press("Redo").state.draft.layers[0].filters == 16


@pytest.mark.parametrize(
    ("label", "typed", "shown"),
    [
        ("Learning rate", "0,03", "0.03"),
        ("Learning rate", " \uff10.\uff10\uff11\uff15", "0.015"),
        ("Learning rate", "3e-4", "0.0003"),
        ("Batch size", "1,024", "1024"),
    ],
)
def test_a_number_is_read_as_people_type_it(open_app, label, typed, shown):
    assert open_app().set(label, typed).widget(label).value == shown


@pytest.mark.parametrize(
    ("label", "typed", "message"),
    [
        ("Learning rate", "fast", "not a number"),
        ("Learning rate", "1,000", "thousands separator"),
        ("Learning rate", "nan", "Learning rate must"),
        ("Batch size", "0", "Batch size must be a whole number from 1 to 4,096"),
    ],
)
def test_a_refused_number_says_why_and_holds_back_the_click_behind_it(
    open_app, label, typed, message
):
    app = open_app(to_query(small()))
    before = app.widget(label).value
    app.widget(label).set_value(typed)
    assert message in app.press("Train").toasts
    assert app.widget(label).value == before and app.state.run is None


def test_a_click_sees_what_was_typed_just_before_it(open_app):
    app = open_app(to_query(small()))
    app.widget("Epochs").set_value(3)
    assert app.train().experiment == small(epochs=3)


def test_step_change_the_rate_and_stop(open_app):
    app = open_app(to_query(small())).press("Step").rest()
    run = app.state.run
    assert "step 1 of 26" in app.panel("status")
    app.set("Learning rate", "0.5").press("Undo")
    assert run.phase.learning_rate == 0.01
    app.set("Learning rate", "0.03").press("Step an epoch").rest()
    assert app.panel("loss")["figure"]["layout"]["annotations"][0]["text"] == "rate 0.03"
    assert run.step == 13
    status = app.press("Stop").rest().panel("status")
    assert f"test accuracy {run.test_score:.2%}" in status


def test_training_further_makes_a_new_run_and_the_finished_one_keeps_its_result(open_app):
    app = open_app(to_query(small()))
    first = app.train()
    score = first.test_score
    epochs = next(each for each in app.widgets("Epochs") if "further" in each.key)
    epochs.set_value(1)
    second = app.press("Start").rest().state.run
    assert (first.step, first.test_score, second.step) == (26, score, 39)
    assert [each.test_accuracy for each in app.state.account.runs.listing()][1] == score
    assert app.state.run_of_draft is second and "epoch 3 of 3" in app.panel("status")


def test_the_buttons_act_on_the_experiment_on_the_page(open_app):
    app = open_app().set("Recipe", "spirals").press("Step").rest()
    spirals = app.state.run
    app.set("Recipe", "tumour")
    assert "Press <b>Train" in app.panel("status") and not app.widgets("Resume")
    app.set("Learning rate", "0.3").press("Step").rest()
    assert (spirals.step, spirals.phase.learning_rate) == (1, 0.01)
    assert app.state.run.experiment == app.state.draft and app.state.draft.name == "tumour"

    app.set("Run", spirals.id)
    assert "Dense 12" in app.panel("neurons") and app.widget("Recipe").value == "spirals"
    assert app.press("Step").rest().state.run is spirals and spirals.step == 2
    assert app.press("Undo").widget("Learning rate").value == "0.3"


def test_train_pressed_again_makes_no_second_run(open_app):
    app = open_app(to_query(small(epochs=5000))).press("Train").press("Train")
    assert [each.status for each in app.state.account.runs.listing()] == [Status.TRAINING]


def test_other_data_keeps_the_settings_that_suit_it_and_brings_back_the_rest(open_app):
    app = open_app().set("Add a layer", "dropout").set("Epochs", 7)
    by_hand = app.state.draft
    app.set("Data", "spirals").set("Epochs", 300).set("Noise", "0.3").set("Batch size", "10")
    spirals = app.state.draft
    assert app.set("Data", "circles").state.draft == spirals.with_settings("data", name="circles")
    assert app.set("Data", "mnist").state.draft == by_hand
    assert app.set("Data", "digits").state.draft.training.epochs > 7 and "suit" in app.toasts
    assert app.set("Data", "mnist").state.draft == by_hand


def test_the_plane_follows_the_settings_although_there_is_a_run(open_app):
    app = open_app(to_query(small(data={"name": "moons"})))
    app.train()
    planes = [app.panel("preview"), app.set("Noise", "0.4").panel("preview")]
    planes.append(app.set("Data", "xor").panel("preview"))
    assert len({each.partition("<g stroke-linecap")[2] for each in planes}) == 3
    assert len({each.partition("<g stroke-linecap")[0] for each in planes}) == 3


@pytest.mark.parametrize(
    "section", ["training", "regularisation", "data", "augmentation", "device"]
)
def test_every_section_of_settings_opens(open_app, section):
    app = open_app(to_query(small(augmentation={"rotation": 20, "styles": 2000})))
    before = len(list(app.test.sidebar))
    app.test.session_state[f"section_{section}"] = True
    assert len(list(app.refresh().test.sidebar)) > before


def test_a_toml_file_opens(open_app):
    app, lenet = open_app(), recipes()["lenet"].experiment
    app.test.session_state["section_files"] = True
    app.refresh().set("Open a TOML file", ("mine.toml", to_toml(lenet).encode(), "text/plain"))
    assert app.state.draft == lenet


def test_data_that_is_not_here_is_offered_and_not_fetched(open_app, home):
    app = open_app().set("Data", "cifar-10")
    assert app.widget("Train").disabled and not app.widget("Download").disabled
    assert not list((home / "downloads").iterdir())


def test_a_run_that_undo_has_left_behind_is_pointed_out_and_paused_by_the_next(open_app):
    app = open_app(to_query(small(epochs=5000))).set("Epochs", 4999).press("Train")
    left = app.state.run
    assert app.press("Undo").widgets("Show it")
    app.press("Train")
    wait_until(lambda: left.status is Status.PAUSED)
