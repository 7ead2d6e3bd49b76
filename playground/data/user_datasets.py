"""The user's own data sets, stored so that their runs outlive the files they came from.

Each is a description (.json) and its arrays (.npz). A model from another computer brings only the
description.
"""

import hashlib
import json
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BaseModel, Field, NonNegativeInt, PositiveInt

from playground import paths
from playground.data import caches
from playground.data.dataset import DataSet, Kind
from playground.data.names import LONGEST_NAME, one_line, without_controls
from playground.data.samples import Samples, TrainAndTest
from playground.errors import PlaygroundError
from playground.experiment.encoding import Feature
from playground.experiment.task import TASKS
from playground.locale import Message, in_english

FORMAT = 2
NAME = re.compile("(own-[0-9a-f]{12})(?:-([0-9a-z]{1,12}))?")  # its content's hash, and its owner

Printable = Annotated[str, AfterValidator(without_controls)]


class StoredFeature(BaseModel):
    """A plain column of numbers is stored as its name alone, as in format 1."""

    name: Printable
    categories: tuple[Printable, ...] = ()
    seen: tuple[NonNegativeInt, ...] = ()
    has_gaps: bool = False


class Description(BaseModel):
    title: Printable = Field(max_length=200)
    kind: Kind
    shape: tuple[PositiveInt, ...] = Field(min_length=1)
    classes: tuple[Printable, ...]
    size: PositiveInt
    brightest: PositiveInt
    features: tuple[Printable | StoredFeature, ...]
    label: Printable = ""
    task: Literal["classify", "regress"] = "classify"
    validation_size: NonNegativeInt = 0

    @classmethod
    def of(cls, source: DataSet) -> "Description":
        own = {
            "title": in_english(source.title),
            "features": [each.name if each.is_plain else vars(each) for each in source.features],
            "task": source.task.labelling.name,
            "classes": source.task.labelling.classes,
        }
        same = {name: getattr(source, name) for name in cls.model_fields if name not in own}
        return cls.model_validate(same | own)

    def data_set(self, arrays: Path) -> DataSet:
        features = tuple(
            Feature(each) if isinstance(each, str) else Feature(**dict(each))
            for each in (self.features if len(self.shape) == 1 else ())
        )
        if len(self.shape) == 1 and self.shape != (len(features),):
            raise ValueError(self.shape)
        return DataSet(
            credit=Message("Your own data."),
            load=lambda data, seed: _arrays(arrays),
            stored_at=arrays,
            features=features,
            task=TASKS[self.task](self.classes or (self.label,)),
            **self.model_dump(exclude={"features", "task", "classes"}),
        )


class _Header(BaseModel):
    """What a stored description says about itself. It is no part of the data's hash."""

    format: int = FORMAT
    added: float = 0  # when its arrays were first stored


class LaterFormatError(PlaygroundError):
    """What a later version wrote is neither read nor written over."""


def is_own(name: str) -> bool:
    return NAME.fullmatch(name) is not None


def owner_of(name: str) -> str | None:
    """None for built-in data."""
    return match[2] or "" if (match := NAME.fullmatch(name)) else None


def renamed_for(owner: str, name: str) -> str:
    """What this data is called among that person's. Outside a class, the owner is ""."""
    match = NAME.fullmatch(name)
    return f"{match[1]}-{owner}".rstrip("-") if match else name


def name_for(about: Description, train: Samples, test: Samples) -> str:
    """From the content alone, so that the same data has the same name on every computer."""
    later = ("task", "validation_size")  # while they have their defaults, it is as in format 1
    unsaid = {
        "title",
        *(n for n in later if getattr(about, n) == Description.model_fields[n].default),
    }
    digest = hashlib.sha256(about.model_dump_json(exclude=unsaid).encode())
    for array in (train.inputs, train.labels, test.inputs, test.labels):
        digest.update(np.ascontiguousarray(array).data)
    return f"own-{digest.hexdigest()[:12]}"


def load(name: str) -> DataSet:
    """The data set, or an error that says why it cannot be used."""
    return _read(name)[1]


def find(name: str) -> DataSet | None:
    with suppress(PlaygroundError):
        return load(name)
    return None


