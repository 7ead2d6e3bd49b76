"""Fetching the data sets that are too large to ship, in a way that survives interruption."""

import hashlib
import http.client
import ssl
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.request import Request, urlopen

import certifi
from filelock import FileLock, Timeout

from playground import paths
from playground.errors import PlaygroundError
from playground.locale import Message

NETWORK_ERRORS = (OSError, http.client.HTTPException)


@dataclass(frozen=True)
class RemoteFile:
    url: str
    size: int
    checksum: str  # as its authors publish it; here an MD5

    @property
    def path(self) -> Path:
        return paths.folder("downloads") / self.url.rpartition("/")[2]

    @property
    def partial(self) -> Path:
        return self.path.with_name(f"{self.path.name}.part")

    @property
    def bytes_here(self) -> int:
        with suppress(FileNotFoundError):
            return self.partial.stat().st_size
        return self.size if self.path.exists() else 0

    def fetch(self, report: Callable[[], object]) -> None:
        _fetch(self, report)


@dataclass
class Progress:
    share: float = 0  # from 0 to 1
    error: Message | None = None  # why it stopped; starting again goes on from there


_started: dict[Path, Progress] = {}  # by file, for all pages of this process
_starting = threading.Lock()


def start(files: Sequence[RemoteFile]) -> None:
    """Download in the background, unless that is happening already."""
    with _starting:
        if (running := progress(files)) and not running.error:
            return
        state = Progress(_share(files))
        _started.update({file.path: state for file in files})
    threading.Thread(target=_in_background, args=(files, state), daemon=True).start()


def progress(files: Sequence[RemoteFile]) -> Progress | None:
    """None if no download of them was started, or if they have all arrived."""
    missing = (file.path for file in files if not file.path.exists())
    return next(filter(None, map(_started.get, missing)), None)


def _in_background(files: Sequence[RemoteFile], state: Progress) -> None:
    try:
        download(files, lambda share: setattr(state, "share", share))
    except PlaygroundError as error:
        state.error = error.message
    finally:
        if not state.error:
            for file in files:
                _started.pop(file.path, None)


def download(files: Sequence[RemoteFile], report: Callable[[float], object]) -> None:
    """Fetch the files, and report progress from 0 to 1. Only a correct file gets its real name."""
    try:
        for file in files:
            lock = FileLock(f"{file.path}.lock")
            while not file.path.exists():
                # While another process fetches the file, this one only reports how far that is.
                with suppress(Timeout), lock.acquire(timeout=0.2):
                    if not file.path.exists():
                        file.fetch(lambda: report(_share(files)))
                report(_share(files))
    except OSError as error:
        raise PlaygroundError(
            "Could not store the download ({reason}). Free some disk space, and try again.",
            reason=error.strerror,
        ) from None


def _share(files: Sequence[RemoteFile]) -> float:
    return min(sum(file.bytes_here for file in files) / max(sum(f.size for f in files), 1), 1)


def _fetch(file: RemoteFile, report: Callable[[], object]) -> None:
    if file.bytes_here < file.size:
        with (
            _requested(file, file.bytes_here) as (response, offset),
            file.partial.open("ab" if offset else "wb") as partial,
        ):
            for chunk in _chunks(response, file.size - offset):
                partial.write(chunk)
                report()
    with file.partial.open("rb") as partial:
        digest = hashlib.file_digest(partial, lambda: hashlib.md5(usedforsecurity=False))
    if digest.hexdigest() != file.checksum:
        file.partial.unlink()
        raise PlaygroundError("{url} arrived damaged. Try again.", url=file.url)
    paths.move(file.partial, file.path)


@contextmanager
def _requested(file: RemoteFile, offset: int) -> Iterator[tuple[http.client.HTTPResponse, int]]:
    """The response, and where in the file it starts: a server may send it all again."""
    # The system's certificates cover a school's proxy, and certifi's a Python that has none.
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    request = Request(file.url, headers={"Range": f"bytes={offset}-"} if offset else {})
    try:
        response = urlopen(request, timeout=15, context=context)
    except NETWORK_ERRORS as error:
        raise PlaygroundError(
            "Could not download {url} ({reason}). "
            "Connect to the internet and try again, or put a copy in {folder}.",
            url=file.url,
            reason=str(getattr(error, "reason", error)),
            folder=str(file.path.parent),
        ) from None
    with response:
        offset = offset if response.status == http.HTTPStatus.PARTIAL_CONTENT else 0
        is_page = response.headers.get_content_type() == "text/html"
        if is_page or response.length not in (None, file.size - offset):
            raise PlaygroundError(
                "Something else came in place of {url}. "
                "If this network has a sign-in page, sign in first. Then try again.",
                url=file.url,
            )
        yield response, offset


def _chunks(response: http.client.HTTPResponse, size: int) -> Iterator[bytes]:
    with suppress(*NETWORK_ERRORS):
        while size and (chunk := response.read1(min(size, 2**18))):
            size -= len(chunk)
            yield chunk
    if size:
        raise PlaygroundError(
            "The connection dropped. Try again, and the download goes on from where it stopped."
        )
