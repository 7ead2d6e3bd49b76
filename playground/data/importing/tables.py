"""Tables with a sample in each row: of pixels, or of features."""

import csv
import math
import re
import warnings
from collections import Counter

import numpy as np
import pandas as pd

from playground.data.importing.archives import Entry
from playground.data.importing.columns import (
    LABEL_NAMES,
    as_numbers,
    column_named,
    guess_label,
    is_missing,
    names_of,
)
from playground.data.importing.imported_data import ImportedData, LeftOut, Report, check_size
from playground.data.importing.layout import Layout, layout_of
from playground.data.importing.questions import Reading
from playground.errors import PlaygroundError
from playground.locale import Message

SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".xlsx")
PIXEL_NAME = re.compile(r"(pixel|pix|px|p)?[_ ]?\d+(x\d+)?", re.IGNORECASE)
ROW_NUMBER_NAME = re.compile(
    r"id|index|no\.?|#|unnamed: 0|row.?(number|no)|.*[ _]id|(?-i:.*[a-z]I[dD])", re.IGNORECASE
)
MAX_FEATURE_CELLS = 20_000_000


def read(entry: Entry, reading: Reading, report: Report) -> ImportedData:
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            layout = layout_of(entry)
            pixels = _pixel_columns(layout, reading)
            return (
                _pixel_table(layout, *pixels, report).checked(reading.options)
                if pixels
                else _feature_table(layout, reading, report)
            )
    except UnicodeDecodeError:
        raise PlaygroundError('It is not UTF-8 text. Save it again as "CSV UTF-8".') from None
    except (pd.errors.ParserError, pd.errors.ParserWarning, csv.Error) as error:
        detail = str(error).rpartition(": ")[2].strip()
        raise PlaygroundError(
            "Its rows are uneven ({detail}). Look for a stray separator or quote mark.",
            detail=detail,
        ) from None


def _pixel_columns(layout: Layout, reading: Reading) -> tuple[int, list[int]] | None:
    """The label's column and the pixels' columns, if this is a table of square images."""
    names, options = names_of(layout), reading.options
    filled = [
        n
        for n in range(layout.width)
        if any(row[n : n + 1] not in ([], [""]) for row in layout.head)
    ]
    named = [n for n in filled if layout.header is None or PIXEL_NAME.fullmatch(names[n])]

    def is_square(count: int) -> bool:
        return count >= 64 and math.isqrt(count) ** 2 == count

    is_signed = any(cell.startswith("-") for row in layout.head for cell in row[1:-1])
    if options.features or is_signed or not (is_square(len(named)) or is_square(len(named) - 1)):
        return None
    if options.label:
        label = column_named(options.label, names)
    else:
        # A corner pixel is nearly always blank or takes very many values; a label does neither.
        others = [n for n in filled if n not in named and not _numbers_rows(layout, n)]
        others = [n for n in others if names[n].casefold() in LABEL_NAMES] or others
        ends = others if is_square(len(named)) else [named[0], named[-1]]
        likely = [n for n in ends if others or _varies_like_labels(layout, n)] or _ends_that_vary(
            layout, ends
        )
        if not ends:
            raise PlaygroundError(
                "It has pixels but no labels, as a competition's test file does. "
                "Use the training file."
            )
        if len(likely) != 1:
            _ask_label(reading, [names[n] for n in ends], None)
            raise PlaygroundError("Either end could hold the labels. Choose the label column.")
        label = likely[0]
    pixels = [n for n in named if n != label]
    if not is_square(len(pixels)):
        return None
    _ask_label(reading, [names[n] for n in sorted({filled[0], label, filled[-1]})], names[label])
    return label, pixels


def _ask_label(reading: Reading, columns: list[str], answer: str | None) -> None:
    prompt = Message("Which column holds the labels?")
    reading.ask("label", prompt, {name: name for name in columns}, answer)


def _numbers_rows(layout: Layout, column: int) -> bool:
    name = (layout.header or ("?",) * layout.width)[column : column + 1]
    return name in ((), ("",)) or ROW_NUMBER_NAME.fullmatch(name[0]) is not None


def _varies_like_labels(layout: Layout, column: int) -> bool:
    counts = Counter(row[column] for row in layout.head if len(row) > column)
    return max(counts.values()) < 0.8 * len(layout.head) and len(counts) <= max(
        0.5 * len(layout.head), 10
    )


def _ends_that_vary(layout: Layout, ends: list[int]) -> list[int]:
    """For a file that is sorted by label, whose first rows tell nothing."""
    counts = pd.concat([chunk[ends] for chunk, _ in layout.chunks(as_text=False)]) if ends else None
    return [
        n for n in ends if counts is not None and counts[n].value_counts(normalize=True).max() < 0.8
    ]


