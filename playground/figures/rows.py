"""Rows of a table, in their own units and under their own names."""

from collections.abc import Callable, Sequence

import numpy as np
from markupsafe import Markup

from playground.analysis.rows import Ranges
from playground.data.dataset import DataSet
from playground.data.samples import Samples
from playground.figures import pictures
from playground.figures.html import macros
from playground.formatting import significant
from playground.locale import Text, _
from playground.model.importance import MOST_COLUMNS
from playground.model.model import Model

MOST_FEATURES = 40  # side by side
MOST_BARS = 12


def sample_table(
    samples: Samples,
    source: DataSet,
    extra: dict[str, list[object]] | None = None,
    picks: Sequence[str] = (),
) -> Markup:
    columns: list[tuple[Text, Sequence[object]]] = []
    if picks:
        columns += [("", [pictures.Button(_("Open"), p, _("Open this sample")) for p in picks])]
    columns += [(source.label or _("Label"), [*map(source.task.label_text, samples.labels)])]
    columns += (extra or {}).items()
    for feature, values in zip(source.features[:MOST_FEATURES], samples.inputs.T, strict=False):
        columns += [(feature.name, [*map(feature.text, values)])]
    table = pictures.table(
        [name for name, _cells in columns], zip(*(c[1] for c in columns), strict=True)
    )
    shown = macros("pages").scrolling(table, _("Samples"))
    return shown + _cut_short(MOST_FEATURES, len(source.features))


def as_inputs(model: Model, row: np.ndarray) -> Markup:
    """Each column's value, and the inputs that it becomes."""
    encoding, scaled = model.architecture.encoding, model.standardised(row)
    assert encoding
    names, cells = encoding.names(), []
    for column, feature in enumerate(encoding.features[:MOST_COLUMNS]):
        own = np.flatnonzero(encoding.columns == column)
        shown = own if len(own) <= 4 else own[scaled[own] != 0]  # of many categories, its own
        for number in shown.tolist():
            given = (feature.name, feature.text(row[column])) if number == shown[0] else ("", "")
            cells.append((*given, names[number], significant(scaled[number])))
        if others := len(own) - len(shown):
            given = ("", "") if len(shown) else (feature.name, feature.text(row[column]))
            cells.append((*given, _("the other {count}", count=others), "0"))
    table = pictures.table((_("Column"), _("Value"), _("Input"), _("Scaled")), cells)
    shown_table = macros("pages").scrolling(table, _("The input"))
    return shown_table + _cut_short(MOST_COLUMNS, len(encoding.features))


def form(source: DataSet, ranges: Ranges, row: np.ndarray) -> Markup:
    """A control for each column, which reports to the live feed."""
    fields = []
    for column, feature in enumerate(source.features[:MOST_COLUMNS]):
        low, high, value = float(ranges.low[column]), float(ranges.high[column]), row[column]
        step = 10 ** np.floor(np.log10((high - low or 1) / 50))
        step = max(step, 1) if ranges.is_whole[column] else step
        ends = (f"{each * step:.9g}" for each in (np.floor(low / step), np.ceil(high / step), 1))
        text = (
            ""
            if np.isnan(value)
            else str(int(value))
            if feature.categories
            else feature.text(value)
        )
        fields.append((feature, text, *ends))
    return macros("rows").form(fields) + _cut_short(MOST_COLUMNS, len(source.features))


def effects(source: DataSet, row: np.ndarray, sizes: np.ndarray, is_share: bool) -> Markup:
    """Each column's part in an answer, the largest first."""
    names: list[Text] = [
        f"{feature.name} = {feature.text(value)}"
        for feature, value in zip(source.features[:MOST_COLUMNS], row, strict=False)
    ]
    order = np.argsort(-np.abs(sizes[:MOST_COLUMNS]), kind="stable")
    order = order[sizes[order] != 0][:MOST_BARS]  # a column that is typical has moved nothing
    bars = [(names[column], float(sizes[column])) for column in order]
    if others := len(source.features) - len(order):
        bars.append((_("the other {count}", count=others), sizes.sum() - sizes[order].sum()))
    return signed_bars(bars, lambda size: change_text(size, is_share))


def change_text(size: float, is_share: bool) -> str:
    if is_share:
        return _("{number} points", number=significant(round(100 * size, 1), plus=True))
    return significant(size, plus=True)


def signed_bars(bars: Sequence[tuple[Text, float]], written: Callable[[float], str]) -> Markup:
    limit = pictures.limit_of(np.array([size for _name, size in bars]))
    return macros("rows").bars([(name, size / limit, written(size)) for name, size in bars])


def _cut_short(shown: int, total: int) -> Markup:
    text = _("The first {shown} of {total:,} features.", shown=shown, total=total)
    return macros("pages").note(text) if total > shown else Markup()
