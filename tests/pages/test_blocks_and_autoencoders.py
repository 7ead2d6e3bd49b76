import pytest

from playground.experiment.serialization import to_query
from playground.ui.state import picture
from playground.ui.state.options import DrawView, EvaluateView, InsideView, PictureSource
from tests.pages.test_learning_views import move
from tests.pictures import on_paper, written
from tests.support import DECODER, FOR_EXPORT, TRANSFORMER, small

AUTOENCODER = small(DECODER, {"target": "inputs"})
ON_POINTS = small([{"kind": "dense", "units": 4}, {"kind": "residual"}], {"name": "moons"})


def with_a_digit(app):
    app.state.photo = picture.Picture(on_paper(written("2", (300, 300))))
    app.state.options.draw.source = PictureSource.UPLOAD
    return app


@pytest.mark.parametrize("experiment", [FOR_EXPORT["blocks"], AUTOENCODER, ON_POINTS])
def test_every_page_shows_it(open_app, experiment):
    app = with_a_digit(open_app(to_query(experiment))).set("Code", True)
    runs = [app.train(), app.set("Epochs", 1).train()]
    for page, views in ("inside", InsideView), ("evaluate", EvaluateView), ("draw", DrawView):
        for view in views:
            assert not app.open(page, view=view).test.error, view
    for stage in runs[0].model.architecture.stages:
        for view in InsideView.SUMS, InsideView.GRADIENT, InsideView.WEIGHTS:
            assert not app.open("inside", view=view, layer=stage.name).test.error
    assert not app.open("runs", ticked=[run.id for run in runs]).test.error
    assert not app.open("data").test.error and not app.open("filters").test.error


def test_pointing_at_a_patch(open_app):
    app = open_app(to_query(small(TRANSFORMER)))
    app.train()
    app.open("inside", layer="layer2_mix").pick("attention", "2")
    assert "Head 3, for patch (2, 1)" in move(app, point=[0.1, 0.9])["attention"]


def test_the_decoder_follows_the_pointer(open_app):
    app = open_app(to_query(AUTOENCODER))
    app.train()
    app.open("draw", view=DrawView.CODE)
    drawn = [move(app, point=place)["decoded"].partition("<img")[2] for place in ([0, 0], [1, 1])]
    assert all(drawn) and drawn[0] != drawn[1]


def test_fooling_the_reader(open_app):
    app = with_a_digit(open_app()).open("draw", view=DrawView.DISTURB, wanted=7, strength=30)
    aimed, noisy = app.panel("view").split("Random noise")
    assert "= 7 (" in aimed and "= 7 (" not in noisy


def test_an_autoencoder_stays_one_on_other_pictures(open_app):
    assert open_app(to_query(AUTOENCODER)).set("Data", "mnist").state.draft.data.target == "inputs"
