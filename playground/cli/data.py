"""The user's own data on the command line."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from playground.cli.common import progress_bar
from playground.errors import PlaygroundError

if TYPE_CHECKING:
    from playground.data.importing import ImportedData

MOST_REPORTED = 20
Size = Annotated[int | None, typer.Option(min=8, max=128, help="The side to bring pictures to.")]
Ink = Annotated[bool, typer.Option("--ink", help="The images are handwriting.")]
Label = Annotated[str | None, typer.Option(help="A table's label column, by name or number.")]
Features = Annotated[
    list[str] | None, typer.Option("--feature", help="A column to learn from; repeat it.")
]


def read_data(path: Path, **options: Any) -> "ImportedData":
    """What was understood, and what was left out, goes to standard error."""
    from playground.data import importing  # pandas and SciPy are slow to import
    from playground.data.importing.columns import ChoiceError

    try:
        with progress_bar() as bar:
            task = bar.add_task("Reading the data", total=1)
            found = importing.read(
                path, importing.Options(**options), lambda share: bar.update(task, completed=share)
            )
    except ChoiceError as error:
        raise PlaygroundError(
            f"{path}: {error} Columns for --label: {', '.join(error.columns):.200}."
        ) from None
    except PlaygroundError as error:
        raise PlaygroundError(f"{path}: {error}") from None
    lines = [
        found.summary(),
        *(f"Left out {what}. {why}" for what, why in found.left_out[:MOST_REPORTED]),
    ]
    if len(found.left_out) > MOST_REPORTED:
        lines.append(
            f"Left out {len(found.left_out) - MOST_REPORTED:,} more; the Data page lists them all."
        )
    print(*lines, sep="\n", file=sys.stderr)
    return found
