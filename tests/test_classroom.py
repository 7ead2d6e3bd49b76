"""The class's rules, without a server."""

import csv
import errno
import io
import re
from dataclasses import replace
from pathlib import Path

import pytest

import playground
from playground import limits
from playground.classroom import results
from playground.classroom.classroom import TEACHER, Classroom
from playground.classroom.roster import Roster
from playground.data.importing import ImportedData
from playground.data.splits import splits_of
from playground.engine import serialization
from playground.errors import PlaygroundError
from playground.model.keras_file import read_file
from playground.runs.driver import Driver
from playground.runs.run import Run
from tests.support import go, paused, small


class Idle:
    """Workers that train nothing, so that each test can take the turns itself."""

    reader = None

    def __init__(self):
        self.scheduler = self

    def serve(self, _):
        pass

    expect = serve


@pytest.fixture
def room(home, monkeypatch):
    monkeypatch.setenv(limits.CLASSROOM, "1")
    return Classroom(Idle())


def seat(room, nickname):
    return room.account(room.member(room.admit(nickname)))


def start(account, experiment):
    account.runs.start(run := Run.to_train(account.datasets.resolved(experiment)))
    return run


def finish(account, experiment):
    active = account.runs.active
    run = go(start(account, experiment), on_scored=active.on_scored)
    active.save(active.find(run.id))
    return run


def rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def own_digits(account):
    digits = splits_of(small()).training[:300]
    name = account.datasets.add(ImportedData.of(digits.inputs, digits.labels), "My secret title")
    return small(data={"name": name})


def reopened(run, account):
    file = read_file(io.BytesIO(serialization.keras_file(run.model)), account.datasets.resolve)
    return file.model(file.experiment).experiment


@pytest.mark.parametrize("nickname", ["", " ", "x" * 25, "a\u202eb", "ANT", "teacher", "\uff21nt"])
def test_a_nickname_that_is_empty_hidden_or_taken_is_refused(room, nickname):
    room.admit("ant")
    with pytest.raises(PlaygroundError, match="nickname"):
        room.admit(nickname)


def test_joiners_are_allowed_but_make_no_second_nickname(room):
    persian = "\u0639\u0644\u06cc\u200c\u0631\u0636\u0627"
    assert room.member(room.admit(persian)).nickname == persian
    for nickname in persian.replace("\u200c", ""), "\u200d":
        with pytest.raises(PlaygroundError, match="nickname"):
            room.admit(nickname)


def test_a_join_that_cannot_be_saved_does_not_take_the_nickname(room, monkeypatch):
    def fill_up(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(PlaygroundError, match="No space"):
        patch.setattr(Roster, "write", fill_up)
        room.admit("ant")
    assert room.member(room.admit("ant")).nickname == "ant"


def test_one_learners_runs_and_data_are_out_of_anothers_reach(room):
    ant, bee = seat(room, "ant"), seat(room, "bee")
    run = finish(ant, own_digits(ant))
    for id in run.id, f"../../{ant.owner}/runs/{run.id}":
        with pytest.raises(PlaygroundError, match="no run"):
            bee.runs.open(id)
    assert run.experiment.data.name in set(ant.datasets.all()) - set(bee.datasets.all())
    with pytest.raises(PlaygroundError, match="own data"):
        start(bee, run.experiment)
    with pytest.raises(PlaygroundError, match="not on this computer"):
        splits_of(reopened(run, bee))
    bee.datasets.delete(run.experiment.data.name)
    bee.datasets.rename(run.experiment.data.name, "Bee's")
    assert ant.datasets.all()[run.experiment.data.name].title == "My secret title"


def test_the_teachers_data_reaches_learners_only_once_it_is_handed_out(room):
    ant, experiment = seat(room, "ant"), own_digits(room.account(TEACHER))
    assert ant.datasets.resolved(experiment) != experiment
    room.hand_out(experiment)
    run = finish(ant, experiment)
    assert run.test_score > 0.3 and reopened(run, ant) == experiment


def test_a_challenge_ranks_by_validation_and_hides_the_test_scores_until_it_ends(room):
    ant, bee = seat(room, "=1+1"), seat(room, "bee;@x")
    early = finish(bee, small(epochs=9))
    room.set_challenge(small(), most_parameters=1300)
    weak, good = finish(bee, small(epochs=1)), finish(ant, small(epochs=6))
    finish(ant, small(epochs=1))
    finish(bee, small([{"kind": "dense", "units": 64}], epochs=20))  # too large
    finish(bee, small(epochs=20, seed=1))  # it trained on the others' validation samples
    assert not room.challenge.admits(early.continued(1, 0.01))

    holdout = ant.holdout
    assert holdout.score(good) is holdout.predictions(good) is None
    assert holdout.score_of(good.model) is None and holdout.split_to_show(small()) != "test"
    with pytest.raises(PlaygroundError, match="challenge"):
        holdout.require_open(small())
    assert {row["test_accuracy"] for row in rows(results.runs_csv(room))} == {""}
    during = rows(results.challenges_csv(room))
    assert [(row["nickname"], row["test_accuracy"]) for row in during] == [
        ("'=1+1", ""),
        ("bee;'@x", ""),
    ]
    assert float(during[1]["validation_accuracy"]) == weak.validation_score

    room.end_challenge()
    after = rows(results.challenges_csv(Classroom(Idle())))  # as after a restart
    assert float(after[0]["test_accuracy"]) == holdout.score(good)


def test_no_page_reads_a_test_score_past_the_holdout():
    """The rows of `runs.listing` have been through it already."""
    readers = [
        path.name
        for path in (Path(playground.__file__).parent / "ui").rglob("*.py")
        if re.search(r"\.test_(score|predictions)|score_test", path.read_text(encoding="utf-8"))
    ]
    assert readers == ["table.py"]


def test_each_limit_is_named_when_it_is_reached(room, monkeypatch):
    ant = seat(room, "ant")
    with pytest.raises(PlaygroundError, match="the limit is 1,000,000"):
        start(ant, small([{"kind": "dense", "units": 1000}] * 2))
    with pytest.raises(PlaygroundError, match="one sample takes"):
        start(ant, small([{"kind": "conv", "filters": 200, "padding": "same"}] * 2))
    ant.runs.start(resting := go(paused(small())))
    ant.runs.start_race("Race", [("a", small())] * 8)
    for action in (
        lambda: start(ant, small()),
        lambda: ant.runs.set_going(resting.id, Driver.resume),
    ):
        with pytest.raises(PlaygroundError, match="8 runs training at once"):
            action()
    monkeypatch.setattr(limits, "IN_CLASS", replace(limits.IN_CLASS, disk_bytes=30_000))
    with pytest.raises(PlaygroundError, match="your share of the disk"):
        own_digits(ant)
    assert own_digits(seat(room, "bee"))


def test_a_removed_learner_leaves_nothing_behind(room, home):
    def files():
        return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}

    room.set_challenge(small(), most_parameters=2000)
    before, key = files(), room.admit("ant")
    ant = room.account(member := room.member(key))
    finish(ant, own_digits(ant)), finish(ant, small())
    going = start(ant, small())
    room.remove(member)
    with pytest.raises(PlaygroundError):  # their page may still be open
        ant.runs.command(going.id, Driver.pause)
    assert room.member(key) is None and not ant.folder.exists() and files() == before
