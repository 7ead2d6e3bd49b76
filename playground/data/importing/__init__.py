"""Reading the user's own data, in whatever form it comes."""

from collections.abc import Sequence
from pathlib import Path

from playground.data.importing import arrays, folders, tables
from playground.data.importing.archives import Entry, Upload, entries_of
from playground.data.importing.imported_data import ImportedData, Options, Report
from playground.errors import PlaygroundError

__all__ = ["ImportedData", "Options", "read"]


def read(
    given: Path | Sequence[Upload], options: Options, report: Report = lambda share: None
) -> ImportedData:
    """From a file or folder, or from uploaded files. Progress is reported from 0 to 1."""
    with entries_of(given) as entries:
        if not entries:
            raise PlaygroundError("There are no files in it. Check that it is the right one.")
        return _read(entries, options, report)


def _read(entries: list[Entry], options: Options, report: Report) -> ImportedData:
    if idx := [each for each in entries if arrays.is_idx(each)]:
        return arrays.read_idx(idx).checked(options)
    if not any(map(folders.is_picture, entries)):
        readable = [each for each in entries if each.suffix in (".npz", *tables.SUFFIXES)]
        readable = [each for each in readable if each.suffix != ".txt"] or readable
        if len(readable) > 1:
            names = ", ".join(each.path.name for each in readable[:4])
            raise PlaygroundError(f"It holds several data files ({names}). Give just one of them.")
        if not readable:
            raise PlaygroundError(
                f"{entries[0].path.name} is not a kind of file that can be read. Give a zip of "
                "picture folders, a CSV, TSV or xlsx table, an .npz file, or IDX files."
            )
        entry = readable[0]
        if entry.suffix == ".npz":
            return arrays.read_npz(entry).checked(options)
        return tables.read(entry, options, report)
    return folders.read(entries, options, report).checked(options)
