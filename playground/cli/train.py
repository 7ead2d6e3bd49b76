import json
import os
import sys
import time
from concurrent.futures import Executor
from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal

import typer
from rich.console import Console
from rich.table import Table

from playground.cli.common import ClusterAddress, Json, fetch, progress_bar, write_file
from playground.cli.data import Features, Ink, Label, Size, read_data
from playground.data.sizing import architecture_of
from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.experiment.recipes import recipes as all_recipes
from playground.experiment.serialization import MAX_TOML_BYTES, from_toml
from playground.runs.active_runs import ActiveRuns
from playground.runs.run import Run, Status
from playground.runs.scheduler import Scheduler
from playground.runs.store import Store
from playground.workers import rpc
from playground.workers.process_executor import ProcessExecutor

SLICE_SECONDS = 1  # nobody is watching curves, and longer slices waste less


def recipes() -> None:
    """List the ready-made experiments."""
    table = Table("Recipe", "Data", "Parameters", "What it teaches", box=None, leading=1)
    table.columns[0].no_wrap = True
    for name, recipe in all_recipes().items():
        parameters = architecture_of(recipe.experiment).parameters
        table.add_row(name, recipe.experiment.data.name, f"{parameters:,}", str(recipe.lesson))
    Console().print(table)


def train(
    recipe_or_toml: Annotated[str, typer.Argument(help="A recipe's name, or a TOML file.")],
    data: Annotated[
        Path | None, typer.Option(help="Your own data, in place of the experiment's.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Replaces the experiment's seed.")] = None,
    epochs: Annotated[int | None, typer.Option(help="Replaces its number of epochs.")] = None,
    out: Annotated[Path | None, typer.Option(help="Save the model to this .keras file.")] = None,
    device: Annotated[
        Literal["cpu", "gpu"] | None, typer.Option(help="By default, a GPU if there is one.")
    ] = None,
    size: Size = None,
    ink: Ink = False,
    label: Label = None,
    features: Features = None,
    cluster: ClusterAddress = None,
    as_json: Json = False,
) -> None:
    """Train a network, and score it on the test split."""
    changes = {name: v for name, v in {"seed": seed, "epochs": epochs}.items() if v is not None}
    experiment = _read_experiment(recipe_or_toml).with_settings("training", **changes)
    if out:
        _check_destination(out)
    if data:
        found = read_data(data, size=size, ink=ink, label=label, features=tuple(features or ()))
        experiment = experiment.with_settings("data", name=found.store(data.resolve().stem))
    run = Run.to_train(experiment, experiment.name, device and device.upper())
    if data and run.phase.end < 100:
        print(f"That makes only {run.phase.end} steps. Try more --epochs.", file=sys.stderr)
    fetch(experiment.data)

    with _trainer(cluster) as worker:
        _train(run, worker)
        if out and run.status is Status.FINISHED:
            write_file(out, worker.submit(rpc.keras_file, run.latest()).result())
    if run.save_problem:
        print(run.save_problem, file=sys.stderr)
    if run.status is not Status.FINISHED:
        raise PlaygroundError(f"{run.note} It is stored as run {run.id}.")

    result = {
        "test_accuracy": run.test_accuracy,
        "train_seconds": run.seconds,
        "samples_per_second": run.samples_seen / run.seconds,
        "device": run.device,
        "run": run.id,
    }
    summary = (
        "Test accuracy {test_accuracy:.2%} after {train_seconds:.1f} s "
        "({samples_per_second:,.0f} samples a second on the {device}). It is stored as run {run}."
    )
    print(json.dumps(result) if as_json else f"{summary.format(**result)} {run.note}".strip())


def _trainer(cluster: str | None) -> Executor:
    if cluster is None:
        return ProcessExecutor("command")
    from playground.workers.dask_executor import DaskExecutor  # Dask is an extra

    return DaskExecutor(cluster)


def _train(run: Run, worker: Executor) -> None:
    keeper, scheduler = ActiveRuns(Store()), Scheduler(lambda: [worker], SLICE_SECONDS)
    scheduler.serve(keeper)
    keeper.add(run)
    with closing(scheduler), progress_bar() as bar:
        task = bar.add_task("Starting Keras", total=run.phase.end)
        while not run.is_over:
            time.sleep(0.05)
            if checks := run.history.checks:
                label = f"Training, validation accuracy {checks[-1].accuracy:6.1%}"
                bar.update(task, completed=run.step, description=label)


def _read_experiment(name: str) -> Experiment:
    if name in all_recipes():
        return all_recipes()[name].experiment
    if not Path(name).is_file():
        raise PlaygroundError(
            f"{name} is neither a recipe nor a file. The recipes are {', '.join(all_recipes())}."
        )
    with Path(name).open("rb") as file:
        return from_toml(file.read(MAX_TOML_BYTES + 1))


def _check_destination(path: Path) -> None:
    """Before training, so that a slip of the keyboard does not cost a run."""
    if path.suffix != ".keras" or path.is_dir():
        raise PlaygroundError(f"--out must name a file ending in .keras, and {path} does not.")
    if not os.access(path.parent, os.W_OK) or not path.parent.is_dir():
        raise PlaygroundError(f"Cannot write in {path.parent}. Make that folder, or pick another.")
