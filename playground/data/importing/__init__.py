"""Reading the user's own data, in whatever form it comes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from playground.data.dataset import DataSet
from playground.data.importing import arrays, folders, new_rows, tables
from playground.data.importing.archives import ZIP_DAMAGE, ZIP_SUFFIXES, Entry, Upload, entries_of
from playground.data.importing.imported_data import ImportedData, Report
from playground.data.importing.new_rows import NewRows
from playground.data.importing.questions import Options, Question, QuestionError, Reading
from playground.data.spreadsheet import TABLE_SUFFIXES
from playground.errors import PlaygroundError
from playground.locale import Message

__all__ = ["ImportedData", "NewRows", "Options", "Question", "QuestionError", "read", "read_rows"]


def read(
    given: Path | Sequence[Upload], options: Options, report: Report = lambda share: None
) -> ImportedData:
    """From a file or folder, or from uploaded files. Progress is reported from 0 to 1.

    Every refusal is a QuestionError, with the questions that had come up by then, if any.
    """
    with _opened(given, reading := Reading(options)) as entries:
        found = _read(entries, reading, report)
    questions, columns = tuple(reading.questions.values()), tuple(reading.columns.values())
    return replace(found, questions=questions, columns=columns)


def read_rows(given: Path | Sequence[Upload], source: DataSet, options: Options) -> NewRows:
    """A table for a model of that data set to answer."""
    with _opened(given, reading := Reading(options)) as entries, tables.refusing_uneven_rows():
        return new_rows.read(_only_table(entries), source, reading, lambda share: None)


@contextmanager
def _opened(given: Path | Sequence[Upload], reading: Reading) -> Iterator[list[Entry]]:
    try:
        with entries_of(given, reading) as entries:
            if not entries:
                raise PlaygroundError("There are no files in it. Check that it is the right one.")
            yield entries
        return
    except PlaygroundError as error:
        reason = error.message
    except ZIP_DAMAGE:
        reason = Message("It is damaged or cut short. Save or download it again.")
    except UnicodeError:
        reason = Message(
            "Not all of its text is in the encoding {encoding}. "
            'Choose another, or save it again as "CSV UTF-8".',
            encoding=reading.answer("encoding") or "utf-8",
        )
    except OSError as error:
        reason = Message(
            "It cannot be read ({reason}). Check the file, and its permissions.",
            reason=error.strerror,
        )
    raise QuestionError(reason.key, reading=reading, **dict(reason.values))


def _read(entries: list[Entry], reading: Reading, report: Report) -> ImportedData:
    if idx := [each for each in entries if arrays.is_idx(each)]:
        return arrays.read(idx, reading)
    if any(each.is_picture for each in entries):
        return folders.read(entries, reading, report)
    if numpy_files := [each for each in entries if each.suffix in arrays.SUFFIXES]:
        return arrays.read(numpy_files, reading)
    return tables.read(_only_table(entries), reading, report)


def _only_table(entries: list[Entry]) -> Entry:
    found = [each for each in entries if each.suffix in TABLE_SUFFIXES]
    found = [each for each in found if each.suffix != ".txt"] or found
    if len(found) > 1:
        raise PlaygroundError(
            "It holds several data files ({names:.200}). Give just one of them.",
            names=", ".join(each.name for each in found[:4]),
        )
    if found:
        return found[0]
    if any(each.suffix in ZIP_SUFFIXES for each in entries):
        raise PlaygroundError("It holds zips. Take them out, and give them instead.")
    raise PlaygroundError(
        "{name:.200} is not a kind of file that can be read. Give a zip of picture folders, "
        "a CSV, TSV or xlsx table, an .npz file, or IDX files.",
        name=entries[0].name,
    )
