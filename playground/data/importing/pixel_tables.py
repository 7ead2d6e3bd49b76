"""Tables with a square grey image in each row."""

import math
import re
from collections import Counter

import numpy as np
import pandas as pd

from playground.data.dataset import DataSet
from playground.data.importing.columns import ID_NAME, columns_named, names_of
from playground.data.importing.faulty_rows import FaultyRows
from playground.data.importing.headers import MISSING
from playground.data.importing.imported_data import ImportedData, Report, check_size
from playground.data.importing.label_column import LABEL_NAMES, ask_label
from playground.data.importing.layout import Layout
from playground.data.importing.orientation import upright
from playground.data.importing.questions import Reading
from playground.errors import PlaygroundError
from playground.experiment.task import Classification

PIXEL_NAME = re.compile(r"(pixel|pix|px|p)?[_ ]?\d+(x\d+)?", re.IGNORECASE)


def columns_of(layout: Layout, reading: Reading) -> tuple[int, list[int]] | None:
    """The label's column and the pixels' columns, if this is a table of square images."""
    names, options = names_of(layout), reading.options
    filled = sorted(
        {n for row in layout.head for n, cell in enumerate(row[: layout.width]) if cell}
    )
    named = [n for n in filled if layout.header is None or PIXEL_NAME.fullmatch(names[n])]
    is_signed = any(cell.startswith("-") for row in layout.head for cell in row[1:-1])
    if options.features or is_signed or not (_is_square(len(named)) or _is_square(len(named) - 1)):
        return None

    others = [n for n in sorted({*filled} - {*named}) if not _numbers_rows(layout, n)]
    others = [n for n in others if names[n].casefold() in LABEL_NAMES] or others
    ends = others if _is_square(len(named)) else [named[0], named[-1]]
    if options.label:
        [label] = columns_named([options.label], names)
    elif not ends:
        raise PlaygroundError(
            "It has pixels but no labels, as a competition's test file does. Use the training file."
        )
    else:
        likely = ends if others else _varying_like_labels(layout, ends)
        if len(likely) != 1:
            ask_label(reading, [names[n] for n in ends], None)
            raise PlaygroundError("Either end could hold the labels. Choose the label column.")
        [label] = likely
    pixels = [n for n in named if n != label]
    if not _is_square(len(pixels)):
        return None
    if candidates := {*ends} - {label}:
        ask_label(reading, [names[n] for n in sorted({label, *candidates})], names[label])
    return label, pixels


def _numbers_rows(layout: Layout, column: int) -> bool:
    name = "".join((layout.header or ())[column : column + 1])
    return layout.header is not None and (not name or ID_NAME.fullmatch(name) is not None)


def _is_square(count: int) -> bool:
    return count >= 64 and math.isqrt(count) ** 2 == count


def _varying_like_labels(layout: Layout, ends: list[int]) -> list[int]:
    """A corner pixel is nearly always blank or takes very many values; a label does neither."""
    rows = len(layout.head)
    counts = {n: Counter(row[n] for row in layout.head if len(row) > n) for n in ends}
    likely = [
        n
        for n, values in counts.items()
        if max(values.values()) < 0.8 * rows and len(values) <= max(0.5 * rows, 10)
    ]
    if likely:
        return likely
    # In a file that is sorted by label, the first rows tell nothing.
    whole = pd.concat([chunk[ends] for chunk in layout.chunks(lambda share: None)])
    return [n for n in ends if whole[n].value_counts(normalize=True).max() < 0.8]


def read(
    layout: Layout, label: int, pixels: list[int], reading: Reading, report: Report
) -> ImportedData:
    side, names = math.isqrt(len(pixels)), names_of(layout)
    images, labels, size = [], [], 0
    faulty = FaultyRows([names[n] for n in pixels])
    for chunk in layout.chunks(report):
        values = _as_numbers(chunk[pixels])
        named = np.array([str(each) for each in chunk[label].astype(object).fillna("")], object)
        too_long = chunk[layout.width].notna().to_numpy()
        no_label = np.array(
            [each.strip().lower() in MISSING - {"none", "-"} for each in named], bool
        )
        keep = ~faulty.among(chunk.index.to_numpy(), no_label, too_long, ~np.isfinite(values))
        values = values[keep].reshape(-1, side, side)
        with np.errstate(invalid="ignore"):
            as_bytes = values.astype(np.uint8)
        images.append(as_bytes if np.array_equal(as_bytes, values) else values)
        labels.extend(named[keep])
        check_size(size := size + images[-1].nbytes)
    task, garbled = reading.options.task or Classification.name, reading.may_be_garbled
    found = ImportedData.of(np.concatenate(images), labels, garbled, task, left_out=faulty.left_out)
    return upright(found, layout.entry, reading).checked(reading.options)


def unlabelled(layout: Layout, source: DataSet, reading: Reading, report: Report) -> np.ndarray:
    """Every row as an image for a model of that data. Any labels are passed over."""
    names, count = names_of(layout), math.prod(source.shape)
    pixels = [n for n, name in enumerate(names) if not layout.header or PIXEL_NAME.fullmatch(name)]
    if len(pixels) == count + 1 and (found := columns_of(layout, reading)):
        pixels = found[1]
    if len(pixels) != count:
        raise PlaygroundError(
            "The model takes {count:,} pixels in a row, and the table has {given:,}. "
            "Use data like {title}.",
            count=count,
            given=len(pixels),
            title=source.title,
        )
    images, size = [], 0
    for chunk in layout.chunks(report):
        images.append(_as_numbers(chunk[pixels]))
        if not (is_whole := np.isfinite(images[-1]).all(axis=1)).all():
            raise PlaygroundError(
                "A pixel in row {row} is missing, or not a number. Fill it in.",
                row=int(chunk.index[is_whole.argmin()]),
            )
        check_size(size := size + images[-1].nbytes)
    return np.concatenate(images).reshape(-1, *source.shape)


def _as_numbers(table: pd.DataFrame) -> np.ndarray:
    """NaN where a cell is no number."""
    is_text = np.array([kind.kind not in "iuf" for kind in table.dtypes])
    values = np.empty(table.shape, np.float32)
    values[:, ~is_text] = table.loc[:, ~is_text].to_numpy(np.float32)
    texts = pd.Series(table.loc[:, is_text].to_numpy(object).ravel()).astype(str)
    numbers = pd.to_numeric(texts.str.replace(",", "."), errors="coerce")
    values[:, is_text] = numbers.to_numpy(np.float32).reshape(len(table), is_text.sum())
    return values
