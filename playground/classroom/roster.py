"""Who is in the class and what has been set for them, as it is stored in classroom/class.json."""

import hashlib
import secrets
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from playground.classroom.challenge import Challenge
from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.paths import replacing

CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # none that a projector could confuse
CODE_LENGTH = 10  # 49 bits


def new_code() -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))


def fingerprint(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


class Member(BaseModel):
    id: str
    nickname: str


class Roster(BaseModel):
    format: Literal[1, 2] = 2
    code: str = Field(default_factory=new_code)
    teacher_key: str = Field(default_factory=secrets.token_urlsafe)
    learners: dict[str, Member] = {}  # by the fingerprint of the key in their browser
    handouts: list[Experiment] = []
    challenges: list[Challenge] = []

    @classmethod
    def read(cls, path: Path) -> "Roster":
        try:
            return cls.model_validate_json(path.read_bytes()) if path.exists() else cls()
        except ValueError:
            raise PlaygroundError(
                "{path} is damaged, or is from a newer Neural Playground. Upgrade, "
                "or move that file away to start a new class.",
                path=str(path),
            ) from None

    def write(self, path: Path) -> None:
        with replacing(path) as draft:
            draft.touch(0o600)  # it holds the teacher's key
            draft.write_text(
                self.model_copy(update={"format": 2}).model_dump_json(), encoding="utf-8"
            )
