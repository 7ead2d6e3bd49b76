"""A spreadsheet as text, to be read like any other table."""

import csv
import io
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from functools import partial

import openpyxl  # type: ignore[import-untyped]

from playground.data.importing.archives import Entry, in_zip
from playground.data.importing.imported_data import check_cells
from playground.data.names import one_line
from playground.errors import PlaygroundError

MAX_SHEET_BYTES = 300_000_000  # unpacked; spreadsheets are a hundred times slower to read than CSV
DAMAGE = (LookupError, ValueError, TypeError, OSError, SyntaxError)

Rows = list[list[object]]


def as_text(entry: Entry, least_rows: int) -> Entry:
    """The one sheet that has a table on it."""
    with in_zip(entry) as parts:
        _check_bytes(sum(each.size for each in parts))
    tables = {}
    try:
        with (
            entry.open() as file,
            closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book,
        ):
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # what a sheet says of its size is often wrong
                rows = _filled(sheet.iter_rows(values_only=True))
                if len(rows) >= least_rows and max(map(len, rows)) >= least_rows - 1:
                    tables[one_line(sheet.title)] = _tab_separated(rows)
                if len(tables) > 1:
                    raise PlaygroundError(
                        "It has several sheets with tables ({names:.80}). "
                        "Save the one with the data as CSV.",
                        names=", ".join(tables),
                    )
    except DAMAGE:
        raise PlaygroundError("The spreadsheet is damaged. Save it again, or as CSV.") from None
    content = next(iter(tables.values()), b"")
    return replace(entry, size=len(content), open=partial(io.BytesIO, content))


def _filled(sheet: Iterable[tuple[object, ...]]) -> Rows:
    """Up to the last value. Cells are counted as they come: two far corners span billions."""
    rows: Rows = []
    cells = 0
    for row in map(list, sheet):
        check_cells(cells := cells + max(len(row), 1))
        while row and row[-1] in (None, ""):
            row.pop()
        rows.append(row)
    while rows and not rows[-1]:
        rows.pop()
    return rows


def _tab_separated(rows: Rows) -> bytes:
    width, text = max(map(len, rows)), io.StringIO()
    check_cells(width * len(rows))
    # A long text is stored once, however many cells repeat it.
    _check_bytes(sum(len(cell) for row in rows for cell in row if isinstance(cell, str)))
    csv.writer(text, delimiter="\t").writerows(
        ["" if cell in openpyxl.cell.cell.ERROR_CODES else cell for cell in row]
        + [""] * (width - len(row))
        for row in rows
    )
    return text.getvalue().encode("utf-8-sig")


def _check_bytes(size: int) -> None:
    if size > MAX_SHEET_BYTES:
        raise PlaygroundError(
            "Unpacked, the spreadsheet is over {most:.0f} MB. Save it as CSV.",
            most=MAX_SHEET_BYTES / 1e6,
        )
