"""The class: letting people in, and what the teacher can do."""

import secrets
import shutil
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from playground import paths
from playground.classroom.challenge import Challenge
from playground.classroom.roster import Member, Roster, fingerprint, new_code
from playground.data import pretrained_files, sizing, user_datasets
from playground.data.splits import splits_of
from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.locale import Message
from playground.runs.account import Account
from playground.runs.run import Run, Status
from playground.runs.worker_pool import WorkerPool

TEACHER = Member(id="teacher", nickname="Teacher")
MOST_LEARNERS = 500
LONGEST_NICKNAME = 24
# Persian, Indic scripts and emoji need these, though they are invisible by themselves.
WITHOUT_JOINERS = str.maketrans("", "", "\u200c\u200d")


class Classroom:
    def __init__(self, workers: WorkerPool) -> None:
        self._workers, self._path = workers, paths.folder() / "class.json"
        self._lock = threading.RLock()
        self._accounts: dict[str, Account] = {}
        self.roster = Roster.read(self._path)
        self._save(self.roster)

    @property
    def learners(self) -> list[Member]:
        return list(self.roster.learners.values())

    @property
    def challenge(self) -> Challenge | None:
        """The latest."""
        return next(reversed(self.roster.challenges), None)

    @property
    def open_challenge(self) -> Challenge | None:
        return latest if (latest := self.challenge) and latest.is_open else None

    @property
    def notices(self) -> tuple[int, int, bool]:
        """It changes whenever the teacher has something new to tell everyone."""
        return len(self.roster.handouts), len(self.roster.challenges), bool(self.open_challenge)

    def member(self, key: str) -> Member | None:
        """Whose browser holds this key."""
        if secrets.compare_digest(fingerprint(key), fingerprint(self.roster.teacher_key)):
            return TEACHER
        return self.roster.learners.get(fingerprint(key))

    def is_code(self, typed: str) -> bool:
        tidy = "".join(filter(str.isalnum, typed.upper()))
        return secrets.compare_digest(fingerprint(tidy), fingerprint(self.roster.code))

    def admit(self, nickname: str) -> str:
        """Returns the key for the new learner's browser."""
        nickname = " ".join(unicodedata.normalize("NFKC", nickname).split())
        looks = _looks(nickname)
        if not (looks and looks.isprintable() and len(nickname) <= LONGEST_NICKNAME):
            raise PlaygroundError(
                "Choose a nickname of 1 to {most} letters, digits or signs.", most=LONGEST_NICKNAME
            )
        key, member = secrets.token_urlsafe(), Member(id=secrets.token_hex(4), nickname=nickname)
        with self._changing() as roster:
            if len(roster.learners) >= MOST_LEARNERS:
                raise PlaygroundError("The class is full. Ask the teacher to make room.")
            if looks in (_looks(each.nickname) for each in (TEACHER, *self.learners)):
                raise PlaygroundError("Someone has that nickname already. Choose another.")
            roster.learners[fingerprint(key)] = member
        return key

    def account(self, member: Member) -> Account:
        with self._lock:
            if member.id not in self._accounts:
                if member != TEACHER and member not in self.learners:
                    raise PlaygroundError("That learner has just been removed from the class.")
                self._accounts[member.id] = Account(
                    self._workers,
                    paths.folder(f"people/{member.id}"),
                    member.id,
                    self._shared_data,
                    self._secret_data,
                    partial(self._enter, member),
                )
            return self._accounts[member.id]

    def remove(self, learner: Member) -> None:
        """With all their runs, data and drawings."""
        account = self.account(learner)
        with self._changing() as roster:
            roster.learners = {
                key: each for key, each in roster.learners.items() if each != learner
            }
            for each in roster.challenges:
                each.entries.pop(learner.id, None)
        self._accounts.pop(learner.id, None)
        for driver in account.runs.active.drivers:
            account.runs.delete(driver.run.id)
        user_datasets.delete_everything(learner.id)
        shutil.rmtree(account.folder, ignore_errors=True)

    def change_code(self) -> None:
        with self._changing() as roster:
            roster.code = new_code()

    def hand_out(self, experiment: Experiment) -> None:
        _check(experiment)
        with self._changing() as roster:
            roster.handouts.append(experiment)
        self._workers.scheduler.expect(experiment)

    def set_challenge(self, start: Experiment, most_parameters: int) -> None:
        _check(start)
        with self._changing() as roster:
            if self.open_challenge:
                raise PlaygroundError("A challenge is under way. End it first.")
            roster.challenges.append(Challenge(start=start, most_parameters=most_parameters))

    def end_challenge(self) -> None:
        with self._changing() as roster:
            for each in roster.challenges:
                each.is_open = False

    def _enter(self, member: Member, run: Run) -> None:
        with self._lock:
            counts = self.challenge and self.challenge.admits(run) and member in self.learners
            if counts and run.ending is Status.FINISHED:
                try:
                    with self._changing() as roster:
                        roster.challenges[-1].enter(member.id, run)
                except PlaygroundError as error:  # the run itself is none the worse
                    run.note = Message(
                        "It is not on the leaderboard. {reason}", reason=error.message
                    )

    def _shared_data(self) -> set[str]:
        """The names of the data sets that the teacher has given to everyone."""
        given = [*self.roster.handouts, *(each.start for each in self.roster.challenges)]
        return {experiment.data.name for experiment in given}

    def _secret_data(self) -> str | None:
        return challenge.start.data.name if (challenge := self.open_challenge) else None

    @contextmanager
    def _changing(self) -> Iterator[Roster]:
        """Gives a copy, which takes the roster's place only once it is on disk."""
        with self._lock:
            yield (changed := self.roster.model_copy(deep=True))
            self._save(changed)
            self.roster = changed

    def _save(self, roster: Roster) -> None:
        try:
            roster.write(self._path)
        except OSError as error:
            raise PlaygroundError(
                "The class could not be saved ({reason}). Free some disk space.",
                reason=error.strerror,
            ) from None


def _looks(nickname: str) -> str:
    return nickname.translate(WITHOUT_JOINERS).casefold().strip()


def _check(experiment: Experiment) -> None:
    """Thirty people should not each find out that it cannot be trained."""
    sizing.check(experiment)
    splits_of(experiment)
    if pretrained_files.missing(sizing.architecture_of(experiment).pretrained):
        raise PlaygroundError("Its backbone is not here yet. Download it on the Train page first.")
