"""The class's rules, without a server."""

import csv
import io
from dataclasses import replace

import pytest

from playground import limits
from playground.classroom import results
from playground.classroom.classroom import TEACHER, Classroom
from playground.data.importing import ImportedData
from playground.data.splits import splits_of
from playground.engine import serialization
from playground.errors import PlaygroundError
from playground.model.keras_file import read_file
from playground.runs.run import Run
from tests.support import InProcess, small


class Idle:
    """A workshop that trains nothing, so that each test can take the turns itself."""

    call = call_bulk = None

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
    return room.desk(room.member(room.admit(nickname)))


def finish(desk, experiment):
    run = desk.start(experiment, None, 0)
    while not run.is_over:
        run.take_turn(InProcess(), desk.keeper.on_scored)
    desk.keeper.save(run)
    return run


def rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def own_digits(desk):
    digits = splits_of(small()).training[:300]
    return small(
        data={"name": desk.add_data(ImportedData.of(digits.inputs, digits.labels), "Mine")}
    )


@pytest.mark.parametrize("nickname", ["", " ", "x" * 25, "a\u202eb", "ANT", "teacher", "\uff21nt"])
def test_a_nickname_that_is_empty_hidden_or_taken_is_refused(room, nickname):
    room.admit("ant")
    with pytest.raises(PlaygroundError, match="nickname"):
        room.admit(nickname)


def test_one_learners_runs_and_data_are_out_of_anothers_reach(room):
    ant, bee = seat(room, "ant"), seat(room, "bee")
    run = finish(ant, own_digits(ant))
    for id in run.id, f"../../{ant.owner}/runs/{run.id}":
        with pytest.raises(PlaygroundError, match="no run"):
            bee.run(id)
    assert run.experiment.data.name in set(ant.data_sets()) - set(bee.data_sets())
    with pytest.raises(PlaygroundError, match="own data"):
        bee.start(run.experiment, None, 0)
    with pytest.raises(PlaygroundError, match="not on this computer"):
        splits_of(
            read_file(io.BytesIO(serialization.keras_file(run.model)), bee.data_name).experiment
        )
    bee.delete_data(run.experiment.data.name)
    assert run.experiment.data.name in ant.data_sets()


def test_the_teachers_data_reaches_learners_only_once_it_is_handed_out(room):
    ant, experiment = seat(room, "ant"), own_digits(room.desk(TEACHER))
    assert ant.with_own_data(experiment) != experiment
    room.hand_out(experiment)
    run = finish(ant, experiment)
    assert run.test_accuracy > 0.3
    assert (
        read_file(io.BytesIO(serialization.keras_file(run.model)), ant.data_name).experiment
        == experiment
    )


def test_a_challenge_ranks_by_validation_and_hides_the_test_scores_until_it_ends(room):
    ant, bee = seat(room, "=1+1"), seat(room, "bee;@x")
    room.set_challenge(small(), most_parameters=1300)
    weak, good = finish(bee, small(epochs=1)), finish(ant, small(epochs=6))
    finish(ant, small(epochs=1))
    finish(bee, small([{"kind": "dense", "units": 64}], epochs=20))  # too large
    finish(bee, small(epochs=20, seed=1))  # it trained on the others' validation samples
    assert ant.test_accuracy(good) is None
    assert {row["test_accuracy"] for row in rows(results.runs_csv(room))} == {""}
    during = rows(results.challenges_csv(room))
    assert [(row["nickname"], row["test_accuracy"]) for row in during] == [
        ("'=1+1", ""),
        ("bee;'@x", ""),
    ]
    assert float(during[1]["validation_accuracy"]) == weak.validation_accuracy

    room.end_challenge()
    after = rows(results.challenges_csv(Classroom(Idle())))  # as after a restart
    assert float(after[0]["test_accuracy"]) == ant.test_accuracy(good)


def test_each_limit_is_named_when_it_is_reached(room, monkeypatch):
    ant = seat(room, "ant")
    with pytest.raises(PlaygroundError, match="the limit is 1,000,000"):
        ant.start(small([{"kind": "dense", "units": 1000}] * 2), None, 0)
    with pytest.raises(PlaygroundError, match="one sample takes"):
        ant.start(small([{"kind": "conv", "filters": 200, "padding": "same"}] * 2), None, 0)
    paused = ant.start(small(), None, 0, paused=True)
    paused.take_turn(InProcess())
    ant.start_race("Race", [("a", small())] * 8, None, 0)
    for action in lambda: ant.start(small(), None, 0), lambda: ant.set_going(paused, Run.resume):
        with pytest.raises(PlaygroundError, match="8 runs training at once"):
            action()
    monkeypatch.setattr(limits, "IN_CLASS", replace(limits.IN_CLASS, disk_bytes=30_000))
    with pytest.raises(PlaygroundError, match="your share of the disk"):
        own_digits(ant)
    assert own_digits(seat(room, "bee"))


def test_a_removed_learner_leaves_nothing_behind(room, home):
    key = room.admit("ant")
    ant = room.desk(room.member(key))
    finish(ant, own_digits(ant))
    room.remove(ant.member)
    assert room.member(key) is None and not ant.folder.exists() and not list(home.rglob("*.npz"))
