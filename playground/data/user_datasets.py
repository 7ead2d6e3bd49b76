"""The user's own data sets, stored so that their runs outlive the files they came from."""

import hashlib
import json
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, Field, PositiveInt

from playground import paths
from playground.data.dataset import DataSet, Kind
from playground.data.samples import Samples, TrainAndTest
from playground.errors import PlaygroundError
from playground.locale import Message, in_english

FORMAT = 1
NAME = re.compile("(own-[0-9a-f]{12})(-[0-9a-z]{1,12})?")  # its content's hash, and its owner


class Description(BaseModel):
    title: str = Field(max_length=200)
    kind: Kind
    shape: tuple[PositiveInt, ...]
    classes: tuple[str, ...]
    size: PositiveInt
    brightest: PositiveInt
    features: tuple[str, ...]
    label: str = ""


def is_own(name: str) -> bool:
    return NAME.fullmatch(name) is not None


def renamed_for(owner: str, name: str) -> str:
    """What this data is called among that person's. Outside a class, the owner is ""."""
    match = NAME.fullmatch(name)
    return f"{match[1]}-{owner}".rstrip("-") if match else name


def description(source: DataSet) -> dict[str, Any]:
    fields = {name: getattr(source, name) for name in Description.model_fields}
    return fields | {"title": in_english(source.title)}


def name_for(about: Description, train: Samples, test: Samples) -> str:
    """From the content alone, so that the same data has the same name on every computer."""
    digest = hashlib.sha256(about.model_dump_json(exclude={"title"}).encode())
    for array in (train.inputs, train.labels, test.inputs, test.labels):
        digest.update(np.ascontiguousarray(array).data)
    return f"own-{digest.hexdigest()[:12]}"


def store(about: Description, train: Samples, test: Samples, owner: str = "") -> str:
    name = renamed_for(owner, name_for(about, train, test))
    arrays = {
        "x_train": train.inputs,
        "y_train": train.labels,
        "x_test": test.inputs,
        "y_test": test.labels,
    }
    try:
        with paths.replacing(_path(name, "npz")) as draft:
            np.savez(draft, allow_pickle=False, **arrays)
        remember(name, about.model_dump())
    except OSError as error:
        raise PlaygroundError(
            "Could not store the data ({reason}). Free some disk space.", reason=error.strerror
        ) from None
    return name


def remember(name: str, about: dict[str, Any]) -> None:
    """Note what a data set is like. That is enough for a model of it to predict."""
    if not find(name):
        checked = Description.model_validate(about).model_dump()
        with paths.replacing(_path(name, "json")) as draft:
            draft.write_text(json.dumps({"format": FORMAT, **checked}))


def find(name: str) -> DataSet | None:
    try:
        return _described(_path(name, "json")) if is_own(name) else None
    except (OSError, ValueError):
        return None


def everything(owner: str) -> dict[str, DataSet]:
    pattern = f"own-{'?' * 12}-{owner}".rstrip("-") + ".json"
    found = {path.stem: find(path.stem) for path in sorted(paths.folder("data").glob(pattern))}
    return {name: each for name, each in found.items() if each and each.is_here}


def _path(name: str, suffix: str) -> Path:
    return paths.folder("data") / f"{name}.{suffix}"


@lru_cache(maxsize=256)
def _described(path: Path) -> DataSet:
    arrays = path.with_suffix(".npz")
    about = dict(Description.model_validate_json(path.read_bytes()))
    return DataSet(
        credit=Message("Your own data."), load=lambda *_: _arrays(arrays), stored_at=arrays, **about
    )


@lru_cache(maxsize=3)
def _arrays(path: Path) -> TrainAndTest:
    with np.load(path, allow_pickle=False) as file:
        return Samples(file["x_train"], file["y_train"]), Samples(file["x_test"], file["y_test"])
