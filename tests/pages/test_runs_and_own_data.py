import numpy as np

from playground.data import user_datasets
from playground.data.importing import ImportedData
from playground.data.splits import splits_of
from playground.experiment.serialization import to_query
from playground.runs.run import Run
from playground.ui.state.options import EvaluateView, InsideView
from playground.ui.state.picture import Picture
from playground.workers import rpc
from tests.importing.files import CSV
from tests.pictures import on_paper, written
from tests.support import small


def add_digits(app, count, title):
    digits = splits_of(small()).training[:count]
    return app.state.account.datasets.add(ImportedData.of(digits.inputs, digits.labels), title)


def upload_table(app, content):
    app.open("data", view="upload").test.file_uploader[0].set_value([("flowers.csv", content, "x")])
    return app.refresh()


def test_rename_export_compare_clone_and_delete(open_app):
    app = open_app(to_query(small()))
    first, second = app.train(), app.set("Optimizer", "sgd").train()
    app.open("runs", ticked=[first.id, second.id])
    assert "<td>Optimizer</td><td>SGD</td><td>Adam</td></tr></table>" in app.panel("differences")
    different = np.sum(first.test_predictions.argmax(1) != second.test_predictions.argmax(1))
    assert f"disagree on {different} of 400" in app.panel("disagreements")

    app = open_app().open("runs", ticked=[first.id], format="csv").set("Name", "<i>Mine</i>")
    runs = app.state.account.runs
    assert str(runs.listing()[1].title) == "Run 1 · <i>Mine</i>"
    assert "Download run-1-i-mine-i-curves.csv" in app.press("Make the file").panel(
        "download-export"
    )
    assert app.press("Clone and change").widget("Optimizer").value == "adam"
    app.open("runs").press("Delete for good")
    assert [each.id for each in runs.listing()] == [second.id]


def test_deleting_names_every_run_that_will_go_and_comparing_says_if_it_leaves_some_out(open_app):
    app = open_app()
    runs = [Run.pretrained(app.state.run_or_reader.model, f"model{n}") for n in range(12)]
    app.state.account.runs.start(*runs)
    app.open("runs", ticked=[run.id for run in runs[1:]])
    (question,) = (each.value for each in app.test.markdown if "cannot be undone" in each.value)
    assert "these 11 runs" in question and "model0" not in question
    assert all(run.name in question for run in runs[1:])
    assert any("Of 11 ticked, the newest 10" in each.value for each in app.test.caption)


def test_a_race_over_two_seeds_shows_a_line_and_a_band_for_each_value(open_app):
    app = open_app(to_query(small())).open("runs", view="race")
    app.set("Values", ["sgd", "adam"]).set("Seeds", 2).press("Start the race").rest()
    traces = app.panel("overlay")["figure"]["data"]
    assert [trace.get("name", "band") for trace in traces] == ["band", "SGD", "band", "Adam"]
    assert app.panel("standings").count("Finished") == 2

    older = app.widget("Race").value
    app.set("Values", ["rmsprop", "adam"]).set("Seeds", 1).press("Start the race").rest()
    assert "RMSprop" in app.panel("standings") and len(set(app.widget("Race").options)) == 2
    assert "SGD" in app.set("Race", older).panel("standings")


def test_two_data_sets_with_one_name_can_each_be_chosen(open_app):
    app = open_app()
    names = [add_digits(app, count, "My drawings") for count in (201, 202)]
    assert app.refresh().widget("Data").options[-2:] == ["My drawings", "My drawings (2)"]
    for name in reversed(names):
        assert app.set("Data", name).state.draft.data.name == name
    layers = app.set("Add a layer", "dropout").state.draft.layers
    app.open("data").set("Name", "Older").press("Delete for good")
    assert app.state.draft.layers == layers
    assert user_datasets.find(names[0]) is None and app.state.draft.data.name == names[1]
    app.press("Delete for good")


def test_a_model_file_opens_with_its_score_and_trains_further_gently(open_app, workers):
    content = workers.call(rpc.keras_file, workers.reader.model)
    app = open_app().open("runs", view="import")
    app.test.file_uploader[0].set_value(("mine.keras", content, "application/zip"))
    assert "The network says 7" in app.refresh().press("Open this model").panel("subject")
    (listed,) = app.state.account.runs.listing()
    assert listed.name == "mine" and listed.test_accuracy > 0.99
    rates = {each.value for each in app.open("train").widgets("Learning rate")}
    assert rates == {f"{workers.reader.experiment.training.learning_rate:g}"}


def test_a_model_whose_data_is_not_here_still_reads_pictures(open_app, workers):
    app = open_app()
    name = add_digits(app, 203, "Theirs")
    content = workers.call(
        rpc.keras_file, open_app(to_query(small(data={"name": name}))).train().model
    )
    app.state.account.runs.delete(app.state.run.id)
    user_datasets.delete(name)

    app.open("runs", view="import").test.file_uploader[0].set_value(("a.keras", content, "x"))
    app.refresh().press("Open this model")
    app.state.photo = Picture(on_paper(written("7")), "seven.png")
    assert "The network says" in app.refresh().panel("subject")
    assert "Prediction" in app.open("draw").panel("answer")
    for page in "evaluate", "train":
        assert "not on this computer" in app.open(page).test.info[0].value


def test_a_guessed_encoding_can_be_corrected_in_the_preview(open_app):
    app = upload_table(open_app(), CSV.replace("setosa", "ひおうぎあやめ").encode("cp932"))
    assert "ひおうぎあやめ" in app.panel("examples")
    (question,) = (each for each in app.test.selectbox if each.value == "cp932")
    question.set_value("cp1252")
    assert "ひおうぎあやめ" not in app.refresh().panels.get("examples", "")


def test_a_table_goes_from_upload_through_preview_to_every_page(open_app):
    content = CSV.replace("setosa", "<b>setosa").replace("0.2,<b>setosa", "0.2,", 1)
    app = upload_table(open_app(), content.encode())
    assert app.test.dataframe[0].value["What"].tolist() == ["Row 2"]
    shown = [app.panel("examples")]
    run = app.press("Train on this data").train()
    assert run.test_score > 0.85 and str(run.title) == "Run 1 · flowers"
    shown += app.panels.values()

    for view in InsideView:
        shown += app.open("inside", view=view, layer="output").panels.values()
        assert "sepal length" in app.panel("subject")
    for view in EvaluateView:
        shown += app.open("evaluate", view=view).panels.values()
    cell = app.open("evaluate", view="confusion").pick("left-chart", [0, 0]).panel("right")
    assert all(word in cell for word in ("petal width", "<td>&lt;b&gt;setosa</td>" * 2, "test:"))
    shown += [cell, app.open("data").panel("rows")]

    # The sums' script escapes its own text.
    texts = [str(each) for each in shown if "float32" not in str(each) and "setosa" in str(each)]
    assert len(texts) > 10 and not [each for each in texts if "<b>setosa" in each]
    assert "flowers" in app.open("runs").test.dataframe[0].value["data"].tolist()
