"""What runs on a Dask worker. Data is sent to it once, and stays in its own data folder."""

import pickle
import threading
from pathlib import Path
from typing import NamedTuple

from playground import paths
from playground.workers import rpc

_one_at_a_time = threading.Lock()  # however many threads the worker was started with


class MissingFiles(NamedTuple):
    worker: str


def answer(call: bytes, files: list[str]) -> object:
    if missing(files):
        from distributed import get_worker

        return MissingFiles(get_worker().address)
    with _one_at_a_time:
        return rpc.outcome_of(pickle.loads(call))


def missing(files: list[str]) -> list[str]:
    return [name for name in files if not _path(name).exists()]


def store(name: str, content: bytes) -> None:
    with paths.replacing(_path(name)) as draft:
        draft.write_bytes(content)


def _path(name: str) -> Path:
    folder, file = name.split("/")
    return paths.folder(folder) / file
