"""Which of a table's texts are numbers, and how those are written."""

import numpy as np
import pandas as pd

from playground.data.importing.cells import Cells
from playground.data.importing.headers import NUMBER
from playground.data.importing.layout import Layout
from playground.data.importing.questions import Reading
from playground.errors import PlaygroundError
from playground.locale import Message, Text

DECORATION = "[' %$€£¥円]"
LARGEST = 1e30  # float32 must be able to work with it
MARKS: dict[str, Text] = {
    "point": Message("A point: 1,234.5"),
    "comma": Message("A comma: 1.234,5"),
}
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


def numbers_in(cells: Cells, names: list[str], layout: Layout, reading: Reading) -> np.ndarray:
    """For each of the texts, its number or NaN."""
    texts = cells.texts.str.normalize("NFKC").str.replace(DECORATION, "", regex=True)
    texts = texts.str.replace("−", "-")
    is_comma = _decimal_mark(cells, texts, names, layout, reading) == "comma"
    grouping, decimal = (".", ",") if is_comma else (",", ".")
    is_grouped = texts.str.fullmatch(rf"[-+]?\d{{1,3}}([{grouping}]\d{{3}})+([{decimal}]\d*)?")
    texts = texts.mask(is_grouped, texts.str.replace(grouping, "")).str.replace(decimal, ".")
    numbers = pd.to_numeric(texts, errors="coerce").to_numpy(float)
    return np.where(np.abs(numbers) < LARGEST, numbers, np.nan)


def _decimal_mark(
    cells: Cells, texts: pd.Series, names: list[str], layout: Layout, reading: Reading
) -> str:
    """The table as a whole shows it. If it does not, that is a question."""
    is_numeric = cells.where(texts.str.fullmatch(NUMBER.pattern)).mean(axis=0) > 0.3

    def matching(pattern: str) -> np.ndarray:
        return cells.where(texts.str.fullmatch(pattern)) & is_numeric

    def example(found: np.ndarray) -> Message | None:
        if not found.any():
            return None
        column, row = np.unravel_index(found.T.argmax(), found.T.shape)
        cell, number = cells.texts[cells.codes[row, column]], int(cells.row_numbers[row])
        return Message(
            "{cell:.40} in row {row}, {column}", cell=cell, row=number, column=names[column]
        )

    comma, point = example(matching(CLEAR_COMMA)), example(matching(CLEAR_POINT))
    if comma and point:
        raise PlaygroundError(
            "It has both decimal commas ({comma}) and decimal points ({point}). "
            "Use one kind throughout.",
            comma=comma,
            point=point,
        )
    if comma or point:
        return "comma" if comma else "point"
    with_comma, with_point = matching(r"[-+]?\d+,\d{3}"), matching(r"[-+]?\d+\.\d{3}")
    with_point &= layout.separator != "," and layout.entry.suffix != ".xlsx"
    if not (doubt := example(with_comma | with_point)):
        return "point"
    # 950 beside 1.200 looks like thousands. So do semicolons, which go with decimal commas.
    is_mixed = (with_point.any(axis=0) & matching(r"[-+]?\d+").any(axis=0)).any()
    guess = None if with_comma.any() or is_mixed or layout.separator == ";" else "point"
    if mark := reading.choose("decimal", Message("What is its decimal mark?"), MARKS, guess):
        return mark
    raise PlaygroundError(
        "{example} could have a decimal mark or a thousands separator. Choose the decimal mark.",
        example=doubt,
    )
