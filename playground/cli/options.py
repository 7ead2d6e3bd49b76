"""The arguments and options that several commands have."""

from typing import Annotated, Any, Literal

import typer

from playground.experiment.backbones import PHOTO_SIDE
from playground.experiment.settings import printable
from playground.locale import _
from playground.runs.model_import import CLASS_ORDERS, SCALINGS


def _option(help: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=help, **more)


Json = Annotated[bool, _option(_("Print the result as JSON."), "--json")]
ClusterAddress = Annotated[
    str | None,
    _option(_("Train on this Dask scheduler's workers."), "--cluster", metavar="ADDRESS"),
]

ModelName = Annotated[str, typer.Argument(help=_("A .keras or .h5 file, a run's id, or reader."))]
Scaling = Annotated[
    str | None,
    _option(
        _(
            "For a model from elsewhere, how its inputs were scaled: {names}.",
            names=", ".join(SCALINGS),
        )
    ),
]
ClassOrder = Annotated[
    str | None,
    _option(
        _("For such a model, the order of its classes: {names}.", names=", ".join(CLASS_ORDERS))
    ),
]

Size = Annotated[int | None, _option(_("The side to bring pictures to."), min=8, max=PHOTO_SIDE)]
Ink = Annotated[bool, _option(_("The images are handwriting."), "--ink")]
Label = Annotated[str | None, _option(_("A table's label column, by name or number."))]
Features = Annotated[
    list[str] | None, _option(_("A column to learn from; repeat it."), "--feature")
]
Keep = Annotated[list[str] | None, _option(_("A column to use, though it would be left out."))]
Ignore = Annotated[list[str] | None, _option(_("A column to leave out."))]
Categorical = Annotated[list[str] | None, _option(_("A column whose numbers are categories."))]
Numeric = Annotated[list[str] | None, _option(_("A column of numbers, whose words are gaps."))]
Task = Annotated[
    Literal["classify", "regress"] | None, _option(_("By default, what the labels suggest."))
]
Header = Annotated[Literal["yes", "no"] | None, _option(_("Whether the first row names columns."))]
Decimal = Annotated[Literal["point", "comma"] | None, _option(_("A table's decimal mark."))]
Na = Annotated[Literal["class", "gap"] | None, _option(_("What the label NA means."))]
Encoding = Annotated[str | None, _option(_("Of a table, or of the names in a zip, such as cp932."))]
ClassFolders = Annotated[str | None, _option(_("Where the classes' folders are, as in photos/*."))]
Orientation = Annotated[str | None, _option(_("Of images in arrays: upright or transposed."))]


def given(**options: object) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value}


def say(line: object) -> None:
    """A user's text can neither fake a line nor instruct the terminal."""
    print(printable(str(line)))
