"""What a table's columns are called, which holds the labels, and how its numbers are written."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from playground.data.importing.cells import Cells
from playground.data.importing.labels import MAX_CLASSES
from playground.data.importing.layout import NUMBER, Layout
from playground.data.importing.questions import Reading
from playground.data.names import LONGEST_NAME, one_line
from playground.errors import PlaygroundError
from playground.locale import Message

ROW_NUMBER_NAME = re.compile(
    r"id|index|no\.?|#|unnamed: 0|row.?(number|no)|.*[ _]id|(?-i:.*[a-z]I[dD])", re.IGNORECASE
)
LABEL_NAMES = (
    "label",
    "labels",
    "class",
    "target",
    "category",
    "species",
    "outcome",
    "diagnosis",
    "y",
)
SPACERS = "[' \u00a0\u202f%]"
# Each matches only what cannot be read the other way: 1,5 and 0,250, but not 1,250.
_CLEAR = (
    r"[-+]?(\d*<point>(\d{0,2}|\d{4,})"  # not three digits after the mark
    r"|(0|\d{4,})?<point>\d+"  # not one to three before it
    r"|\d{1,3}(<group>\d{3})+<point>\d*"  # both marks
    r"|\d{1,3}(<group>\d{3}){2,}"  # the other mark twice
    r")([eE][-+]?\d+)?"
)
CLEAR_POINT = _CLEAR.replace("<point>", r"\.").replace("<group>", ",")
CLEAR_COMMA = _CLEAR.replace("<point>", ",").replace("<group>", r"\.")


def names_of(layout: Layout) -> list[str]:
    given = [*(layout.header or ()), *[""] * layout.width][: layout.width]
    names = [one_line(name)[:LONGEST_NAME] or f"column {n + 1}" for n, name in enumerate(given)]
    counts = Counter(names)
    return [
        f"{name} (column {n + 1})" if counts[name] > 1 else name for n, name in enumerate(names)
    ]


def columns_named(wanted: Sequence[str], names: list[str]) -> list[int]:
    """By the exact name, or else in any case, or else by number."""
    numbers = {str(n + 1): n for n in range(len(names))}
    folded = {name.casefold(): n for n, name in reversed(list(enumerate(names)))}
    exact = {name: n for n, name in enumerate(names)}
    loose, found = numbers | folded, []
    for name in wanted:
        if (column := exact.get(name, loose.get(name.strip().casefold()))) is None:
            raise PlaygroundError(
                "There is no column {name!r:.40}. Choose from {names:.200}.",
                name=name,
                names=", ".join(names),
            )
        found.append(column)
    return found


def numbers_rows(layout: Layout, column: int) -> bool:
    """Whether its name, or its lack of one in a header, suggests that."""
    if layout.header is None:
        return False
    name = "".join(layout.header[column : column + 1])
    return not name or ROW_NUMBER_NAME.fullmatch(name) is not None


def ask_label(reading: Reading, columns: list[str], answer: str | None) -> None:
    prompt = Message("Which column holds the labels?")
    reading.ask("label", prompt, {name: name for name in columns}, answer)


def guess_label(cells: Cells, names: list[str], has_header: bool) -> int:
    """By its name, or else as the only likely one among the columns of words and the two ends."""
    counts = cells.present().sum(axis=0)
    has_few_values = cells.distinct() <= np.clip(counts / 2, 2, MAX_CLASSES)
    words = has_few_values & (cells.matching(NUMBER.pattern).sum(axis=0) < 0.5 * counts)
    whole = has_few_values & (cells.matching(r"-?\d+([.,]0+)?").sum(axis=0) > 0.9 * counts)
    possible = words | whole
    for usual in LABEL_NAMES:
        for column, name in enumerate(names):
            if name.casefold() == usual and (usual != "y" or (whole[column] and not words.any())):
                return column
    ends = [n for n in (0, len(names) - 1) if possible[n]]
    likely = {*np.flatnonzero(words).tolist(), *ends} if words.any() or not has_header else set()
    if len(likely) == 1:
        return likely.pop()
    if not possible.any():
        raise PlaygroundError("No column looks like labels. Add one that names each row's class.")
    raise PlaygroundError("It is not clear which column holds the labels. Choose it.")


def as_numbers(cells: Cells, names: list[str], separator: str) -> np.ndarray:
    """NaN where a cell is no number. The table as a whole shows which mark is its decimal one."""
    texts = cells.texts.str.replace(SPACERS, "", regex=True).str.replace("−", "-")
    is_numeric = cells.where(texts.str.fullmatch(NUMBER.pattern)).mean(axis=0) > 0.3

    def example(pattern: str) -> Message | None:
        found = cells.where(texts.str.fullmatch(pattern)) & is_numeric
        if not found.any():
            return None
        column, row = np.unravel_index(found.T.argmax(), found.T.shape)
        return Message(
            "{cell:.40} in row {row}, {column}",
            cell=cells.texts[cells.codes[row, column]],
            row=int(cells.row_numbers[row]),
            column=names[column],
        )

    comma, point = example(CLEAR_COMMA), example(CLEAR_POINT)
    if comma and point:
        raise PlaygroundError(
            "It has both decimal commas ({comma}) and decimal points ({point}). "
            "Use one kind throughout.",
            comma=comma,
            point=point,
        )
    doubt = example(r"[-+]?\d+[.,]\d{3}" if separator == ";" else r"[-+]?\d+,\d{3}")
    if doubt and not (comma or point):
        raise PlaygroundError(
            "{example} could have a decimal mark or a thousands separator. Save the table with "
            "commas between cells, decimal points, and no thousands separators.",
            example=doubt,
        )
    grouping, decimal = (".", ",") if comma else (",", ".")
    is_grouped = texts.str.fullmatch(rf"[-+]?\d{{1,3}}([{grouping}]\d{{3}})+([{decimal}]\d*)?")
    texts = texts.mask(is_grouped, texts.str.replace(grouping, "")).str.replace(decimal, ".")
    return pd.to_numeric(texts, errors="coerce").to_numpy(float)[cells.codes]
