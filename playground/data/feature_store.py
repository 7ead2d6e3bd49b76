"""What a pretrained network has made of each picture of a data set, so that it looks only once.

A picture is known by a hash of its pixels. The file lies beside the data, and is deleted with it.
"""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np

from playground import paths
from playground.data import user_datasets
from playground.errors import PlaygroundError

Features = dict[bytes, np.ndarray]  # by picture
EARLIER_SETS = 3  # of the same person, which more photos have probably been added to


def digest(pixels: np.ndarray) -> bytes:
    as_bytes = pixels.astype(np.uint8, copy=False)
    same = as_bytes if as_bytes is pixels or np.array_equal(as_bytes, pixels) else pixels
    return hashlib.sha256(np.ascontiguousarray(same).data).digest()[:16]


def known(data: str, network: str) -> set[bytes]:
    with _opened(data) as table:
        return {
            row[0]
            for row in table.execute("SELECT picture FROM features WHERE network = ?", [network])
        }


def read(data: str, network: str, pictures: Iterable[bytes]) -> Features:
    """Those of them that it has."""
    if not _path(data).exists():
        return {}
    query = "SELECT picture, vector FROM features WHERE network = ? AND picture = ?"
    with _opened(data) as table:
        rows = (table.execute(query, [network, picture]).fetchone() for picture in pictures)
        return {row[0]: np.frombuffer(row[1], np.float32) for row in rows if row}


def read_from_earlier_sets(data: str, network: str, pictures: list[bytes]) -> Features:
    found: Features = {}
    if (owner := user_datasets.owner_of(data)) is not None:
        for other in [*user_datasets.everything(owner)][-EARLIER_SETS - 1 :]:
            found |= read(other, network, pictures) if other != data else {}
    return found


def write(data: str, network: str, features: Mapping[bytes, np.ndarray]) -> None:
    rows = [(network, picture, each.tobytes()) for picture, each in features.items()]
    with _opened(data) as table:
        table.executemany("REPLACE INTO features VALUES (?, ?, ?)", rows)


def _path(data: str) -> Path:
    return paths.folder("data") / f"{data}.features"


@contextmanager
def _opened(data: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(_path(data), timeout=20)) as table, table:
            table.execute(
                "CREATE TABLE IF NOT EXISTS features "
                "(network, picture, vector, PRIMARY KEY (network, picture))"
            )
            yield table
    except sqlite3.DatabaseError as error:
        if not isinstance(error, sqlite3.OperationalError):  # damaged, and it can be made again
            with suppress(OSError):
                _path(data).unlink()
        raise PlaygroundError(
            "The photos' features could not be kept ({reason}). Check the disk, and try again.",
            reason=str(error),
        ) from None
