"""One server for each data folder. Two would overwrite each other's files."""

import webbrowser
from contextlib import suppress
from functools import cache
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from playground import paths
from playground.errors import PlaygroundError
from playground.locale import _

WAIT_SECONDS, POLL_SECONDS = 60, 0.25


def claim_folder() -> str | None:
    """Take the data folder for this process. If another serves it, return the link to its page."""
    for _attempt in range(int(WAIT_SECONDS / POLL_SECONDS)):
        try:
            _lock().acquire(timeout=POLL_SECONDS)
        except Timeout:
            with suppress(FileNotFoundError):  # the other is still starting, or is closing
                return _link_file().read_text(encoding="utf-8")
        except OSError as error:
            raise PlaygroundError(
                "Cannot write to the data folder {path}: {reason}. "
                "Set PLAYGROUND_HOME to a folder that you can write to.",
                path=str(paths.folder()),
                reason=error.strerror,
            ) from None
        else:
            withdraw_link()  # that of a server which was killed
            return None
    raise PlaygroundError(
        "Another Neural Playground is using the data folder {path}. Stop it first.",
        path=str(paths.folder()),
    )


def point_to(link: str, opens_browser: bool) -> None:
    print(_("Neural Playground is already running at {link}", link=link), flush=True)
    if opens_browser:
        webbrowser.open(link)


def publish_link(link: str) -> None:
    # On a full disk the app must still start, as it is where runs are deleted.
    with suppress(OSError), paths.replacing(_link_file()) as draft:
        draft.touch(mode=0o600)  # a class's link holds the teacher's key
        draft.write_text(link, encoding="utf-8")


def withdraw_link() -> None:
    with suppress(OSError):
        _link_file().unlink()


@cache
def _lock() -> BaseFileLock:
    """The system releases it when this process ends, however it ends."""
    return FileLock(paths.folder() / "server.lock", thread_local=False)


def _link_file() -> Path:
    return paths.folder() / "server.link"
