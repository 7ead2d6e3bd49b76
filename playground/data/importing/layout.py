"""Finding the table in a text file or a spreadsheet: its separator, its start and its header."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import pandas as pd

from playground.data.importing.archives import Entry, in_zip
from playground.errors import PlaygroundError

SEPARATORS = "\t;|, "  # in order of trust: a file with semicolons may have decimal commas too
LINES_LOOKED_AT = 60
MAX_COLUMNS = 16_385
MAX_SHEET_BYTES = 300_000_000  # unpacked; spreadsheets are a hundred times slower to read than CSV
NUMBER = re.compile(r"[-+−]?(\d[\d.,' \u00a0\u202f]*|[.,]\d+)([eE][-+]?\d+)?\s?%?")
MISSING = {"", "na", "n/a", "nan", "null", "none", "?", "-", "#n/a"}


@dataclass(frozen=True)
class Layout:
    entry: Entry
    separator: str
    skipped: int  # lines before the first row of data
    width: int
    header: tuple[str, ...] | None
    head: list[list[str]]  # the first rows of data

    def chunks(self, as_text: bool) -> Iterator[tuple[pd.DataFrame, float]]:
        """Rows by line number, some thousands at a time, each with the share read so far."""
        options = (
            {"dtype": str, "keep_default_na": False}
            if as_text
            else {"na_values": [""], "keep_default_na": False}
        )
        with self.entry.open() as file:
            reader = pd.read_csv(
                file,
                sep=self.separator,
                skipinitialspace=self.separator != "\t",
                encoding="utf-8-sig",
                header=None,
                names=range(self.width + 1),  # one to spare, to notice a row that is too long
                index_col=False,
                skiprows=self.skipped,
                skip_blank_lines=False,
                chunksize=max(4_000_000 // self.width, 1),
                low_memory=False,
                **options,
            )
            for chunk in reader:
                chunk.index += self.skipped + 1
                yield chunk, file.tell() / self.entry.size


def layout_of(entry: Entry) -> Layout:
    if entry.suffix == ".xlsx":
        entry = _sheet_as_text(entry)
    with entry.open() as file, io.TextIOWrapper(file, "utf-8-sig", newline="") as text:
        lines = list(islice(iter(lambda: text.readline(1_000_000), ""), LINES_LOOKED_AT))
    splits = {each: _rows(lines, each) for each in SEPARATORS}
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
    used = sum(
        any(row[n : n + 1] not in ([], [""]) for row in rows[len(rows) // 2 :])
        for n in range(width)
    )
    wide = [n for n, row in enumerate(rows) if sum(map(bool, row)) > max(used / 2, 1)] or [0]
    body = [rows[n] for n in wide[len(wide) // 2 :]]
    start = next((n for n in wide if not _is_header(rows[n], body)), wide[0] + 1)
    head = [row for row in rows[start:] if any(row)]
    # Of the rows of words above the data, such as a title, names and units, the fullest.
    above = [rows[n] for n in wide if n < start]
    header = max(above, key=lambda row: (sum(map(bool, row)), len(set(row))), default=None)
    return Layout(
        entry,
        separator,
        start,
        max(width, len(header or ())),
        tuple(header) if header else None,
        head,
    )


def is_number(cell: str) -> bool:
    return NUMBER.fullmatch(cell) is not None


def _rows(lines: list[str], separator: str) -> list[list[str]]:
    source = [line.strip() for line in lines] if separator == " " else lines
    reader = csv.reader(source, delimiter=separator, skipinitialspace=separator != "\t")
    return [[cell.strip() for cell in row] for row in reader]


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


def _is_header(first: list[str], below: list[list[str]]) -> bool:
    counting = [cell for cell in first if cell.isdecimal()]
    if len(counting) >= max(len(first) - 2, 3) and counting in (
        [str(n + k) for n in range(len(counting))] for k in (0, 1)
    ):
        return True  # pandas's own names: 0, 1, 2
    fits = []  # for each column of numbers, whether this row has one there too
    for number, cell in enumerate(first):
        cells = [
            row[number] for row in below if len(row) > number and row[number].lower() not in MISSING
        ]
        if cell.lower() not in MISSING and sum(map(is_number, cells)) > 0.8 * len(cells):
            fits.append(is_number(cell))
    return sum(fits) <= len(fits) / 2


def _sheet_as_text(entry: Entry) -> Entry:
    """The first sheet that has anything on it, to be read like any other table."""
    with entry.open() as file, zipfile.ZipFile(file) as archive:
        if sum(each.size for each in in_zip(archive)) > MAX_SHEET_BYTES:
            raise PlaygroundError(
                "Unpacked, the spreadsheet is over {most:.0f} MB. Save it as CSV.",
                most=MAX_SHEET_BYTES / 1e6,
            )
    try:
        with entry.open() as file:
            sheets = pd.read_excel(
                file, None, header=None, dtype=object, engine="openpyxl", keep_default_na=False
            )
    except (KeyError, ValueError, OSError, SyntaxError):
        raise PlaygroundError("The spreadsheet is damaged. Save it again, or as CSV.") from None
    filled = {
        name: sheet for name, sheet in sheets.items() if len(sheet) > 2 and sheet.shape[1] > 1
    }
    if len(filled) > 1:
        raise PlaygroundError(
            "It has several sheets with tables ({names:.80}). Save the one with the data as CSV.",
            names=", ".join(filled),
        )
    content = (
        next(iter(filled.values()), pd.DataFrame())
        .to_csv(sep="\t", header=False, index=False)
        .encode()
    )
    return Entry(entry.path, len(content), lambda: io.BytesIO(content))
