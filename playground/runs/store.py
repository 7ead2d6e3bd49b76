"""Every run, on disk: a folder of files for each, and an index of them all.

The app and any number of commands can use the store at once. Whoever trains a run holds its lock,
which the system lets go of if that process is killed.
"""

import os
import shutil
import sqlite3
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar
from weakref import WeakKeyDictionary

from filelock import BaseFileLock, FileLock, Timeout

from playground import paths
from playground.errors import PlaygroundError
from playground.runs import checkpoints, index
from playground.runs.checkpoints import DAMAGE, TooNewError
from playground.runs.index import Index, Summary
from playground.runs.run import Run, Status

T = TypeVar("T")
PROBE_SECONDS = 0.1  # another process may hold a lock this long, just to see whether it is free


class DiskError(PlaygroundError):
    """The store cannot be written to just now."""


class DamagedError(PlaygroundError):
    """A run's checkpoint cannot be read."""


class Store:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or paths.folder("runs")
        self.folder.mkdir(exist_ok=True)
        self._guard = threading.RLock()
        self._locks: dict[str, BaseFileLock] = {}
        self._versions: WeakKeyDictionary[Run, object] = WeakKeyDictionary()  # as last seen on disk
        self._data_version: int | None = None  # of the data sets, when the index last caught up

    def summaries(self, most: int = -1) -> list[Summary]:
        """The newest first."""
        return [
            replace(each, status=Status.TRAINING)
            if each.status is Status.PAUSED and self.is_locked_elsewhere(each.id)
            else each
            for each in self._query(lambda index: index.summaries(most))
        ]

    def total_bytes(self) -> int:
        return self._query(Index.total_bytes)

    def next_number(self) -> int:
        return self._query(Index.next_number)

    def has(self, id: str) -> bool:
        return id.isascii() and id.isalnum() and len(id) < 64 and self._checkpoint(id).exists()

    def load(self, id: str) -> Run:
        while self.has(id):
            version = self._version(id)
            try:
                run = checkpoints.read(self.folder / id)
            except DAMAGE:
                if version != self._version(id):
                    continue  # another process saved it while we read
                raise DamagedError(
                    "The files of run {id} are damaged, so it cannot be opened. "
                    "Other runs are not affected. You can delete it on the Runs page.",
                    id=id,
                ) from None
            self._versions[run] = version
            return run
        raise PlaygroundError("There is no run {id}. It may have been deleted.", id=id)

    def is_current(self, run: Run) -> bool:
        """False if another process has changed the run since we read or wrote it."""
        return run.id in self._locks or self._versions.get(run) == self._version(run.id)

    def is_locked_elsewhere(self, id: str) -> bool:
        if id in self._locks or not (path := self.folder / id / "lock").exists():
            return False
        with self._guard, suppress(OSError):  # on a read-only disk, nobody trains
            try:
                with FileLock(path, timeout=0):
                    pass
            except Timeout:
                return id not in self._locks
        return False

    def claim(self, run: Run) -> None:
        """Take the sole right to change a run, until `release`."""
        with self._guard:
            if run.id in self._locks:
                return
            if self.is_current(run):  # asked first too, since locking makes the run's folder
                self._lock(run.id)
                if self._versions.get(run) == self._version(run.id):
                    return
                self.release(run.id)
            raise PlaygroundError("Another program has just changed this run. Try again.")

    def release(self, id: str) -> None:
        with self._guard:
            if lock := self._locks.pop(id, None):
                lock.release()

    def save(self, run: Run) -> None:
        """It stays claimed."""
        with self._guard:
            self.claim(run)
            try:
                with run.lock:
                    checkpoints.write(run, self.folder / run.id)
                summary = Summary.of(run, self._saved(run.id), self._bytes(run.id))
            except OSError as error:
                raise self._cannot_write(error) from None
            finally:
                self._versions[run] = self._version(run.id)
            self._query(lambda index: index.put(summary))

    def delete(self, id: str) -> None:
        with self._guard:
            if id not in self._locks and self.has(id):
                self._lock(id)
            try:
                self._checkpoint(id).unlink(missing_ok=True)
            except OSError as error:
                raise self._cannot_write(error) from None
            finally:
                self.release(id)
            shutil.rmtree(self.folder / id, ignore_errors=True)
            self._query(lambda index: index.remove(id))

    def _lock(self, id: str) -> None:
        lock = FileLock(self.folder / id / "lock", thread_local=False)
        try:
            (self.folder / id).mkdir(exist_ok=True)  # but never its parents, once they are deleted
            lock.acquire(PROBE_SECONDS, poll_interval=0.01)
        except Timeout:
            raise PlaygroundError("Another program is training this run. Wait for it.") from None
        except OSError as error:
            raise self._cannot_write(error) from None
        self._locks[id] = lock

    def _checkpoint(self, id: str) -> Path:
        return self.folder / id / checkpoints.CHECKPOINT

    def _saved(self, id: str) -> int:
        return self._checkpoint(id).stat().st_mtime_ns

    def _bytes(self, id: str) -> int:
        return sum(file.stat().st_size for file in (self.folder / id).glob("[!.]*.npz"))

    def _version(self, id: str) -> object:
        with suppress(FileNotFoundError):
            status = self._checkpoint(id).stat()
            return status.st_ino, status.st_mtime_ns
        return None

    def _cannot_write(self, error: Exception) -> DiskError:
        return DiskError(
            "Could not write in {folder} ({reason}). Free some disk space, or check the folder.",
            folder=str(self.folder),
            reason=getattr(error, "strerror", None) or str(error),
        )

    def _query(self, question: Callable[[Index], T]) -> T:
        path = self.folder / "index.sqlite"
        for may_rebuild in True, False:
            try:
                with index.opened(path) as opened:
                    with suppress(sqlite3.OperationalError):  # a full disk can still be read
                        self._catch_up(opened)
                    return question(opened)
            except (sqlite3.DatabaseError, OSError) as error:
                failure = error
                if isinstance(error, sqlite3.OperationalError | OSError) or not may_rebuild:
                    break
                path.unlink(missing_ok=True)  # damaged; it holds nothing that the folders do not
        raise self._cannot_write(failure) from None

    def _catch_up(self, index: Index) -> None:
        """Follow the folders, which a kill, a hand or a restored data set may have changed."""
        listed, present = index.versions(), set(os.listdir(self.folder))  # noqa: PTH208
        for id in set(listed) - present:
            index.remove(id)
        # Looking at every run is too slow for every page. So that is done at first, and whenever
        # data has come or gone, which may make a run readable.
        data_version = paths.folder("data").stat().st_mtime_ns
        known = set(listed) if data_version == self._data_version else set()
        for id in present - known - set(self._locks):
            if self.has(id) and listed.get(id) != self._saved(id):
                index.put(self._summary_from_disk(id))
        self._data_version = data_version

    def _summary_from_disk(self, id: str) -> Summary:
        saved, size = self._saved(id), self._bytes(id)
        try:
            return Summary.of(self.load(id), saved, size)
        except DamagedError:
            status = Status.DAMAGED
        except TooNewError:
            status = Status.TOO_NEW
        except PlaygroundError:
            status = Status.NO_DATA
        return Summary(id, id, status, saved, size)
