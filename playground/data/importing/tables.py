"""Tables with a sample in each row: of pixels, or of features."""

import csv
import warnings

import numpy as np
import pandas as pd

from playground.data.importing import pixel_tables
from playground.data.importing.archives import Entry
from playground.data.importing.cells import Cells
from playground.data.importing.columns import (
    as_numbers,
    ask_label,
    columns_named,
    guess_label,
    names_of,
    numbers_rows,
)
from playground.data.importing.faulty_rows import FaultyRows
from playground.data.importing.imported_data import ImportedData, LeftOut, Report
from playground.data.importing.layout import Layout, layout_of
from playground.data.importing.questions import Reading
from playground.data.names import one_line
from playground.errors import PlaygroundError
from playground.locale import Message

SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".xlsx")


def read(entry: Entry, reading: Reading, report: Report) -> ImportedData:
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            layout = layout_of(entry, reading)
            if pixels := pixel_tables.columns_of(layout, reading):
                return pixel_tables.read(layout, *pixels, reading, report)
            return _feature_table(layout, reading, report)
    except (pd.errors.ParserError, pd.errors.ParserWarning, csv.Error) as error:
        raise PlaygroundError(
            "Its rows are uneven ({detail}). Look for a stray separator or quote mark.",
            detail=one_line(str(error).rpartition(": ")[2]),
        ) from None


def _feature_table(layout: Layout, reading: Reading, report: Report) -> ImportedData:
    cells, names, options = Cells.of(layout, report), names_of(layout), reading.options
    filled = np.flatnonzero(cells.present()[:, :-1].any(axis=0)).tolist()
    if not filled:
        raise PlaygroundError(
            "The table has a header but no rows. Check that it is the right file."
        )
    columns = [names[n] for n in filled]
    ask_label(reading, columns, None)  # in case there is no telling
    if options.label:
        [label] = columns_named([options.label], names)
    else:
        label = filled[guess_label(cells.columns(filled), columns, bool(layout.header))]
    ask_label(reading, columns, names[label])

    chosen = list(dict.fromkeys(columns_named(options.features, names)))
    if label in chosen:
        raise PlaygroundError(
            "{column} cannot be both the label and a feature. Leave it out of the features.",
            column=names[label],
        )
    wanted = chosen or [n for n in filled if n != label]
    values, features, left_out = _features(layout, cells, wanted, bool(chosen))
    labels, faulty = cells.column(label), FaultyRows(features)
    too_long = cells.column(layout.width) != ""
    keep = ~faulty.among(cells.row_numbers, labels, too_long, ~(np.abs(values) < 1e30))
    try:
        return ImportedData.of(
            values[keep],
            labels[keep],
            reading.may_be_garbled,
            features=tuple(features),
            columns=tuple(columns),
            label=names[label],
            left_out=left_out + faulty.left_out,
        ).checked(options)
    except PlaygroundError as error:  # another label column may be the remedy
        raise PlaygroundError(
            "With {column} as the label: {reason}", column=names[label], reason=error.message
        ) from None


def _features(
    layout: Layout, cells: Cells, wanted: list[int], are_chosen: bool
) -> tuple[np.ndarray, list[str], LeftOut]:
    """The values and names of those columns that can be learned from, and the others."""
    every_name, cells = names_of(layout), cells.columns(wanted)
    names = [every_name[n] for n in wanted]
    values = as_numbers(cells, names, layout.separator)
    is_text = (~np.isnan(values)).sum(axis=0) <= cells.present().sum(axis=0) / 2
    if are_chosen and is_text.any():
        raise PlaygroundError(
            "The column {column} holds text. Features must be numbers.",
            column=names[is_text.argmax()],
        )
    kept: list[int] = []
    left_out: LeftOut = []
    for n, column in enumerate(wanted):
        what = Message("Column {name}", name=names[n])
        if is_text[n]:
            left_out.append((what, Message("It holds text.")))
        elif not are_chosen and numbers_rows(layout, column) and cells.is_unique(n):
            left_out.append((what, Message("It only numbers the rows.")))
        else:
            kept.append(n)
    if not kept:
        raise PlaygroundError(
            "No column holds numbers to learn from. Add some, or choose another label."
        )
    return values[:, kept], [names[n] for n in kept], left_out
