"""Rows for a trained model to answer. Their columns are matched to its features by name."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from playground.data.dataset import DataSet
from playground.data.importing import pixel_tables
from playground.data.importing.archives import Entry
from playground.data.importing.cells import Cells
from playground.data.importing.columns import Column, columns_of, loosely, names_of
from playground.data.importing.imported_data import Report
from playground.data.importing.labels import class_key
from playground.data.importing.layout import Layout, layout_of
from playground.data.importing.numbers import numbers_in
from playground.data.importing.questions import Reading
from playground.errors import PlaygroundError
from playground.experiment.encoding import Feature


@dataclass(frozen=True)
class NewRows:
    samples: np.ndarray
    columns: list[Column]  # all that the file has, unless they are pixels
    matched: list[Column]  # one for each feature


def read(entry: Entry, source: DataSet, reading: Reading, report: Report) -> NewRows:
    layout = layout_of(entry, reading, {loosely(name) for name in source.feature_names}, loosely)
    if source.is_image:
        return NewRows(pixel_tables.unlabelled(layout, source, reading, report), [], [])
    cells, names = Cells.of(layout, report, keeps_blanks=layout.width == 1), names_of(layout)
    if not cells.codes.size:
        raise PlaygroundError(
            "The table has a header but no rows. Check that it is the right file."
        )
    if cells.too_long().any():
        raise PlaygroundError(
            "Row {row} has more cells than the header. Look for a stray separator.",
            row=int(cells.row_numbers[cells.too_long()][0]),
        )
    columns = columns_of(cells, names, numbers_in(cells, [*names, ""], layout, reading))
    matched = _matched(columns, source, layout)
    samples = np.column_stack(list(map(_values, matched, source.features))).astype(np.float32)
    return NewRows(samples, columns, matched)


def category_numbers(texts: Sequence[str], feature: Feature) -> np.ndarray:
    """One past the last for a category that it does not have."""
    known = {class_key(name): number for number, name in enumerate(feature.categories)}
    known |= {name: number for number, name in enumerate(feature.categories)}
    unknown = len(feature.categories)
    return np.array([known.get(t, known.get(class_key(t), unknown)) for t in texts], float)


def _matched(columns: list[Column], source: DataSet, layout: Layout) -> list[Column]:
    if layout.header is None and len(columns) == len(source.features):
        return columns
    named = {loosely(each.name): each for each in columns} | {each.name: each for each in columns}
    found = {name: named.get(name) or named.get(loosely(name)) for name in source.feature_names}
    if missing := [name for name, column in found.items() if column is None]:
        raise PlaygroundError(
            "The model also needs these columns: {names:.200}. Add them under those names, with "
            "empty cells for what you do not know.",
            names=", ".join(missing),
        )
    return [column for column in found.values() if column]


def _values(column: Column, feature: Feature) -> np.ndarray:
    if not feature.categories:
        return column.values
    numbers = category_numbers(column.texts.tolist(), feature)
    numbers[column.is_gap & (numbers == len(feature.categories))] = np.nan
    return numbers[column.codes]