def _pixel_table(layout: Layout, label: int, pixels: list[int], report: Report) -> ImportedData:
    side, names = math.isqrt(len(pixels)), names_of(layout)
    images, labels, size = [], [], 0
    left_out: LeftOut = []
    for chunk, share in layout.chunks(as_text=False):
        chunk = chunk.dropna(how="all")
        for column in chunk.select_dtypes(exclude="number").columns.intersection(pixels):
            chunk[column] = pd.to_numeric(
                chunk[column].astype(str).str.replace(",", "."), errors="coerce"
            )
        values = chunk[pixels].to_numpy(np.float32)
        keep = _whole_rows(
            chunk, layout, label, ~np.isfinite(values), [names[n] for n in pixels], left_out
        )
        values = values[keep].reshape(-1, side, side)
        with np.errstate(invalid="ignore"):
            as_bytes = values.astype(np.uint8)
        images.append(as_bytes if np.array_equal(as_bytes, values) else values)
        labels.append(chunk[label].to_numpy()[keep].astype(str))
        size += images[-1].nbytes
        check_size(size)
        report(share)
    return ImportedData.of(np.concatenate(images), np.concatenate(labels), left_out=left_out)


def _feature_table(layout: Layout, reading: Reading, report: Report) -> ImportedData:
    chunks, names, options = [], names_of(layout), reading.options
    for chunk, share in layout.chunks(as_text=True):
        chunks.append(chunk)
        if sum(each.size for each in chunks) > MAX_FEATURE_CELLS:
            raise PlaygroundError(
                "It has over {most:,} cells, which is the limit. Use a part of it.",
                most=MAX_FEATURE_CELLS,
            )
        report(share / 2)
    table = pd.concat(chunks).fillna("").apply(lambda column: column.str.strip())
    table = table[(table != "").any(axis=1)]
    if layout.header:  # as where two files were joined
        table = table[(table[list(range(len(layout.header)))] != list(layout.header)).any(axis=1)]
    filled = [n for n in range(layout.width) if not is_missing(table[n]).all()]
    if not filled:
        raise PlaygroundError(
            "The table has a header but no rows. Check that it is the right file."
        )
    columns = [names[n] for n in filled]
    _ask_label(reading, columns, None)
    label = (
        column_named(options.label, names)
        if options.label
        else guess_label(table[filled], names, bool(layout.header))
    )
    _ask_label(reading, columns, names[label])

    left_out: LeftOut = []
    wanted = [column_named(name, names) for name in options.features] or [
        n for n in filled if n != label
    ]
    if label in wanted:
        raise PlaygroundError(
            "{column} cannot be both the label and a feature. Leave it out of the features.",
            column=names[label],
        )
    numbers = as_numbers(table[wanted], names, layout.separator)
    for column in wanted:
        is_text = numbers[column].notna().sum() <= (~is_missing(table[column])).sum() / 2
        if is_text and options.features:
            raise PlaygroundError(
                "The column {column} holds text. Features must be numbers.", column=names[column]
            )
        if is_text or (
            not options.features and _numbers_rows(layout, column) and table[column].is_unique
        ):
            left_out.append(
                (
                    Message("Column {name}", name=names[column]),
                    Message("It holds text.") if is_text else Message("It only numbers the rows."),
                )
            )
            del numbers[column]
    if numbers.columns.empty:
        raise PlaygroundError(
            "No column holds numbers to learn from. Add some, or choose another label."
        )
    features = [names[n] for n in numbers.columns]
    values = numbers.to_numpy(float)
    keep = _whole_rows(table, layout, label, ~(np.abs(values) < 1e30), features, left_out)
    try:
        return ImportedData.of(
            values[keep],
            table[label][keep],
            features=tuple(features),
            columns=tuple(columns),
            label=names[label],
            left_out=left_out,
        ).checked(options)
    except PlaygroundError as error:  # another label column may be the remedy
        raise PlaygroundError(
            "With {column} as the label: {reason}", column=names[label], reason=error.message
        ) from None


def _whole_rows(
    table: pd.DataFrame,
    layout: Layout,
    label: int,
    gaps: np.ndarray,
    names: list[str],
    left_out: LeftOut,
) -> np.ndarray:
    """Which rows can be used. The others go in `left_out`."""
    labels = table[label].fillna("").astype(str).str.strip()
    unlabelled = labels.str.lower().isin(("", "na", "null", "nan", "n/a", "#n/a", "?")).to_numpy()
    too_long = (table[layout.width].fillna("") != "").to_numpy()
    faulty = unlabelled | too_long | gaps.any(axis=1)
    for row in np.flatnonzero(faulty):
        if too_long[row]:
            reason = Message("It has more cells than the others.")
        elif unlabelled[row]:
            reason = Message("It has no label.")
        else:
            reason = Message(
                "Its {column} is missing, or not a number.", column=names[gaps[row].argmax()]
            )
        left_out.append((Message("Row {number}", number=int(table.index[row])), reason))
    return ~faulty
