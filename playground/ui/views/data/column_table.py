"""Each of a table's columns, with its role and type for the user to change."""

from collections.abc import Sequence
from dataclasses import replace

from markupsafe import Markup

from playground.data.importing import Options
from playground.data.importing.questions import ColumnUse, Role
from playground.experiment.task import Classification, Regression
from playground.figures.html import macros
from playground.locale import Message, _, ngettext

MOST_COLUMNS = 300
TYPES = {"numeric": Message("Numbers"), "categorical": Message("Categories")}
TASKS = {"numeric": Regression.name, "categorical": Classification.name}
LISTS = {Role.FEATURE: "keep", Role.LEFT_OUT: "ignore"}  # fields of Options, as TYPES' keys are


def table(columns: Sequence[ColumnUse]) -> Markup:
    """A choice reports its column's name, and the role or type that was chosen."""
    template, rows = macros("rows"), []
    for each in columns[:MOST_COLUMNS]:
        name, type = each.name, "categorical" if each.is_category else "numeric"
        role = template.choice(name, _("Role of {column}", column=name), Role.labels(), each.role)
        kind = template.choice(name, _("Type of {column}", column=name), TYPES, type)
        rows.append((name, role, kind, _facts(each), each.note))
    shown = template.columns((_("Column"), _("Role"), _("Type"), _("Values")), rows)
    rest = _("The first {shown} of {total:,} columns.", shown=MOST_COLUMNS, total=len(columns))
    return shown + (macros("pages").note(rest) if len(columns) > MOST_COLUMNS else "")


def warning(column: ColumnUse) -> str:
    """Of a column that gives the label away."""
    if column.role is Role.LEFT_OUT:
        return _(
            "{column} alone gives the label away, so it is left out. Learn from it only if it "
            "will be known when you ask for a prediction.",
            column=column.name,
        )
    return _(
        "{column} alone gives the label away. Leave it out unless it will be known when you ask "
        "for a prediction.",
        column=column.name,
    )


def changed(options: Options, column: ColumnUse, choice: str) -> Options:
    def listing(add_to: str, *remove_from: str) -> Options:
        lists = {key: {*getattr(options, key)} - {column.name} for key in remove_from}
        lists |= {add_to: {*getattr(options, add_to), column.name}} if add_to else {}
        return replace(options, **{key: tuple(sorted(each)) for key, each in lists.items()})  # type: ignore[arg-type]

    if choice == Role.LABEL:
        return replace(listing("", *LISTS.values()), label=column.name, task=None, na=None)
    if choice in TYPES:
        is_label = column.role is Role.LABEL
        return replace(options, task=TASKS[choice]) if is_label else listing(choice, *TYPES)
    listed = listing(LISTS[Role(choice)], *LISTS.values())
    return replace(listed, label=None, task=None) if column.role is Role.LABEL else listed


def _facts(column: ColumnUse) -> str:
    facts = [", ".join(column.examples) + ", …" * (column.distinct > len(column.examples))]
    facts += [_("{count:,} different", count=column.distinct)] * column.is_category
    facts += [ngettext("{count:,} gap", "{count:,} gaps", column.gaps)] * bool(column.gaps)
    return " · ".join(filter(None, facts))
