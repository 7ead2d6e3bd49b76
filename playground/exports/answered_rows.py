"""A user's rows, with a model's answer beside each."""

from typing import TYPE_CHECKING, Any

import numpy as np

from playground.analysis.rows import remarks
from playground.data.spreadsheet import as_csv
from playground.locale import in_english
from playground.model.model import Model

if TYPE_CHECKING:
    import pandas as pd

    from playground.data.importing import NewRows


def answered(model: Model, rows: "NewRows", predictions: np.ndarray) -> "pd.DataFrame":
    """The file's own cells stay text, so that 007 stays 007."""
    import pandas as pd  # slow to import

    task = model.task
    given: dict[str, Any] = {each.name: each.cells for each in rows.columns}
    added = task.as_columns(predictions)
    added["remarks"] = [" ".join(map(in_english, each)) for each in remarks(model, rows.samples)]
    for name, values in added.items():
        while name in given:  # the file may have been answered before
            name += " (new)"
        given[name] = values
    return pd.DataFrame(given)


def table_csv(table: "pd.DataFrame") -> bytes:
    return as_csv(list(table.columns), table.itertuples(index=False))
