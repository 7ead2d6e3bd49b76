from pathlib import Path
from typing import Annotated

import typer

from playground import api
from playground.cli import options
from playground.exports import FORMATS, format_named
from playground.locale import _


def export(
    model: options.ModelName,
    format: Annotated[str, typer.Option(help=_("One of {names}.", names=", ".join(FORMATS)))],
    out: Annotated[Path, typer.Option(help=_("The file to write; for web, a folder will do."))],
    scaling: options.Scaling = None,
    class_order: options.ClassOrder = None,
) -> None:
    format_named(format)  # before the model, which may take seconds to identify
    for path in api.load(model, scaling=scaling, class_order=class_order).export(format, out):
        options.say(path)


def runs() -> None:
    for each in api.list_runs():
        score = "" if each.test_score is None else each.written(each.test_score)
        options.say(f"{each.id}  {each.status.label:<10}  {score:>7}  {each.title}")
