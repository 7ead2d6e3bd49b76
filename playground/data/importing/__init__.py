"""Reading the user's own data, in whatever form it comes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from playground.data.importing import arrays, folders, tables
from playground.data.importing.archives import Entry, Upload, entries_of
from playground.data.importing.imported_data import ImportedData, Report
from playground.data.importing.questions import Options, Question, QuestionError, Reading
from playground.errors import PlaygroundError

__all__ = ["ImportedData", "Options", "Question", "QuestionError", "read"]


def read(
    given: Path | Sequence[Upload], options: Options, report: Report = lambda share: None
) -> ImportedData:
    """From a file or folder, or from uploaded files. Progress is reported from 0 to 1."""
    reading = Reading(options)
    try:
        with entries_of(given) as entries:
            if not entries:
                raise PlaygroundError("There are no files in it. Check that it is the right one.")
            found = _read(entries, reading, report)
    except PlaygroundError as error:
        key, values = error.message.key, dict(error.message.values)
        raise QuestionError(key, questions=tuple(reading.questions.values()), **values) from None
    return replace(found, questions=tuple(reading.questions.values()))


def _read(entries: list[Entry], reading: Reading, report: Report) -> ImportedData:
    options = reading.options
    if idx := [each for each in entries if arrays.is_idx(each)]:
        return arrays.read_idx(idx).checked(options)
    if not any(map(folders.is_picture, entries)):
        readable = [each for each in entries if each.suffix in (".npz", *tables.SUFFIXES)]
        readable = [each for each in readable if each.suffix != ".txt"] or readable
        if len(readable) > 1:
            names = ", ".join(each.path.name for each in readable[:4])
            raise PlaygroundError(
                "It holds several data files ({names}). Give just one of them.", names=names
            )
        if not readable:
            raise PlaygroundError(
                "{name} is not a kind of file that can be read. Give a zip of picture folders, a "
                "CSV, TSV or xlsx table, an .npz file, or IDX files.",
                name=entries[0].path.name,
            )
        entry = readable[0]
        if entry.suffix == ".npz":
            return arrays.read_npz(entry).checked(options)
        return tables.read(entry, reading, report)
    return folders.read(entries, options, report).checked(options)
