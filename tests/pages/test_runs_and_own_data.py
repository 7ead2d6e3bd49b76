import numpy as np

from playground.experiment.serialization import to_query
from playground.ui.state.user_state import lab, workspace
from playground.ui.views.inside.panels import VIEWS
from playground.workers import rpc
from tests.importing.files import CSV
from tests.support import small, wait_until


def test_rename_export_compare_clone_and_delete(open_app):
    app = open_app(to_query(small()))
    first = app.train()
    second = app.set("Optimizer", "sgd").train()
    app.choose(ticked=[first.id, second.id]).open("runs")
    assert "<td>Optimizer</td><td>adam</td><td>sgd</td></tr></table>" in app.panel("differences")
    different = np.sum(first.test_probabilities.argmax(1) != second.test_probabilities.argmax(1))
    assert f"disagree on {different} of 400" in app.panel("disagreements")

    app = open_app().choose(ticked=[first.id], format="csv").open("runs").set("Name", "<i>mine</i>")
    assert lab().store.load(first.id).name == "<i>mine</i>"
    assert "Download curves.csv" in app.press("Make the file").panel("download-curves.csv")
    assert app.press("Clone and change").widget("Optimizer").value == "adam"
    app.open("runs").press("Delete for good")
    assert not lab().store.has(first.id) and lab().store.has(second.id)


def test_a_race_over_two_seeds_shows_a_line_and_a_band_for_each_value(open_app):
    app = open_app(to_query(small())).choose(runs_view="Race").open("runs")
    app.set("Values", ["sgd", "adam"]).set("Seeds", 2).press("Start the race")
    wait_until(lambda: not lab().keeper.runs)
    traces = app.refresh().panel("overlay")["figure"]["data"]
    assert [trace.get("name", "band") for trace in traces] == ["band", "SGD", "band", "Adam"]
    assert app.panel("standings").count("Finished") == 2


def test_a_model_file_opens(open_app):
    content = lab().call(rpc.keras_file, lab().reader.model)
    app = open_app().choose(runs_view="Import a model").open("runs")
    app.test.file_uploader[0].set_value(("mine.keras", content, "application/zip"))
    assert "The network says 7" in app.refresh().press("Open this model").panel("subject")
    assert workspace().run.name.endswith("mine")


def test_a_table_goes_from_upload_through_preview_to_every_page(open_app):
    app = open_app().choose(data_view="Add from files").open("data")
    content = CSV.replace("setosa", "<b>setosa").replace("5.1,3.5", ",3.5", 1)
    app.test.file_uploader[0].set_value([("flowers.csv", content.encode(), "text/csv")])
    assert app.refresh().test.dataframe[0].value["What"].tolist() == ["Row 2"]
    assert "&lt;b&gt;setosa" in app.panel("examples")
    run = app.press("Train on this data").train()
    assert run.test_accuracy > 0.85 and "&lt;b&gt;setosa" in app.panel("glimpse")
    app.open("inside")
    for view in VIEWS:
        assert "sepal length" in app.choose(inside_view=view).panel("subject")
    app.open("evaluate")
    for view in "Mistakes", "Calibration", "One class", "Confusion":
        assert "<b>setosa" not in app.choose(evaluate_view=view).panel("summary")
    assert "&lt;b&gt;setosa" in app.panel("right")
    assert "petal width" in app.open("data").panel("rows")
