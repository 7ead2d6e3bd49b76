"""The user's data folder, and a safe way to write files."""

import os
import re
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from platformdirs import user_data_path

from playground.errors import PlaygroundError
from playground.limits import in_classroom

SHARED_WITH_CLASS = ("downloads", "lessons")
DRAFT = re.compile(r"\.draft-(?P<pid>\d{1,9})-\d+-.+")
RETRY_SECONDS = (0.01, 0.03, 0.1, 0.3, 0.5, 1, 1)


def folder(name: str = "") -> Path:
    """A folder among the user's data, made on first use. A class has its own, apart from these."""
    home = Path(os.environ.get("PLAYGROUND_HOME") or user_data_path("neural-playground", False))
    if in_classroom() and name not in SHARED_WITH_CLASS:
        home /= "classroom"
    try:
        (home / name).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PlaygroundError(
            "Cannot make the data folder {path}: {reason}. "
            "Set PLAYGROUND_HOME to a folder that you can write to.",
            path=str(home / name),
            reason=error.strerror,
        ) from None
    return home.resolve() / name


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a path to write to, which takes the place of `path` only once it is whole.

    It makes no folder, so a late save cannot bring back one that has been deleted.
    """
    _remove_abandoned(path.parent.glob(".draft-*"))
    draft = path.with_name(f".draft-{os.getpid()}-{threading.get_ident()}-{path.name}")
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        move(draft, path)
    finally:
        with suppress(OSError):
            draft.unlink()


def move(source: Path, target: Path) -> None:
    """Windows refuses while a reader or a virus scanner has either file open, so this waits."""
    for seconds in RETRY_SECONDS:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(seconds)
    source.replace(target)


def remove_abandoned_drafts() -> None:
    """From the whole data folder: what processes left that were killed while they saved."""
    with suppress(OSError):  # a folder may be deleted while it is searched
        _remove_abandoned(folder().rglob(".draft-*"))


def _remove_abandoned(drafts: Iterable[Path]) -> None:
    for draft in drafts:
        if (name := DRAFT.fullmatch(draft.name)) and not psutil.pid_exists(int(name["pid"])):
            with suppress(OSError):
                draft.unlink()
