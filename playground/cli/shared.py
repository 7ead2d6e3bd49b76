"""What several commands have in common."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

from playground.data.catalog import data_set
from playground.data.downloads import download
from playground.engine.reading import read_model
from playground.engine.records import Model
from playground.errors import PlaygroundError
from playground.experiment import Data
from playground.runs import shipped

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
ModelName = Annotated[str, typer.Argument(help="A .keras file, or reader, the shipped model.")]


def find_model(name: str) -> Model:
    if name == shipped.NAME:
        return shipped.reader()
    if not Path(name).is_file():
        raise PlaygroundError(f"There is no model {name}. Give a .keras file, or {shipped.NAME}.")
    return read_model(Path(name))


def progress_bar() -> Progress:
    console = Console(stderr=True)
    return Progress(console=console, transient=True, disable=not console.is_terminal)


def fetch(data: Data) -> None:
    source = data_set(data)
    if source.missing_files:
        with progress_bar() as bar:
            task = bar.add_task(f"Downloading {source.title}", total=1)
            download(source.missing_files, lambda share: bar.update(task, completed=share))
