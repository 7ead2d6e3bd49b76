"""What several commands have in common."""

from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

from playground.data.catalog import data_set
from playground.data.downloads import download
from playground.experiment import Data

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def progress_bar() -> Progress:
    console = Console(stderr=True)
    return Progress(console=console, transient=True, disable=not console.is_terminal)


def fetch(data: Data) -> None:
    source = data_set(data)
    if source.missing_files:
        with progress_bar() as bar:
            task = bar.add_task(f"Downloading {source.title}", total=1)
            download(source.missing_files, lambda share: bar.update(task, completed=share))
