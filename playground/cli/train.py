import json
from pathlib import Path
from typing import Annotated, Literal

import typer
from rich.console import Console
from rich.table import Table

from playground import api
from playground.api.display import tell
from playground.api.trained_model import check_destination
from playground.cli import options
from playground.data.sizing import architecture_of
from playground.experiment.recipes import recipes as all_recipes
from playground.locale import _
from playground.runs.run import Status


def recipes() -> None:
    header = _("Recipe"), _("Data"), _("Parameters"), _("What it teaches")
    table = Table(*header, box=None, leading=1)
    table.columns[0].no_wrap = True
    for name, recipe in all_recipes().items():
        parameters = architecture_of(recipe.experiment).parameters
        table.add_row(name, recipe.experiment.data.name, f"{parameters:,}", str(recipe.lesson))
    Console().print(table)


def download(
    folder: Annotated[
        Path | None, typer.Option("--from", help=_("A folder that has the .safetensors files."))
    ] = None,
) -> None:
    api.download_backbones(folder)
    options.say(_("The pretrained backbones are on this computer."))


def train(
    recipe_or_toml: Annotated[str, typer.Argument(help=_("A recipe's name, or a TOML file."))],
    data: Annotated[
        str | None, typer.Option(help=_("A path or a built-in set, in place of the experiment's."))
    ] = None,
    seed: Annotated[int | None, typer.Option(help=_("Replaces the experiment's seed."))] = None,
    epochs: Annotated[int | None, typer.Option(help=_("Replaces its number of epochs."))] = None,
    out: Annotated[Path | None, typer.Option(help=_("Save the model to this .keras file."))] = None,
    device: Annotated[
        Literal["cpu", "gpu"] | None, typer.Option(help=_("By default, a GPU if there is one."))
    ] = None,
    size: options.Size = None,
    ink: options.Ink = False,
    label: options.Label = None,
    features: options.Features = None,
    keep: options.Keep = None,
    ignore: options.Ignore = None,
    categorical: options.Categorical = None,
    numeric: options.Numeric = None,
    task: options.Task = None,
    header: options.Header = None,
    decimal: options.Decimal = None,
    na: options.Na = None,
    encoding: options.Encoding = None,
    class_folders: options.ClassFolders = None,
    orientation: options.Orientation = None,
    cluster: options.ClusterAddress = None,
    as_json: options.Json = False,
) -> None:
    if out:
        check_destination(out)  # first, so that a slip of the keyboard does not cost a run
    reading = options.given(
        size=size,
        ink=ink,
        label=label,
        features=features,
        keep=keep,
        ignore=ignore,
        categorical=categorical,
        numeric=numeric,
        task=task,
        header=header,
        decimal=decimal,
        na=na,
        encoding=encoding,
        class_folders=class_folders,
        orientation=orientation,
    )
    source = Path(data) if data and Path(data).exists() else data  # a folder may be named digits
    run = api.train(
        recipe_or_toml, source, seed=seed, epochs=epochs, device=device, cluster=cluster, **reading
    )
    stored = "" if run.save_problem else _("It is stored as run {id}.", id=run.id)
    if run.status is not Status.FINISHED:
        tell(f"{run.note} {stored}".strip())
        raise typer.Exit(1)
    if out:
        run.model.save(out)

    metric = run.model.task.metric
    result = {
        f"test_{metric.name}": (test_score := getattr(run, f"test_{metric.name}")),
        "test_baseline": run.test_baseline,
        "train_seconds": run.seconds,
        "samples_per_second": run.samples_seen / run.seconds,
        "device": run.device,
        "run": None if run.save_problem else run.id,
    }
    score = _(
        "Test {metric} {score} after {train_seconds:.1f} s "
        "({samples_per_second:,.0f} samples a second on the {device}). The baseline is {baseline}.",
        metric=metric.noun,
        score=metric.written(test_score),
        baseline=metric.written(run.test_baseline),
        **result,
    )
    options.say(
        json.dumps(result) if as_json else " ".join(filter(None, [score, stored, run.note]))
    )
    if run.save_problem:
        raise typer.Exit(1)
