"""Finding the table in a text file or a spreadsheet: its separator, its start and its header."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import IO

import pandas as pd

from playground.data.importing import spreadsheets
from playground.data.importing.archives import Entry
from playground.data.importing.encodings import USUAL_IN_TEXT, encoding_of
from playground.data.importing.imported_data import Report
from playground.data.importing.questions import Reading
from playground.errors import PlaygroundError

SEPARATORS = "\t;|, "  # in order of trust: a file with semicolons may have decimal commas too
LINES_LOOKED_AT = 60
MAX_COLUMNS = 16_385
LONGEST_LINE = 1_000_000
CELLS_AT_ONCE = 4_000_000
BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
NUMBER = re.compile(r"[-+−]?(\d[\d.,' \u00a0\u202f]*|[.,]\d+)([eE][-+]?\d+)?\s?%?")
MISSING = {"", "na", "n/a", "nan", "null", "none", "?", "-", "#n/a"}


@dataclass(frozen=True)
class Layout:
    entry: Entry
    encoding: str
    separator: str
    skipped: int  # lines before the first row of data
    width: int
    header: tuple[str, ...] | None
    head: list[list[str]]  # the first rows of data

    def rows(self, report: Report) -> Iterator[tuple[int, list[str]]]:
        """Each row's number, and its cells as text."""
        with self.entry.open() as file, _lines(file, self.encoding) as lines:
            rows = enumerate(_rows(lines, self.separator), start=1)
            for number, row in islice(rows, self.skipped, None):
                yield number, row
                if number % 5000 == 0:
                    report(file.tell() / self.entry.size)

    def chunks(self, report: Report) -> Iterator[pd.DataFrame]:
        """Thousands of rows at a time, by their numbers. For pixels, it is the faster by far."""
        with self.entry.open() as file:
            reader = pd.read_csv(
                file,
                sep=self.separator,
                skipinitialspace=self.separator != "\t",
                encoding=self.encoding,
                header=None,
                names=range(self.width + 1),  # one to spare, to notice a row that is too long
                index_col=False,
                skiprows=self.skipped,
                skip_blank_lines=False,
                chunksize=max(CELLS_AT_ONCE // self.width, 1),
                low_memory=False,
                na_values=[""],
                keep_default_na=False,
            )
            for chunk in reader:
                chunk.index += self.skipped + 1
                self._check(chunk)
                yield chunk.dropna(how="all")
                report(file.tell() / self.entry.size)

    def _check(self, chunk: pd.DataFrame) -> None:
        # Short rows are padded, so a small file could stand for any number of cells.
        if chunk.index.max() * self.width > 2 * (self.entry.size + CELLS_AT_ONCE):
            raise PlaygroundError("Most of its rows are empty or cut short. Remove those.")
        texts = chunk.select_dtypes(exclude="number")
        for number, row in zip(texts.index, texts.to_numpy(object), strict=True):
            if any(self.has_swallowed_rows(str(cell)) for cell in row):
                raise self.stray_quote(number)

    def has_swallowed_rows(self, cell: str) -> bool:
        """A remark may have several lines too, but they do not have the table's columns."""
        inner = cell.splitlines()[1:-1]
        whole = [line for line in inner if line.count(self.separator) == self.width - 1]
        return len(whole) > len(inner) / 2

    @staticmethod
    def stray_quote(row: int) -> PlaygroundError:
        return PlaygroundError(
            "A quote mark in row {row} makes one cell of the rows after it. Remove it.",
            row=int(row),
        )


def layout_of(entry: Entry, reading: Reading) -> Layout:
    if entry.suffix == ".xlsx":
        entry = spreadsheets.as_text(entry)
    encoding = _encoding(entry, reading)
    with entry.open() as file, _lines(file, encoding) as every_line:
        lines = list(islice(every_line, LINES_LOOKED_AT))
    splits: dict[str, list[list[str]]] = {each: [] for each in SEPARATORS}
    for each in SEPARATORS:
        with suppress(csv.Error):  # at the wrong separator, a wide row is too long for one cell
            splits[each] = list(_rows(lines, each))
    separator = max(splits, key=lambda each: _evenness(splits[each], each))
    rows = splits[separator]
    if not _evenness(rows, separator):
        raise PlaygroundError(
            "No table was found in it. It needs rows with a label and at least one number."
        )

    width = _usual_width(rows)
    if width > MAX_COLUMNS:
        raise PlaygroundError(
            "It has over {most:,} columns, which is the limit. Use fewer.", most=MAX_COLUMNS
        )
    # A title or a note above the table leaves most of its row empty.
    used = sum(map(any, islice(zip_longest(*rows[len(rows) // 2 :]), width)))
    wide = [n for n, row in enumerate(rows) if sum(map(bool, row)) > max(used / 2, 1)] or [0]
    numeric = _numeric_columns([rows[n] for n in wide[len(wide) // 2 :]], width)
    start = next((n for n in wide if not _is_header(rows[n], numeric)), wide[0] + 1)
    head = [row for row in rows[start:] if any(row)]
    # Of the rows of words above the data, such as a title, names and units, the fullest.
    above = [rows[n] for n in wide if n < start]
    header = max(above, key=lambda row: (sum(map(bool, row)), len(set(row))), default=None)
    return Layout(
        entry,
        encoding,
        separator,
        start,
        max(width, min(len(header or ()), MAX_COLUMNS)),
        tuple(header) if header else None,
        head,
    )


def _encoding(entry: Entry, reading: Reading) -> str:
    """The one that the file declares, or else that of its first stretch that is not ASCII."""
    with entry.open() as file:
        stretches = iter(lambda: file.read(LONGEST_LINE) + file.readline(LONGEST_LINE), b"")
        stretch = next((each for each in stretches if not each.isascii()), b"")
    for mark, encoding in BYTE_ORDER_MARKS.items():
        if stretch.startswith(mark):
            return encoding
    return encoding_of(stretch.splitlines(), USUAL_IN_TEXT, reading)


@contextmanager
def _lines(file: IO[bytes], encoding: str) -> Iterator[Iterator[str]]:
    with io.TextIOWrapper(file, encoding, newline="") as text:
        yield iter(lambda: text.readline(LONGEST_LINE), "")


def _rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    source = (line.strip() + "\n" for line in lines) if separator == " " else lines
    reader = csv.reader(source, delimiter=separator, skipinitialspace=separator != "\t")
    return (list(map(str.strip, row)) for row in reader)


def _usual_width(rows: list[list[str]]) -> int:
    widths = Counter(len(row) for row in rows if any(row))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _evenness(rows: list[list[str]], separator: str) -> float:
    """How like a table the lines are when cut at this separator; 0 for not at all."""
    width, filled = _usual_width(rows), [row for row in rows if any(row)]
    if width < 2 or len(filled) < 2:
        return 0
    share = sum(len(row) == width for row in filled) / len(filled)
    return (share > 0.5) * (len(SEPARATORS) - SEPARATORS.index(separator)) + share


def _numeric_columns(rows: list[list[str]], width: int) -> list[int]:
    columns = islice(zip_longest(*rows, fillvalue=""), width)
    present = ([cell for cell in column if cell.lower() not in MISSING] for column in columns)
    return [n for n, cells in enumerate(present) if _count_numbers(cells) > 0.8 * len(cells)]


def _is_header(row: list[str], numeric: list[int]) -> bool:
    counting = [cell for cell in row if cell.isdecimal()]
    if len(counting) >= max(len(row) - 2, 3) and counting in (
        [str(n + k) for n in range(len(counting))] for k in (0, 1)
    ):
        return True  # pandas's own names: 0, 1, 2
    above_numbers = [row[n] for n in numeric if n < len(row) and row[n].lower() not in MISSING]
    return _count_numbers(above_numbers) <= len(above_numbers) / 2


def _count_numbers(cells: list[str]) -> int:
    return sum(NUMBER.fullmatch(cell) is not None for cell in cells)
