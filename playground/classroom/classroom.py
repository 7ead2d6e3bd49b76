"""The class: letting people in, and what the teacher can do."""

import secrets
import shutil
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

from playground import paths
from playground.classroom.accounts import Desk
from playground.classroom.challenge import Challenge, Entry
from playground.classroom.roster import Member, Roster, fingerprint, new_code
from playground.data import sizing
from playground.data.splits import splits_of
from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.runs.worker_pool import WorkerPool

TEACHER = Member(id="teacher", nickname="Teacher")
MOST_LEARNERS = 500
LONGEST_NICKNAME = 24


class Classroom:
    def __init__(self, workshop: WorkerPool) -> None:
        self._workshop, self._path = workshop, paths.folder() / "class.json"
        self._lock = threading.RLock()
        self._desks: dict[str, Desk] = {}
        self.register = Roster.read(self._path)
        self.register.write(self._path)

    @property
    def learners(self) -> list[Member]:
        return list(self.register.learners.values())

    @property
    def challenge(self) -> Challenge | None:
        return next(reversed(self.register.challenges), None)

    @property
    def notices(self) -> tuple[int, int, bool]:
        """It changes whenever the teacher has something new to tell everyone."""
        is_open = bool(self.challenge and self.challenge.is_open)
        return len(self.register.handouts), len(self.register.challenges), is_open

    def member(self, key: str) -> Member | None:
        """Whose browser holds this key."""
        if secrets.compare_digest(fingerprint(key), fingerprint(self.register.teacher_key)):
            return TEACHER
        return self.register.learners.get(fingerprint(key))

    def is_code(self, typed: str) -> bool:
        tidy = "".join(filter(str.isalnum, typed.upper()))
        return secrets.compare_digest(fingerprint(tidy), fingerprint(self.register.code))

    def admit(self, nickname: str) -> str:
        """Returns the key for the new learner's browser."""
        nickname = " ".join(unicodedata.normalize("NFKC", nickname).split())
        if not 0 < len(nickname) <= LONGEST_NICKNAME or not nickname.isprintable():
            raise PlaygroundError(
                f"Choose a nickname of 1 to {LONGEST_NICKNAME} letters, digits or signs."
            )
        with self._changing() as register:
            if len(register.learners) >= MOST_LEARNERS:
                raise PlaygroundError("The class is full. Ask the teacher to make room.")
            if nickname.casefold() in (m.nickname.casefold() for m in (TEACHER, *self.learners)):
                raise PlaygroundError("Someone has that nickname already. Choose another.")
            key, member = (
                secrets.token_urlsafe(),
                Member(id=secrets.token_hex(4), nickname=nickname),
            )
            register.learners = register.learners | {fingerprint(key): member}
        return key

    def desk(self, member: Member) -> Desk:
        with self._lock:
            if member.id not in self._desks:
                self._desks[member.id] = Desk(self, member, self._workshop)
            return self._desks[member.id]

    def remove(self, learner: Member) -> None:
        """With all their runs, data and drawings."""
        desk = self.desk(learner)
        with self._changing() as register:
            register.learners = {
                k: each for k, each in register.learners.items() if each != learner
            }
            for each in register.challenges:
                each.entries = {id: entry for id, entry in each.entries.items() if id != learner.id}
            del self._desks[learner.id]
        desk.clear()
        shutil.rmtree(desk.folder, ignore_errors=True)

    def change_code(self) -> None:
        with self._changing() as register:
            register.code = new_code()

    def hand_out(self, experiment: Experiment) -> None:
        _check(experiment)
        with self._changing() as register:
            register.handouts.append(experiment)
        self._workshop.scheduler.expect(experiment)

    def set_challenge(self, start: Experiment, most_parameters: int) -> None:
        _check(start)
        self.end_challenge()
        with self._changing() as register:
            register.challenges.append(Challenge(start=start, most_parameters=most_parameters))

    def end_challenge(self) -> None:
        with self._changing():
            if self.challenge:
                self.challenge.is_open = False

    def enter(self, challenge: Challenge, learner: Member, entry: Entry) -> None:
        with self._changing():
            if learner in self.learners:
                challenge.enter(learner.id, entry)

    def shared_data(self) -> set[str]:
        """The names of the data sets that the teacher has given to everyone."""
        given = [*self.register.handouts, *(each.start for each in self.register.challenges)]
        return {experiment.data.name for experiment in given}

    @contextmanager
    def _changing(self) -> Iterator[Roster]:
        with self._lock:
            yield self.register
            try:
                self.register.write(self._path)
            except OSError as error:
                raise PlaygroundError(
                    f"The class could not be saved ({error.strerror}). Free some disk space."
                ) from None


def _check(experiment: Experiment) -> None:
    """Thirty people should not each find out that it cannot be trained."""
    sizing.check(experiment)
    splits_of(experiment)
