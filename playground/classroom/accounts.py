"""One person's lab within a class, where the teacher's data and challenges reach into it."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from playground import paths
from playground.classroom.challenge import Entry
from playground.classroom.roster import Member
from playground.data import user_datasets
from playground.data.dataset import DataSet
from playground.data.sizing import architecture_of
from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.runs.run import Run, Status
from playground.runs.user_runs import Lab
from playground.runs.worker_pool import WorkerPool

if TYPE_CHECKING:
    from playground.classroom.classroom import Classroom

AWAY_AFTER_SECONDS = 60


class Desk(Lab):
    def __init__(self, room: Classroom, member: Member, workshop: WorkerPool) -> None:
        super().__init__(workshop, paths.folder(f"people/{member.id}"), owner=member.id)
        self._room, self.member = room, member
        self.keeper.on_scored = self._enter
        self.page, self.seen_at = "", -float("inf")

    @property
    def whereabouts(self) -> str:
        return self.page if time.monotonic() < self.seen_at + AWAY_AFTER_SECONDS else "away"

    def expect(self, experiment: Experiment) -> None:
        """With everyone editing at once, compiling ahead would only wear the trainers out."""

    def data_sets(self) -> dict[str, DataSet]:
        given = {name: user_datasets.find(name) for name in sorted(self._room.shared_data())}
        return super().data_sets() | {name: each for name, each in given.items() if each}

    def data_name(self, name: str) -> str:
        return name if name in self._room.shared_data() else super().data_name(name)

    def delete_data(self, name: str) -> None:
        if name in self._room.shared_data():
            raise PlaygroundError("It was given to the class, whose runs need it, so it must stay.")
        super().delete_data(name)

    def hides_test(self, data: str) -> bool:
        challenge = self._room.challenge
        if challenge is None or not challenge.is_open:
            return False
        return user_datasets.renamed_for("", data) == user_datasets.renamed_for(
            "", challenge.start.data.name
        )

    def clear(self) -> None:
        for summary in self.store.summaries():
            self.delete(summary.id)
        for name in user_datasets.everything(self.owner):
            super().delete_data(name)

    def _enter(self, run: Run) -> None:
        challenge = self._room.challenge
        if challenge and challenge.admits(run) and run.ending is Status.FINISHED:
            entry = Entry(
                validation_accuracy=run.validation_accuracy or 0,
                test_accuracy=run.test_accuracy or 0,
                parameters=architecture_of(run.experiment).parameters,
            )
            self._room.enter(challenge, self.member, entry)
