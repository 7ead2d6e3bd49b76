"""Where a table's rows begin, and whether the row above them names its columns."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, pairwise, takewhile, zip_longest
from typing import SupportsIndex

from playground.data.importing.questions import Reading
from playground.locale import Message, Text

NUMBER = re.compile(r"[-+−]?[$€£¥￥]?(\d[\d.,．' \u00a0\u202f]*|[.,]\d+)([eE][-+]?\d+)?\s?[%€円]?")  # noqa: RUF001
MISSING = {"", "na", "n/a", "nan", "null", "none", "?", "-", "#n/a"}
CHOICES: dict[str, Text] = {"yes": Message("Names of columns"), "no": Message("A sample")}

Rows = list[list[str]]


def header_of(
    rows: Rows, width: int, reading: Reading, known: SupportsIndex | None
) -> tuple[int, list[str] | None]:
    """The first row of data, and the header. `known` is the header's row, if that is certain."""
    # A title or a note above the table leaves most of its row empty.
    used = sum(map(any, islice(zip_longest(*rows[len(rows) // 2 :]), width)))
    wide = [n for n, row in enumerate(rows) if sum(map(bool, row)) > max(used / 2, 1)]
    if known is not None:
        return int(known) + 1, rows[known]
    wide = wide or [next(n for n, row in enumerate(rows) if any(row))]
    columns = list(islice(zip_longest(*(rows[n] for n in wide), fillvalue=""), width))
    numeric = [n for n, cells in enumerate(columns) if _are_numbers(cells[len(cells) // 2 :], 0.8)]
    above = list(takewhile(lambda n: _has_words_at(rows[n], numeric), wide[:-1]))
    guess = "yes" if above or _names_columns(rows[wide[0]], columns, numeric) else "no"
    prompt = Message("What is its first row?")
    if reading.choose("header", prompt, CHOICES, guess, is_sure=bool(above)) != "yes":
        return wide[0], None
    # Of several rows of words, such as a title, names and units, the fullest.
    header = max((rows[n] for n in above or wide[:1]), key=lambda r: (sum(map(bool, r)), len({*r})))
    return (above or wide[:1])[-1] + 1, header


def _has_words_at(row: list[str], numeric: list[int]) -> bool:
    cells = [row[n] for n in numeric if n < len(row) and row[n].lower() not in MISSING]
    return bool(cells) and not _are_numbers(cells, 0.5)


def _names_columns(first: list[str], columns: list[tuple[str, ...]], numeric: list[int]) -> bool:
    """Numbers name columns if they count up, as years do. Words do if they never come again."""
    counting = [int(cell) for cell in first if cell.isdecimal() and len(cell) < 6]
    steps = {later - earlier for earlier, later in pairwise(counting)}
    if steps == {1} and counting[0] in (0, 1) and len(counting) >= max(len(first) - 2, 3):
        return True  # pandas's own names
    if len(steps) == 1 and min(steps) > 0 and all(1800 < each < 2200 for each in counting):
        return True
    words = [Counter(cells)[cells[0]] for n, cells in enumerate(columns) if n not in numeric]
    return not numeric and len(columns[0]) > 1 and words.count(1) > len(words) / 2


def _are_numbers(cells: Sequence[str], share: float) -> bool:
    present = [cell for cell in cells if cell.lower() not in MISSING]
    return sum(NUMBER.fullmatch(cell) is not None for cell in present) > share * len(present)
