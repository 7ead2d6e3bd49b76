"""Writing a table that a spreadsheet opens rightly, and does not run."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".xlsx")  # that can be read
SIGNED_NUMBER = re.compile(r"[-+][\d.,]+([eE][-+]?\d+)?%?|-")


def as_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_inert, header))
    writer.writerows(map(_inert, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents


def _inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula, even after a semicolon."""
    if not isinstance(cell, str) or SIGNED_NUMBER.fullmatch(cell):
        return cell
    parts = cell.split(";")
    return ";".join(
        f"'{each}" if each.lstrip(' \t\r\n"')[:1] in set("=+-@") else each for each in parts
    )
