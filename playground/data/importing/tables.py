"""Tables with a sample in each row: of pixels, or of features."""

import csv
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd

from playground.data.importing import feature_tables, pixel_tables
from playground.data.importing.archives import Entry
from playground.data.importing.imported_data import ImportedData, Report
from playground.data.importing.layout import layout_of
from playground.data.importing.questions import Reading
from playground.data.names import one_line
from playground.errors import PlaygroundError


def read(entry: Entry, reading: Reading, report: Report) -> ImportedData:
    with refusing_uneven_rows():
        layout = layout_of(entry, reading)
        if pixels := pixel_tables.columns_of(layout, reading):
            return pixel_tables.read(layout, *pixels, reading, report)
        return feature_tables.read(layout, reading, report)


@contextmanager
def refusing_uneven_rows() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            yield
    except (pd.errors.ParserError, pd.errors.ParserWarning, csv.Error) as error:
        raise PlaygroundError(
            "Its rows are uneven ({detail}). Look for a stray separator or quote mark.",
            detail=one_line(str(error).rpartition(": ")[2]),
        ) from None
