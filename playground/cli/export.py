from pathlib import Path
from typing import Annotated

import typer

from playground.cli.common import ModelName, Scaling, find_run, write_file
from playground.errors import PlaygroundError
from playground.exports import FORMATS, zipped
from playground.runs.store import Store


def export(
    model: ModelName,
    format: Annotated[str, typer.Option(help=f"One of {', '.join(FORMATS)}.")],
    out: Annotated[Path, typer.Option(help="The file to write; for web, a folder will do.")],
    scaling: Scaling = None,
) -> None:
    """Save a model in another format."""
    if format not in FORMATS:
        raise PlaygroundError(f"There is no format {format}. Choose one of {', '.join(FORMATS)}.")
    chosen, run = FORMATS[format], find_run(model, scaling)
    if out.is_dir() or (format == "web" and out.suffix not in (".html", ".zip")):
        out.mkdir(exist_ok=True)
        out /= chosen.file_name
    if out.suffix == ".zip":
        files = {out.name: zipped(chosen.make(run, chosen.file_name))}
    else:
        files = chosen.make(run, out.name)
    for name, content in files.items():
        write_file(out.with_name(name), content)
        print(out.with_name(name))


def runs() -> None:
    """List the stored runs. An id can be given wherever a model is asked for."""
    for each in Store().summaries():
        accuracy = "" if each.test_accuracy is None else f"{each.test_accuracy:.2%}"
        print(f"{each.id}  {each.status:<10}  {accuracy:>7}  {each.name}")
