"""The files in a folder, a zip or an upload, as one list. Nothing is ever unpacked to disk."""

import io
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO

from playground.data.importing.encodings import USUAL_IN_NAMES, encoding_of
from playground.data.importing.questions import Reading
from playground.data.names import one_line
from playground.data.preprocessing.images import PICTURE_TYPES
from playground.errors import PlaygroundError
from playground.limits import limits

MAX_BYTES = 2_000_000_000  # of one file
MAX_FILES = 200_000
MAX_DEPTH = 50
ZIP_SUFFIXES = (".zip", ".tm")  # the second is a project of Teachable Machine
CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", "manifest.json"}
ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)

Upload = tuple[str, bytes]  # a name and its content


@dataclass(frozen=True, eq=False)
class Entry:
    path: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]
    undecoded: bytes = b""  # its name, where nothing says which encoding that is in
    zip_name: str = ""  # among several zips, which one it is from

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def is_picture(self) -> bool:
        return self.suffix.lstrip(".") in PICTURE_TYPES

    @property
    def name(self) -> str:
        """For messages."""
        return one_line(str(self.zip_name / self.path))


@contextmanager
def entries_of(given: Path | Sequence[Upload], reading: Reading) -> Iterator[list[Entry]]:
    with ExitStack() as closing:
        entries = _on_disk(given) if isinstance(given, Path) else [_uploaded(*f) for f in given]
        _check(entries)
        entries = _tidied(entries, reading)
        zips = [each for each in entries if each.suffix in ZIP_SUFFIXES]
        if len(zips) > len(entries) / 2:  # and not a backup that lies among the pictures
            entries = []
            for each in zips:
                members = closing.enter_context(in_zip(each))
                # Teachable Machine gives each class a zip of its own, such as "Cat-samples.zip".
                name = re.sub(r"-samples( \(\d+\))?$", "", each.path.stem) if zips[1:] else ""
                entries += [replace(member, zip_name=name) for member in members]
                _check(entries)
            entries = _tidied(entries, reading)
        yield entries


@contextmanager
def in_zip(entry: Entry) -> Iterator[list[Entry]]:
    """Python never unpacks more than a member claims to hold, so the claims can be trusted."""
    with entry.open() as file:
        try:
            archive = zipfile.ZipFile(file)
        except UnicodeDecodeError:  # a name that is declared to be UTF-8
            raise zipfile.BadZipFile from None
        members = [each for each in archive.infolist() if not each.filename.endswith("/")]
        if any(member.flag_bits & 1 for member in members):
            raise PlaygroundError("The zip has a password. Make one without.")
        # With the other methods, Python unpacks a block whole, whatever was claimed.
        if {each.compress_type for each in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise PlaygroundError("The zip is compressed in an unusual way. Make an ordinary one.")
        entries = [_member(archive, member) for member in members]
        _check(entries)
        yield entries


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Entry:
    def open_member() -> IO[bytes]:
        try:
            return archive.open(member)
        except (ValueError, OverflowError):  # its place in the zip, or its name there, is nonsense
            raise zipfile.BadZipFile from None

    is_declared = member.flag_bits & 0x800  # if not, Python has read the name as CP437
    undecoded = b"" if is_declared else member.orig_filename.encode("cp437")
    return Entry(_path(member.filename), member.file_size, open_member, undecoded)


def _uploaded(name: str, content: bytes) -> Entry:
    return Entry(PurePosixPath(name), len(content), partial(io.BytesIO, content))


def _on_disk(path: Path) -> list[Entry]:
    if not path.exists():
        raise PlaygroundError("There is no such file or folder. Check the path.")
    if not path.is_dir():
        return [Entry(PurePosixPath(path.name), path.stat().st_size, partial(_open, path))]
    entries = []
    for file in islice(filter(Path.is_file, path.rglob("*")), MAX_FILES + 1):
        name = file.relative_to(path).as_posix()
        # Python keeps the bytes of a name that is not UTF-8 as lone surrogates.
        undecoded = os.fsencode(name) if re.search("[\udc80-\udcff]", name) else b""
        size = file.stat().st_size
        entries.append(Entry(PurePosixPath(name), size, partial(_open, file), undecoded))
    return entries


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _path(name: str) -> PurePosixPath:
    """Some tools on Windows write backslashes, and end a folder's name with one."""
    return PurePosixPath("" if name.endswith("\\") else name.replace("\\", "/"))


def _tidied(entries: list[Entry], reading: Reading) -> list[Entry]:
    """With their names decoded, in order, and without what systems leave lying about."""
    # Only pictures' names say anything, and a table's text may be in another encoding.
    names = [each.undecoded for each in entries if each.is_picture]
    encoding = encoding_of(names, USUAL_IN_NAMES, reading)
    decoded = [
        replace(each, path=_path(each.undecoded.decode(encoding, "surrogateescape")))
        if each.undecoded
        else each
        for each in entries
    ]
    return sorted(filter(_is_wanted, decoded), key=lambda each: (each.zip_name, each.path.parts))


def _is_wanted(entry: Entry) -> bool:
    parts = entry.path.parts
    return bool(parts) and not any(
        part.lower() in CLUTTER or (part[0] == "." and part != "..") for part in parts
    )


def _check(entries: list[Entry]) -> None:
    if len(entries) > MAX_FILES:
        raise PlaygroundError(
            "It has over {most:,} files, which is the limit. Use fewer.", most=MAX_FILES
        )
    if any(len(each.path.parts) > MAX_DEPTH for each in entries):
        raise PlaygroundError(
            "Its folders are over {most} deep, which is the limit. Move the files up.",
            most=MAX_DEPTH,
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
