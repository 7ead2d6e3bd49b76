"""Tables with a feature in each column. Every guess about a column can be overruled."""

from dataclasses import replace

import numpy as np

from playground.data.importing import giveaways
from playground.data.importing.cells import Cells
from playground.data.importing.columns import Column, columns_named, columns_of, names_of
from playground.data.importing.faulty_rows import FaultyRows
from playground.data.importing.imported_data import ImportedData, Report
from playground.data.importing.label_column import ask_label, guess_label, task_for, unlabelled
from playground.data.importing.layout import Layout
from playground.data.importing.numbers import numbers_in
from playground.data.importing.questions import ColumnUse, Options, Reading, Role
from playground.data.samples import Samples
from playground.errors import PlaygroundError
from playground.experiment.encoding import Feature
from playground.experiment.task import Classification, Regression
from playground.locale import Message

EMPTY = Message("It is empty, or holds formulas that were never calculated.")
GIVEAWAY = Message("It alone gives the label away.")
FIND_GIVEAWAYS = {Classification: giveaways.of_classes, Regression: giveaways.of_values}


def read(layout: Layout, reading: Reading, report: Report) -> ImportedData:
    cells, names, options = Cells.of(layout, report), names_of(layout), reading.options
    if not cells.codes.size:
        raise PlaygroundError(
            "The table has a header but no rows. Check that it is the right file."
        )
    columns = columns_of(cells, names, numbers_in(cells, [*names, ""], layout, reading))
    uses = reading.columns = _uses(columns, names, layout, options)
    filled = [each for each in columns if each.present] or columns
    ask_label(reading, [each.name for each in filled], None)  # in case there is no telling
    if options.label:
        label = columns[columns_named([options.label], names)[0]]
    else:
        label = guess_label(filled, bool(layout.header))
    ask_label(reading, [each.name for each in filled], label.name)
    if label.place in columns_named(options.features, names):
        raise PlaygroundError(
            "{column} cannot be both the label and a feature. Leave it out of the features.",
            column=label.name,
        )
    try:
        uses[label.place] = replace(_use(label, not label.has_numbers), role=Role.LABEL)
        rows, found = _labelled(cells, label, layout, reading)
        uses[label.place] = replace(uses[label.place], is_category=bool(found.task.classes))
        return _with_features(found, columns, rows, reading).checked(options)
    except PlaygroundError as error:  # another label column may be the remedy
        raise PlaygroundError(
            "With {column} as the label: {reason}", column=label.name, reason=error.message
        ) from None


def _uses(
    columns: list[Column], names: list[str], layout: Layout, options: Options
) -> dict[int, ColumnUse]:
    chosen, kept, ignored, categorical, numeric = (
        set(columns_named(getattr(options, name), names))
        for name in ("features", "keep", "ignore", "categorical", "numeric")
    )
    uses = {}
    for place, column in enumerate(columns):
        is_category = place in categorical or not (column.has_numbers or place in numeric)
        use = _use(column, is_category)
        if not (column.present or (options.only_to_score and place in chosen)):
            if any((layout.header or ())[place : place + 1]):
                uses[place] = replace(use, role=Role.LEFT_OUT, note=EMPTY)
            continue
        note = None if place in categorical else column.why_useless(not is_category)
        is_wanted = place in chosen | kept or not (note or chosen)
        role = Role.FEATURE if is_wanted and place not in ignored else Role.LEFT_OUT
        uses[place] = replace(use, role=role, note=note or use.note, is_said=place in chosen | kept)
    return uses


def _use(column: Column, is_category: bool) -> ColumnUse:
    words = np.isnan(column.numbers) & ~column.is_gap & (not is_category)
    note = None
    if words.any():
        note = Message(
            "Cells that are not numbers, such as “{word:.20}”, count as gaps.",
            word=column.texts[words][0],
        )
    first = dict.fromkeys(column.codes[:50].tolist())
    examples = tuple(column.texts[code][:20] for code in first if not column.is_gap[code])[:3]
    gaps = int(column.counts[column.is_gap | words].sum())
    return ColumnUse(column.name, Role.FEATURE, is_category, column.distinct, gaps, examples, note)


def _labelled(
    cells: Cells, label: Column, layout: Layout, reading: Reading
) -> tuple[np.ndarray, ImportedData]:
    """The rows that can be used, and their labels. So far their only input is the row's place."""
    task = task_for(label, reading, bool(layout.header))
    is_value, faulty = task == Regression.name, FaultyRows([])
    no_label = np.isnan(label.values) if is_value else unlabelled(label, reading)
    rows = np.flatnonzero(~faulty.among(cells.row_numbers, no_label, cells.too_long()))
    start = reading.options.test_rows_from
    found = ImportedData.of(
        rows[:, None],
        (label.values if is_value else label.cells)[rows],
        reading.may_be_garbled,
        task,
        label=label.name,
        left_out=faulty.left_out,
        is_test=None if start is None else cells.row_numbers[rows] >= start,
    )
    common = found.in_common_classes(reading.options)
    return rows[common], found.only(common)


def _with_features(
    found: ImportedData, columns: list[Column], rows: np.ndarray, reading: Reading
) -> ImportedData:
    uses, names = reading.columns, [each.name for each in columns]
    chosen = [place for place, use in uses.items() if use.role is Role.FEATURE]
    if not chosen:  # then a count of 1, 2, 3 is a curve's x
        ignored = columns_named(reading.options.ignore, names)
        spare = (p for p, use in uses.items() if use.role is Role.LEFT_OUT and p not in ignored)
        chosen = [place for place in spare if columns[place].has_numbers and found.is_a_curve][:1]
        uses.update({p: replace(uses[p], role=Role.FEATURE, note=None) for p in chosen})
    if not chosen:
        raise PlaygroundError("No column is left to learn from. Keep one, or choose another label.")
    order = [*columns_named(reading.options.features, names), *chosen]
    features, values = {}, {}
    for place in dict.fromkeys(place for place in order if uses[place].role is Role.FEATURE):
        column = columns[place]
        categories, numbers = (
            column.categories(reading.may_be_garbled)
            if uses[place].is_category
            else ((), column.values)
        )
        features[place], values[place] = Feature(column.name, categories), numbers[rows]
    if len(rows) and not reading.options.only_to_score:
        _leave_out_giveaways(found, values, uses)
    left_out = [
        (Message("Column {name}", name=use.name.removeprefix("column ")), use.note)
        for use in uses.values()
        if use.role is Role.LEFT_OUT and use.note
    ]
    return replace(
        found,
        samples=Samples.of(np.column_stack(list(values.values())), found.samples.labels),
        features=tuple(features[place] for place in values),
        left_out=[*left_out, *found.left_out],
    )


def _leave_out_giveaways(
    found: ImportedData, values: dict[int, np.ndarray], uses: dict[int, ColumnUse]
) -> None:
    """Unless hardly anything else is left: then that column is what the table is about."""
    rest = found.split_rows()[0]
    if not len(rest) or not np.ptp(labels := found.samples.labels[rest]):
        return
    guilty = FIND_GIVEAWAYS[type(found.task)]({p: each[rest] for p, each in values.items()}, labels)
    has_others = len(values) - len(guilty) >= 2
    for place in guilty:
        uses[place] = replace(uses[place], note=GIVEAWAY)
        if has_others and not uses[place].is_said:
            uses[place] = replace(uses[place], role=Role.LEFT_OUT)
            del values[place]
