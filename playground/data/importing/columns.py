"""What a table's columns are called, which holds the labels, and how its numbers are written."""

from collections import Counter

import pandas as pd

from playground.data.importing.imported_data import MAX_CLASSES
from playground.data.importing.layout import MISSING, NUMBER, Layout
from playground.errors import PlaygroundError
from playground.locale import Message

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
    names = [" ".join(name.split())[:60] or f"column {n + 1}" for n, name in enumerate(given)]
    counts = Counter(names)
    return [
        f"{name} (column {n + 1})" if counts[name] > 1 else name for n, name in enumerate(names)
    ]


def column_named(name: str, names: list[str]) -> int:
    for spellings, wanted in (
        (names, name),
        ([each.casefold() for each in names], name.strip().casefold()),
    ):
        if wanted in spellings:
            return spellings.index(wanted)
    if name.isdecimal() and 1 <= int(name) <= len(names):
        return int(name) - 1
    raise PlaygroundError(
        "There is no column {name!r:.40}. Choose from {names:.200}.",
        name=name,
        names=", ".join(names),
    )


def is_missing(column: pd.Series) -> pd.Series:
    return column.str.lower().isin(MISSING)


def guess_label(table: pd.DataFrame, names: list[str], has_header: bool) -> int:
    """By its name, or else as the only likely one among the columns of words and the two ends."""
    words, few = [], []
    for column in table.columns:
        cells = table[column][~is_missing(table[column])]
        is_text = cells.str.fullmatch(NUMBER.pattern).mean() < 0.5
        if cells.nunique() <= min(MAX_CLASSES, max(len(cells) / 2, 2)):
            words += [column] * bool(is_text)
            few += [column] * bool(is_text or cells.str.fullmatch(r"-?\d+([.,]0+)?").mean() > 0.9)
    for usual in LABEL_NAMES:
        for column in table.columns:
            if names[column].casefold() == usual and (
                usual != "y" or (column in few and not words)
            ):
                return column
    ends = [n for n in (table.columns[0], table.columns[-1]) if n in few]
    likely = list({*words, *ends}) if words or not has_header else []
    if len(likely) == 1:
        return likely[0]
    if not few:
        raise PlaygroundError("No column looks like labels. Add one that names each row's class.")
    raise PlaygroundError("It is not clear which column holds the labels. Choose it.")


def as_numbers(table: pd.DataFrame, names: list[str], separator: str) -> pd.DataFrame:
    """NaN where a cell is no number. The table as a whole shows which mark is its decimal one."""
    cells = table.apply(
        lambda column: column.str.replace(SPACERS, "", regex=True).str.replace("−", "-")
    )
    numeric = [n for n in cells.columns if cells[n].str.fullmatch(NUMBER.pattern).mean() > 0.3]

    def example(pattern: str) -> Message | None:
        for column in numeric:
            if len(found := cells[column][cells[column].str.fullmatch(pattern)]):
                row = int(found.index[0])
                return Message(
                    "{cell:.40} in row {row}, {column}",
                    cell=table[column][row],
                    row=row,
                    column=names[column],
                )
        return None

    comma, point = example(CLEAR_COMMA), example(CLEAR_POINT)
    if comma and point:
        raise PlaygroundError(
            "It has both decimal commas ({comma}) and decimal points ({point}). Use one kind "
            "throughout.",
            comma=comma,
            point=point,
        )
    doubt = example(r"[-+]?\d+[.,]\d{3}" if separator == ";" else r"[-+]?\d+,\d{3}")
    if doubt and not (comma or point):
        raise PlaygroundError(
            "{doubt} could have a decimal mark or a thousands separator. Save the table with "
            "commas between cells, decimal points, and no thousands separators.",
            doubt=doubt,
        )
    grouping, decimal = (".", ",") if comma else (",", ".")

    def convert(column: pd.Series) -> pd.Series:
        is_grouped = column.str.fullmatch(rf"[-+]?\d{{1,3}}([{grouping}]\d{{3}})+([{decimal}]\d*)?")
        column = column.mask(is_grouped, column.str.replace(grouping, ""))
        return pd.to_numeric(column.str.replace(decimal, "."), errors="coerce").astype(float)

    return pd.DataFrame({n: convert(cells[n]) for n in cells.columns})
