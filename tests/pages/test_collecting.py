import io
import zipfile

import pytest
from PIL import Image

from playground.data import pretrained_files, user_datasets
from playground.data.catalog import data_set
from playground.data.splits import split
from playground.errors import PlaygroundError
from playground.experiment.recipes import recipes
from playground.experiment.serialization import to_query
from playground.ui.state import collecting
from playground.ui.state.options import DataView, DrawView, EvaluateView, InsideView
from playground.ui.state.picture import Picture
from tests.importing.files import photo, read, shape_photos

PHOTOS = to_query(recipes()["photos"].experiment)


def add(app, card, batch, greys, is_burst=False):
    for grey in greys:
        file = io.BytesIO(photo((grey, 0, 255), (300, 200)))
        collecting.add_photo(app.state, file, card, batch, is_burst)


def counts(app):
    collection = app.state.collection.value
    return {
        name: sum(each.card == card for each in collection.photos)
        for card, name in collection.names().items()
    }


@pytest.fixture
def app(open_app):
    app = open_app().open("data", view=DataView.COLLECT)
    yield app
    for name in filter(app.state.account.datasets.owns, app.state.account.datasets.all()):
        user_datasets.delete(name)


def test_rename_move_remove_and_undo(app):
    add(app, "first", "a", [10, 20, 30])
    add(app, "second", "b", [40, 50])
    app.refresh().pick("cards", ["first", "<b>蟻</b>"]).pick("cards", ["second", "bees"])
    assert "<b>" not in app.panel("cards")
    assert "Another class has that name" in app.pick("cards", ["first", " Bees"]).toasts
    one, two, *_ = (each.id for each in app.state.collection.value.photos)
    app.pick("cards", f"photo:{one}").pick("cards", "move:second")
    app.pick("cards", f"photo:{two}").press("Remove the chosen photo")
    assert counts(app) == {"<b>蟻</b>": 1, "bees": 3}
    assert counts(app.pick("cards", "remove:second")) == {"<b>蟻</b>": 1}
    for _ in range(6):
        app.press("Undo")
    assert counts(app) == {"1": 3, "2": 0}  # the two of one drop went together
    assert counts(app.press("Redo")) == {"1": 3, "2": 2}


def test_starting_afresh_leaves_no_file(app):
    add(app, "first", "a", [10, 20])
    folder = app.state.photo_folder.file("any").parent
    app.refresh().press("Undo")
    assert len([*folder.iterdir()]) == 2
    collecting.delete_everything(app.state)
    assert not [*folder.iterdir()] and not app.state.collection.future


def test_what_is_no_photo_is_refused(app):
    with pytest.raises(PlaygroundError):
        collecting.add_photo(app.state, io.BytesIO(b"hello"), "first", "a", False)
    assert counts(app) == {"1": 0, "2": 0}


def test_a_burst_stays_in_one_split_also_through_a_zip_and_more_photos(app):
    for take in range(10):  # a take's frames are known by their tens of red
        frames = range(20 * take + 2, 20 * take + 10, 2)
        add(app, ["first", "second"][take % 2], f"t{take}", frames, is_burst=True)
        if take == 3:
            assert "2 of the 3 separate takes" in app.refresh().test.info[0].value

    def assert_whole(name, count):
        for seed in 0, 1:
            parts = vars(split(app.state.draft.data.changed(name=name), seed)).values()
            takes = [[int(x[0, 0, 0]) // 20 for x in each[:].inputs] for each in parts]
            assert all(takes) and sum(map(len, takes)) == count
            assert sum(len(set(each)) for each in takes) == len(set().union(*takes))

    content = app.state.photo_folder.zipped(app.state.collection.value)
    assert len(zipfile.ZipFile(io.BytesIO(content)).namelist()) == 40
    name = app.refresh().press("Train on this data").state.draft.data.name
    assert_whole(name, 40)
    assert_whole(app.state.account.datasets.add(read(content, "p.zip"), "Again"), 40)

    collecting.delete_everything(app.state)
    collecting.open_data(app.state, name)
    add(app, app.state.collection.value.cards[0].id, "more", [230])
    assert_whole(app.open("data").press("Train on this data").state.draft.data.name, 41)


def test_without_the_download_it_says_so_and_offers_a_small_network(
    open_app, monkeypatch, tmp_path
):
    monkeypatch.setattr(
        pretrained_files, "missing", lambda names: [pretrained_files.FILES[n] for n in names]
    )
    monkeypatch.setattr(pretrained_files.HubFile, "path", tmp_path / "nothing")
    app = open_app(PHOTOS)
    assert "110 MB" in app.test.info[0].value and app.widget("Train").disabled
    app.press("Use a small network with augmentation instead")
    assert app.state.draft.augmentation.flip and not app.widget("Train").disabled


def test_every_view_of_a_run_with_a_backbone(backbones, open_app):
    app = open_app(PHOTOS)
    run = app.train()
    assert run.test_score > 0.9 and data_set(run.experiment.data).has_large_photos
    app.state.photo = Picture(Image.open(io.BytesIO(shape_photos(1)["star/0.jpg"])))
    for page, views in ("inside", InsideView), ("evaluate", EvaluateView), ("draw", DrawView):
        for view in views:
            assert not app.open(page, view=view).test.error, view
    assert "Evidence for star" in str(app.choose("draw", view=DrawView.WHY).panels)
    assert "most like it" in app.open("inside", view=InsideView.NEAREST).panel("detail")
    assert not app.open("runs").test.error
