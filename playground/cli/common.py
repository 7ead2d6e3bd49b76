"""What several commands have in common."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

import typer
from rich.console import Console
from rich.progress import Progress

from playground.data.catalog import data_set, data_sets
from playground.data.downloads import download
from playground.errors import PlaygroundError
from playground.experiment import Data
from playground.model.keras_file import ModelFile, read_file
from playground.model.model import Model
from playground.paths import replacing
from playground.runs import model_import, pretrained
from playground.runs.run import Run
from playground.runs.store import Store
from playground.workers.process_executor import CPU_ONLY, ProcessExecutor

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
ClusterAddress = Annotated[
    str | None,
    typer.Option("--cluster", metavar="ADDRESS", help="Train on this Dask scheduler's workers."),
]
DataFor = Callable[[ModelFile], Data]  # the data that a model from elsewhere is meant for
ModelName = Annotated[str, typer.Argument(help="A .keras file, a run's id, or reader.")]
Scaling = Annotated[
    Literal["raw", "unit", "signed", "standard"] | None,
    typer.Option(help="For a model from elsewhere: how its inputs were scaled."),
]


def find_run(name: str, scaling: str | None = None, data: DataFor | None = None) -> Run:
    if name == pretrained.NAME:
        return pretrained.run()
    if Path(name).is_file():
        try:
            return Run.ready_made(_from_file(Path(name), scaling, data), name)
        except PlaygroundError as error:
            raise PlaygroundError(f"{name}: {error}") from None
    if Store().has(name):
        return Store().load(name)
    raise PlaygroundError(
        f"There is no model {name}. Give a .keras file, an id from `playground runs`, or reader."
    )


def _from_file(path: Path, scaling: str | None, data: DataFor | None) -> Model:
    file = read_file(path)
    if file.experiment:
        return file.model(file.experiment)
    with ProcessExecutor("command", environment=CPU_ONLY) as worker:
        candidates = [data(file)] if data else model_import.at_hand(data_sets())
        found = model_import.trials(file, path.stem, worker.call, candidates)
    asked = next((trial for trial in found if trial.scaling == scaling), None)
    # Without DATA to go by, a poor score means that it learned something we do not have.
    if scaling and (asked is None or not (data or asked.is_plausible)):
        raise PlaygroundError(
            f"With --scaling {scaling} it fits none of the data here. Check the scaling, or "
            "first give it its data with: playground evaluate MODEL DATA"
        )
    trial = asked or model_import.clear_winner(file, found)
    if trial is None:
        scores = ", ".join(f"{each.scaling} {each.accuracy:.1%}" for each in found[:4])
        raise PlaygroundError(
            f"It does not say how its input is scaled, and trying left doubt ({scores}). Give "
            "--scaling raw, unit (0 to 1), signed (-1 to 1) or standard (mean 0, spread 1)."
        )
    print(f"Reading {path.name} as a model of {trial.title}.", file=sys.stderr)
    return trial.model


def write_file(path: Path, content: bytes) -> None:
    try:
        with replacing(path) as draft:
            draft.write_bytes(content)
    except OSError as error:
        raise PlaygroundError(
            f"Cannot write {path}: {error.strerror}. Pick another place."
        ) from None


def progress_bar() -> Progress:
    console = Console(stderr=True)
    return Progress(console=console, transient=True, disable=not console.is_terminal)


def fetch(data: Data) -> None:
    source = data_set(data)
    if source.missing_files:
        with progress_bar() as bar:
            task = bar.add_task(f"Downloading {source.title}", total=1)
            download(source.missing_files, lambda share: bar.update(task, completed=share))
