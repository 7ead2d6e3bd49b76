"""What a released version stored opens whole.

released/format-1.zip was written by commit 34b07ef: a data folder with a class in it, a link, a
TOML file and two models. Its two JSON files hold what that version reported about them.
"""

import json
import zipfile
from pathlib import Path
from urllib.parse import parse_qsl

import numpy as np
import pytest

import playground
from playground import limits
from playground.classroom.classroom import TEACHER, Classroom
from playground.data.splits import splits_of
from playground.experiment import Experiment, serialization
from playground.runs.account import Account
from playground.runs.store import Store
from playground.ui.state import storage
from tests.support import small
from tests.test_classroom import Idle

TINY = [{"kind": "dense", "units": 6}]


@pytest.fixture
def old(tmp_path, home):
    with zipfile.ZipFile(Path(__file__).parent / "released" / "format-1.zip") as archive:
        archive.extractall(tmp_path)
    playground.api.processes.close()  # a worker keeps the data folder that it started with
    yield {name: json.loads((tmp_path / f"{name}.json").read_text()) for name in ("solo", "class")}
    playground.api.processes.close()


def assert_runs_are_whole(account, expected):
    listed = {each.id: each for each in account.runs.listing()}
    assert listed.keys() == expected.keys()
    for id, was in expected.items():
        run = account.runs.open(id)
        assert was == {
            "name": str(run.title),
            "status": str(run.status.label),
            "step": run.step,
            "note": str(run.note),
            "test_accuracy": run.test_score,
            "validation_accuracy": run.validation_score,
            "snapshots": list(run.snapshots),
            "rate_changes": [list(each) for each in run.rate_changes.items()],
            "weight_sum": sum(np.abs(w).sum(dtype=float) for w in run.state.weights.values()),
            "experiment": was["experiment"],
        }
        assert run.experiment == Experiment.parse(was["experiment"])
        assert len(run.history.batches) == run.step and run.history.layer_stats
        assert (str(listed[id].title), listed[id].status) == (was["name"], run.status)


def test_runs_races_and_data_open_also_after_being_saved_again(old, home):
    facts = old["solo"]
    for _ in range(2):
        account = Account(Idle(), home)
        assert_runs_are_whole(account, facts["runs"])
        races = account.runs.races()
        assert races.keys() == facts["races"].keys()
        for id, (title, ids) in facts["races"].items():
            assert [each.id for each in races[id]] == ids
            assert title.startswith(f"{races[id][0].race.title} · ")
        store = Store()
        for id in facts["runs"]:
            store.save(store.load(id))
            store.release(id)
    assert store.next_number() == len(facts["runs"]) + 1

    for name, (title, classes, size) in facts["data"].items():
        source, splits = account.datasets.all()[name], splits_of(small(data={"name": name}))
        assert (source.title, list(source.classes)) == (title, classes)
        assert len(splits.training) + len(splits.validation) == size


def test_the_paused_run_resumes_as_it_would_have(old):
    run = playground.open_run(old["solo"]["paused"]).resume()
    assert run.status == "finished"
    np.testing.assert_allclose(run.history["loss"], old["solo"]["resumed_losses"], rtol=1e-4)


def test_the_workspace_opens_also_after_being_saved_again(old, home):
    for _ in range(2):
        state = storage.load(Account(Idle(), home))
        assert (state.draft, state.run.id) == (small(TINY, epochs=7), old["solo"]["paused"])
        assert state.strokes[0]["path"][-1] == ["L", 153, 289]
        sketches, corrections = state.sketches.value, state.corrections["digits"].value
        assert [(each.label, each.inputs.max()) for each in sketches] == [
            ("星", 0),
            ("house", 50),
            ("星", 100),
        ]
        assert [each.label for each in corrections] == [7, 2]
        assert np.array_equal(corrections[1].inputs, splits_of(small()).training[1:2].inputs[0])
        points = [(*each.inputs, each.label) for each in state.points.value]
        assert points == [(0.1, 0.2, "A"), (0.3, 0.4, "A"), (-0.5, 0.5, "B")]
        state.version += 1
        storage.save(state)
    assert not list(home.glob("unreadable*"))


def test_the_link_the_toml_file_and_the_models_open(old, tmp_path):
    facts = old["solo"]
    experiment = Experiment.parse(facts["runs"][facts["finished"]]["experiment"])
    assert serialization.from_query(dict(parse_qsl(facts["link"]))) == experiment
    assert serialization.from_toml((tmp_path / "experiment.toml").read_bytes()) == experiment
    for file, id in ("model.keras", facts["finished"]), ("table-model.keras", facts["table_run"]):
        accuracy = playground.load(tmp_path / file).evaluate().accuracy
        assert accuracy == facts["runs"][id]["test_accuracy"]


def test_the_class_goes_on_with_its_learners_signed_in(old, monkeypatch):
    monkeypatch.setenv(limits.CLASSROOM, "1")
    facts, room = old["class"], Classroom(Idle())
    assert room.member(facts["teacher_key"]) is TEACHER and room.is_code(facts["code"])
    assert room.open_challenge.most_parameters == 500
    room.end_challenge()
    assert [each._asdict() for each in room.challenge.ranking()] == [
        {"place": place, "learner": id} | {k.replace("accuracy", "score"): entry[k] for k in entry}
        for place, id, entry in facts["ranking"]
    ]
    for nickname, key in facts["keys"].items():
        account = room.account(member := room.member(key))
        assert member.nickname == nickname
        assert_runs_are_whole(account, facts["runs"][nickname])
        state = storage.load(account, member)
        assert state.run_of_draft and state.strokes and state.handouts_seen == 1
        assert account.datasets.all()[room.roster.handouts[0].data.name].title == "iris"
