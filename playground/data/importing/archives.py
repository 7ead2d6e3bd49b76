"""The files in a folder, a zip or an upload, as one list. Nothing is ever unpacked to disk."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO

from playground.errors import PlaygroundError
from playground.limits import limits

MAX_BYTES = 2_000_000_000  # of one file
MAX_FILES = 200_000
CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}
ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)

Upload = tuple[str, bytes]  # a name and its content


@dataclass(frozen=True)
class Entry:
    path: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()


@contextmanager
def entries_of(given: Path | Sequence[Upload]) -> Iterator[list[Entry]]:
    with ExitStack() as closing:
        try:
            entries = (
                _on_disk(given) if isinstance(given, Path) else [_uploaded(*each) for each in given]
            )
            _check(entries)
            if len(entries) == 1 and entries[0].suffix == ".zip":
                file = closing.enter_context(entries[0].open())
                entries = in_zip(closing.enter_context(zipfile.ZipFile(file)))
            yield sorted(
                (each for each in entries if not _is_clutter(each)),
                key=lambda each: each.path.parts,
            )
        except ZIP_DAMAGE:
            raise PlaygroundError(
                "It is damaged or cut short. Save or download it again."
            ) from None


def in_zip(archive: zipfile.ZipFile) -> list[Entry]:
    """Python never unpacks more than an entry claims to hold, so the claims can be trusted."""
    members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
    if any(member.flag_bits & 1 for member in members):
        raise PlaygroundError("The zip has a password. Make one without.")
    entries = [
        Entry(PurePosixPath(_name(m).replace("\\", "/")), m.file_size, partial(archive.open, m))
        for m in members
    ]
    _check(entries)
    return entries


def _name(member: zipfile.ZipInfo) -> str:
    """macOS and Info-ZIP write names in UTF-8 without saying so, and Python then reads CP437."""
    is_declared = member.flag_bits & 0x800
    return (
        member.filename
        if is_declared
        else member.orig_filename.encode("cp437")
        .decode(errors="backslashreplace")
        .replace("\\x", "%")
    )


def _uploaded(name: str, content: bytes) -> Entry:
    return Entry(PurePosixPath(name), len(content), partial(io.BytesIO, content))


def _on_disk(path: Path) -> list[Entry]:
    if not path.exists():
        raise PlaygroundError("There is no such file or folder. Check the path.")
    root = path if path.is_dir() else path.parent
    files = (
        islice(filter(Path.is_file, path.rglob("*")), MAX_FILES + 1) if path.is_dir() else [path]
    )
    return [
        Entry(
            PurePosixPath(file.relative_to(root).as_posix()),
            file.stat().st_size,
            partial(_open, file),
        )
        for file in files
    ]


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _is_clutter(entry: Entry) -> bool:
    return any(
        part.lower() in CLUTTER or (part[0] == "." and part != "..") for part in entry.path.parts
    )


def _check(entries: list[Entry]) -> None:
    if len(entries) > MAX_FILES:
        raise PlaygroundError(
            "It has over {most:,} files, which is the limit. Use fewer.", most=MAX_FILES
        )
    if any(each.size > MAX_BYTES for each in entries):
        raise PlaygroundError(
            "A file is over {most:.0f} GB, which is the limit. Use a part of it.",
            most=MAX_BYTES / 1e9,
        )
    if sum(each.size for each in entries) > limits().unpacked_bytes:
        raise PlaygroundError(
            "Unpacked it is over {most:,.0f} MB, which is the limit. Use a part of it.",
            most=limits().unpacked_bytes / 1e6,
        )
