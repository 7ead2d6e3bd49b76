"""A table's cells as text, held so that neither many columns nor one long cell is costly."""

from array import array
from collections import defaultdict
from dataclasses import dataclass
from itertools import count

import numpy as np
import pandas as pd

from playground.data.importing.imported_data import Report, check_cells
from playground.data.importing.layout import Layout


@dataclass(frozen=True, eq=False)
class Cells:
    """Each distinct text is kept, and examined, once. `codes` says which is in each cell."""

    texts: pd.Series
    codes: np.ndarray  # (rows, columns)
    row_numbers: np.ndarray  # as a spreadsheet would show them

    @classmethod
    def of(cls, layout: Layout, report: Report, keeps_blanks: bool = False) -> "Cells":
        """With a column to spare, for whatever makes a row too long."""
        code_of = defaultdict[str, int](count().__next__)
        codes, numbers, width = array("i"), array("i"), layout.width
        # A header comes again where two files were joined.
        header = [*layout.header, *[""] * width][:width] if layout.header else None
        for number, row in layout.rows(report):
            check_cells((number - layout.skipped) * width)
            if any(row) or (keeps_blanks and row):
                row = [*row[:width], *[""] * (width - len(row)), "".join(row[width:])]
                if row[:width] != header:
                    codes.extend(map(code_of.__getitem__, row))
                    numbers.append(number)
        grid = np.frombuffer(codes, np.intc).reshape(-1, width + 1)
        for code, text in enumerate(code_of):
            if layout.has_swallowed_rows(text):
                raise layout.stray_quote(numbers[(grid == code).any(axis=1).argmax()])
        return cls(pd.Series(list(code_of), dtype=str), grid, np.array(numbers))

    def too_long(self) -> np.ndarray:
        return (self.texts != "").to_numpy(bool)[self.codes[:, -1]]

    def where(self, is_so: pd.Series) -> np.ndarray:
        """For each cell, what holds for its text."""
        return is_so.to_numpy(bool)[self.codes]
