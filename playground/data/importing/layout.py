"""Finding the table in a text file or a spreadsheet: its encoding, separator and rows."""

import codecs
import csv
import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from typing import IO

import clevercsv
import numpy as np
import pandas as pd

from playground.data.importing import spreadsheets
from playground.data.importing.archives import Entry
from playground.data.importing.encodings import USUAL_IN_TEXT, encoding_of
from playground.data.importing.headers import header_of
from playground.data.importing.imported_data import Report
from playground.data.importing.questions import Reading
from playground.errors import PlaygroundError

SEPARATORS = "\t;|,", " "  # spaces also stand inside cells, so they come last
LONGEST_SAMPLED = 1000
LINES_LOOKED_AT = 60
MAX_COLUMNS = 16_385
LONGEST_LINE = 1_000_000
CELLS_AT_ONCE = 4_000_000
BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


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


def layout_of(
    entry: Entry, reading: Reading, known: Set[str] = frozenset(), key: Callable[[str], str] = str
) -> Layout:
    """A row that has `known` names, as `key` spells them, is the header."""
    if entry.suffix == ".xlsx":
        entry = spreadsheets.as_text(entry, least_rows=2 if known else 3)
    encoding = _encoding(entry, reading)
    with entry.open() as file, _lines(file, encoding) as every_line:
        lines = list(islice(every_line, LINES_LOOKED_AT))
    is_single = len(known) == 1 and any(key(line.strip().strip('"')) in known for line in lines)
    separator = "\t" if is_single or entry.suffix == ".xlsx" else _separator(lines)
    rows = list(_rows(lines, separator))
    width = _usual_width(rows)
    if width > MAX_COLUMNS:
        raise PlaygroundError(
            "It has over {most:,} columns, which is the limit. Use fewer.", most=MAX_COLUMNS
        )
    if not width or (not known and (width < 2 or sum(map(any, rows)) < 2)):
        raise PlaygroundError(
            "No table was found in it. It needs rows with a label and at least one other column."
        )
    matches = [len(known & set(map(key, row))) if known else 0 for row in rows]
    start, header = header_of(rows, width, reading, np.argmax(matches) if any(matches) else None)
    head = [row for row in rows[start:] if any(row)]
    if header and len(header) == width - 1 and all(row[-1] for row in head):
        header = ["", *header]  # R gives its rows' names no heading
    width = max(width, min(len(header or ()), MAX_COLUMNS))
    return Layout(entry, encoding, separator, start, width, tuple(header) if header else None, head)


def _separator(lines: list[str]) -> str:
    """From the later lines, which are past any title, and from no more text than is needed."""
    filled = [line.strip("\r\n") for line in lines if line.strip()]
    sample = "\n".join(line[:LONGEST_SAMPLED] for line in filled[len(filled) // 4 :][-20:])
    for candidates in SEPARATORS:
        if present := [each for each in candidates if each in sample]:
            with suppress(clevercsv.Error, clevercsv.exceptions.NoDetectionResult):
                dialect = clevercsv.Detector().detect(sample, present)
                if dialect and dialect.delimiter:
                    return dialect.delimiter
    return ","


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