def everything(owner: str) -> dict[str, DataSet]:
    """All of one person's that can be trained on, the oldest first."""
    found = []
    for name in _names(owner):
        with suppress(PlaygroundError, FileNotFoundError):
            header, source = _read(name)
            found.append((header.added, _path(name, "npz").stat().st_mtime, name, source))
    return {name: source for *_, name, source in sorted(found)}


def store(about: Description, train: Samples, test: Samples, owner: str = "") -> str:
    """Data that is here already takes the new title, and is mended if it was damaged."""
    name = renamed_for(owner, name_for(about, train, test))
    arrays = {
        "x_train": train.inputs,
        "y_train": train.labels,
        "x_test": test.inputs,
        "y_test": test.labels,
    }
    if train.bursts is not None and test.bursts is not None:
        arrays |= {"bursts_train": train.bursts, "bursts_test": test.bursts}
    before = _header(name)
    header = before if before and load(name).is_here else _Header(added=time.time())
    # The arrays take their place last, so a failure never leaves them without a description.
    with _changing(), paths.replacing(_path(name, "npz")) as draft:
        np.savez(draft, allow_pickle=False, **arrays)
        _write(name, header, about)
    return name


def remember(name: str, about: dict[str, Any]) -> None:
    """Note what a data set is like. That is enough for a model of it to predict."""
    if not _header(name):
        with _changing():
            _write(name, _Header(), Description.model_validate(about))


def rename(name: str, title: str) -> None:
    header, source = _read(name)
    with _changing():
        _write(name, header, Description.of(replace(source, title=checked_title(title))))


def checked_title(title: str) -> str:
    if not (title := one_line(title)[:LONGEST_NAME]):
        raise PlaygroundError("The data needs a name. Type one.")
    return title


def delete(name: str) -> None:
    """Its arrays, its description, any half-written draft of them, and what is in memory."""
    if not is_own(name):
        raise PlaygroundError("Only your own data can be deleted.")
    caches.clear_all()
    with _changing():
        for path in list(paths.folder("data").glob(f"*{name}.*")):
            path.unlink(missing_ok=True)


def delete_everything(owner: str) -> None:
    """Also what `everything` does not list: damaged data, and descriptions without arrays."""
    for name in _names(owner):
        delete(name)


def _names(owner: str) -> set[str]:
    matches = (NAME.search(path.name) for path in paths.folder("data").iterdir())
    return {match[0] for match in matches if match and (match[2] or "") == owner}


def _path(name: str, suffix: str) -> Path:
    return paths.folder("data") / f"{name}.{suffix}"


@contextmanager
def _changing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PlaygroundError(
            "Could not change the stored data ({reason}). "
            "Check that the disk has room and can be written to.",
            reason=error.strerror,
        ) from None


def _write(name: str, header: _Header, about: Description) -> None:
    with paths.replacing(_path(name, "json")) as draft:
        draft.write_text(json.dumps(header.model_dump() | {"format": FORMAT} | about.model_dump()))


def _header(name: str) -> _Header | None:
    """None where there is no sound description, so that one may be written."""
    try:
        return _read(name)[0]
    except LaterFormatError:
        raise
    except PlaygroundError:
        return None


def _read(name: str) -> tuple[_Header, DataSet]:
    if not is_own(name) or not (path := _path(name, "json")).exists():
        raise PlaygroundError(
            "This is someone's own data, which is not on this computer. "
            "Add the same file on the Data page."
        )
    try:
        # The file is read every time, as another process may have changed it.
        return _parsed(path.read_bytes(), path.with_suffix(".npz"))
    except (OSError, ValueError):
        raise PlaygroundError(
            "The description of this data is damaged. Add the same file again on the Data page."
        ) from None


@caches.cached(256)
def _parsed(content: bytes, arrays: Path) -> tuple[_Header, DataSet]:
    header = _Header.model_validate_json(content)
    if header.format > FORMAT:
        raise LaterFormatError("This data is from a newer Neural Playground. Upgrade to open it.")
    return header, Description.model_validate_json(content).data_set(arrays)


@caches.cached(3)
def _arrays(path: Path) -> TrainAndTest:
    """A name is a hash of these, so they cannot change under it."""
    with path.open("rb") as opened, np.load(opened, allow_pickle=False) as file:
        train, test = (
            Samples(file[f"x_{part}"], file[f"y_{part}"], file.get(f"bursts_{part}"))
            for part in ("train", "test")
        )
    return train, test
