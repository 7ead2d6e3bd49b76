"""Every run, on disk: a folder of files for each, and an SQLite index for listing them quickly.

The app and any number of commands can use the store at once. Whoever trains a run holds its lock,
which the system lets go of if that process is killed.
"""

import json
import shutil
import sqlite3
import threading
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import astuple, dataclass, fields
from pathlib import Path
from weakref import WeakKeyDictionary

from filelock import BaseFileLock, FileLock, Timeout

from playground import paths
from playground.data.sizing import architecture_of
from playground.errors import PlaygroundError
from playground.runs import checkpoints
from playground.runs.run import Run

UNFINISHED = "Unfinished"  # paused, or being trained by some process
DAMAGE = (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile)


class DiskError(PlaygroundError):
    """The store cannot be written to just now."""


@dataclass(frozen=True)
class Summary:
    """A row of the index."""

    id: str
    name: str
    created: float
    data: str
    status: str
    epochs: float
    parameters: int
    validation_accuracy: float | None
    test_accuracy: float | None
    seconds: float
    bytes: int
    race: str  # JSON; see Run.race
    saved: int  # when the checkpoint that this sums up was written

    @classmethod
    def of_damaged(cls, id: str, saved: int) -> "Summary":
        return cls(id, id, 0, "", "Damaged", 0, 0, None, None, 0, 0, "null", saved)


class Store:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or paths.folder("runs")
        self.folder.mkdir(exist_ok=True)
        self._guard = threading.RLock()
        self._locks: dict[str, BaseFileLock] = {}
        self._versions: WeakKeyDictionary[Run, object] = WeakKeyDictionary()  # as last seen on disk
        self._is_indexed = False

    def summaries(self, most: int = -1) -> list[Summary]:
        """The newest first."""
        with self._index() as index:
            rows = index.execute("SELECT * FROM runs ORDER BY created DESC LIMIT ?", [most])
            return [Summary(*row) for row in rows]

    def total_bytes(self) -> int:
        with self._index() as index:
            return int(index.execute("SELECT TOTAL(bytes) FROM runs").fetchone()[0])

    def next_number(self) -> int:
        with self._index() as index:
            return index.execute("INSERT INTO numbers DEFAULT VALUES").lastrowid or 1

    def has(self, id: str) -> bool:
        return id.isascii() and id.isalnum() and len(id) < 64 and self._checkpoint(id).exists()

    def load(self, id: str) -> Run:
        if not self.has(id):
            raise PlaygroundError(f"There is no run {id}. It may have been deleted.")
        while True:
            version = self._version(id)
            try:
                run = checkpoints.read(self.folder / id)
            except DAMAGE:
                if version != self._version(id):
                    continue  # another process saved it while we read
                raise PlaygroundError(
                    f"The files of run {id} are damaged, so it cannot be opened. "
                    "Other runs are not affected. You can delete it on the Runs page."
                ) from None
            self._versions[run] = version
            return run

    def is_current(self, run: Run) -> bool:
        """False if another process has changed the run since we read or wrote it."""
        with self._guard:
            return self._versions.get(run) == self._version(run.id)

    def claim(self, run: Run) -> None:
        """Take the sole right to change a run, until it is saved at rest."""
        with self._guard:
            if run.id not in self._locks:
                self._lock(run.id)
                if not self.is_current(run):
                    self.release(run.id)
                    raise PlaygroundError("Another program has just changed this run. Try again.")

    def release(self, id: str) -> None:
        with self._guard:
            if lock := self._locks.pop(id, None):
                lock.release()

    def save(self, run: Run) -> None:
        with self._guard:
            self.claim(run)
            try:
                with run.lock:
                    checkpoints.write(run, self.folder / run.id)
            except OSError as error:
                raise self._cannot_write(error) from None
            finally:
                self._versions[run] = self._version(run.id)
            with self._index() as index:
                self._list(index, self._summary(run))
            if run.is_at_rest:
                self.release(run.id)

    def delete(self, id: str) -> None:
        with self._guard:
            if id not in self._locks:
                self._lock(id)
            self._checkpoint(id).unlink(missing_ok=True)
            self.release(id)
            shutil.rmtree(self.folder / id, ignore_errors=True)
            with self._index() as index:
                index.execute("DELETE FROM runs WHERE id = ?", [id])

    def _lock(self, id: str) -> None:
        lock = FileLock(self.folder / id / "lock", thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise PlaygroundError("Another program is training this run. Wait for it.") from None
        except OSError as error:
            raise self._cannot_write(error) from None
        self._locks[id] = lock

    def _checkpoint(self, id: str) -> Path:
        return self.folder / id / checkpoints.CHECKPOINT

    def _saved(self, id: str) -> int:
        return self._checkpoint(id).stat().st_mtime_ns

    def _version(self, id: str) -> object:
        with suppress(FileNotFoundError):
            status = self._checkpoint(id).stat()
            return status.st_ino, status.st_mtime_ns
        return None

    def _cannot_write(self, error: Exception) -> DiskError:
        reason = getattr(error, "strerror", None) or error
        return DiskError(f"Could not write in {self.folder} ({reason}). Free some disk space.")

    def _summary(self, run: Run) -> Summary:
        return Summary(
            run.id,
            run.name,
            run.created,
            run.experiment.data.name,
            run.outcome or run.ending or UNFINISHED,
            run.step / run.steps_per_epoch,
            architecture_of(run.experiment).parameters,
            run.validation_accuracy,
            run.test_accuracy,
            run.seconds,
            sum(file.stat().st_size for file in (self.folder / run.id).iterdir()),
            json.dumps(run.race),
            self._saved(run.id),
        )

    def _list(self, index: sqlite3.Connection, summary: Summary) -> None:
        index.execute(
            f"REPLACE INTO runs VALUES ({', '.join('?' * len(fields(Summary)))})", astuple(summary)
        )

    @contextmanager
    def _index(self) -> Iterator[sqlite3.Connection]:
        path = self.folder / "index.sqlite"
        try:
            with self._guard:
                if not self._is_indexed or not path.exists():
                    try:
                        self._catch_up(path)
                    except sqlite3.OperationalError:
                        raise
                    except sqlite3.DatabaseError:
                        path.unlink()  # it is damaged, and holds nothing that the folders do not
                        self._catch_up(path)
            with closing(sqlite3.connect(path, timeout=20)) as index, index:
                yield index
        except sqlite3.DatabaseError as error:
            self._is_indexed = False
            raise self._cannot_write(error) from None

    def _catch_up(self, path: Path) -> None:
        """List each run that the index is behind on, as after a kill between the two writes."""
        columns = ", ".join(field.name for field in fields(Summary))
        with closing(sqlite3.connect(path, timeout=20)) as index, index:
            index.execute(f"CREATE TABLE IF NOT EXISTS runs ({columns}, PRIMARY KEY (id))")
            index.execute("CREATE TABLE IF NOT EXISTS numbers (number INTEGER PRIMARY KEY)")
            listed = dict(index.execute("SELECT id, saved FROM runs"))
            for folder in self.folder.iterdir():
                if self.has(folder.name) and listed.get(folder.name) != self._saved(folder.name):
                    try:
                        summary = self._summary(self.load(folder.name))
                    except PlaygroundError:
                        summary = Summary.of_damaged(folder.name, self._saved(folder.name))
                    self._list(index, summary)
        self._is_indexed = True
