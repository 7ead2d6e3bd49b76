"""The user's data folder, and a safe way to write files."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path

from playground.limits import in_classroom

SHARED_WITH_CLASS = ("downloads", "lessons")


def folder(name: str = "") -> Path:
    """A folder among the user's data, made on first use. A class has its own, apart from these."""
    home = Path(os.environ.get("PLAYGROUND_HOME") or user_data_path("neural-playground", False))
    if in_classroom() and name not in SHARED_WITH_CLASS:
        home /= "classroom"
    path = home.resolve() / name
    path.mkdir(parents=True, exist_ok=True)
    return path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a path to write to, which takes the place of `path` only once it is whole."""
    draft = path.with_name(f".draft-{os.getpid()}-{threading.get_ident()}-{path.name}")
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
