import errno
import gc
import json
import weakref

import numpy as np
import pytest

from playground.data import user_datasets
from playground.data.catalog import data_set
from playground.data.importing import ImportedData
from playground.data.splits import split
from playground.errors import PlaygroundError
from playground.experiment import Data

pytestmark = pytest.mark.usefixtures("home")


def points(seed=0):
    return ImportedData.of(np.random.default_rng(seed).normal(size=(20, 2)), ["a", "b"] * 10)


def titles(owner=""):
    return [each.title for each in user_datasets.everything(owner).values()]


def edit(home, name, **changes):
    """As another process would."""
    path = home / "data" / f"{name}.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))
    return path


def test_data_is_listed_oldest_first_under_its_latest_title():
    names = [points(n).store(str(n)) for n in range(5)]
    user_datasets.rename(names[1], " One\n\x1b[31mmore \udcff")
    assert points(0).store("Again") == names[0]
    assert titles() == ["Again", "One more ?", "2", "3", "4"]
    with pytest.raises(PlaygroundError, match="needs a name"):
        user_datasets.rename(names[1], " \n")


def test_deleting_leaves_nothing_on_disk_or_in_memory(home):
    name, theirs = points().store("Mine"), points().store("Theirs", "ann")
    (home / "data" / f".draft-1-2-{name}.npz").touch()
    inputs = weakref.ref(split(Data(name=name), 0).test.inputs)
    user_datasets.delete(name)
    gc.collect()
    assert inputs() is None
    assert {path.stem for path in (home / "data").iterdir()} == {theirs}
    with pytest.raises(PlaygroundError, match="not on this computer") as caught:
        split(Data(name=name), 0)
    assert name not in str(caught.value)
    with pytest.raises(PlaygroundError, match="Only your own"):
        user_datasets.delete("*")


def test_all_of_one_owners_is_deleted_listed_or_not(home):
    kept = {points().store("Kept", owner) for owner in ("", "anna")}
    sound, damaged = (points(n).store("Hers", "ann") for n in range(2))
    (home / "data" / f"{damaged}.json").write_text("{")
    user_datasets.remember(
        f"own-{'0' * 12}-ann", dict(user_datasets.Description.of(data_set(Data(name=sound))))
    )
    assert titles("ann") == ["Hers"]
    user_datasets.delete_everything("ann")
    assert {path.stem for path in (home / "data").iterdir()} == kept


def test_what_another_process_does_is_seen_at_once(home):
    data = Data(name=points().store("Old"))
    split(data, 0)
    description = edit(home, data.name, title="New")
    assert data_set(data).title == "New"
    description.with_suffix(".npz").rename(home / "away")
    with pytest.raises(PlaygroundError, match="New is not on this computer"):
        split(data, 0)
    assert titles() == []
    (home / "away").rename(description.with_suffix(".npz"))
    assert titles() == ["New"] and len(split(data, 0).test) == 4


def test_a_later_format_is_refused_and_never_written_over(home):
    name = points().store("Later")
    about = dict(user_datasets.Description.of(data_set(Data(name=name))))
    edit(home, name, format=user_datasets.FORMAT + 1, kind="sounds")
    before = {path: path.read_bytes() for path in (home / "data").iterdir()}
    for attempt in (
        lambda: data_set(Data(name=name)),
        lambda: points().store("Again"),
        lambda: user_datasets.rename(name, "Again"),
        lambda: user_datasets.remember(name, about),
    ):
        with pytest.raises(PlaygroundError, match="Upgrade"):
            attempt()
    assert {path: path.read_bytes() for path in (home / "data").iterdir()} == before


@pytest.mark.parametrize("suffix", ["json", "npz"])
@pytest.mark.parametrize("content", [b"", b"[]", b"\xff{", b"PK\3\4"])
def test_damage_costs_only_that_set_and_adding_it_again_mends_it(home, suffix, content):
    damaged, sound = (Data(name=points(n).store(str(n))) for n in range(2))
    user_datasets.caches.clear_all()
    (home / "data" / f"{damaged.name}.{suffix}").write_bytes(content)
    with pytest.raises(PlaygroundError, match="damaged") as caught:
        split(damaged, 0)
    assert damaged.name not in str(caught.value)
    assert "1" in titles() and len(split(sound, 0).test) == 4
    points(0).store("Mended")
    assert len(split(damaged, 0).test) == 4


def test_a_full_disk_stores_nothing_and_says_so(home, monkeypatch):
    def fail(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(user_datasets, "_write", fail)
    with pytest.raises(PlaygroundError, match="No space left"):
        points().store("Mine")
    assert not list((home / "data").iterdir())


def test_names_from_a_models_file_lose_their_control_characters():
    about = points().contents("a\nb")[0].model_dump() | {"classes": ["\x1b[2Jx", "y\r\x07"]}
    user_datasets.remember(name := f"own-{'0' * 12}", about | {"title": "a\nb"})
    source = data_set(Data(name=name))
    assert (source.title, source.classes) == ("a b", ("x", "y  "))
