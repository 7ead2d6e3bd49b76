import json
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from playground import api
from playground.api.display import tell
from playground.api.trained_model import write
from playground.cli import options
from playground.data.spreadsheet import TABLE_SUFFIXES
from playground.errors import PlaygroundError
from playground.experiment.task import Task
from playground.exports.answered_rows import table_csv
from playground.locale import _


def predict(
    model: options.ModelName,
    files: Annotated[
        list[Path], typer.Argument(help=_("Drawings, scans or photos; or one table."))
    ],
    scaling: options.Scaling = None,
    class_order: options.ClassOrder = None,
    out: Annotated[
        Path | None, typer.Option(help=_("Save the table with its answers, as CSV."))
    ] = None,
    decimal: options.Decimal = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    loaded = api.load(model, scaling=scaling, class_order=class_order)
    if not any(file.suffix.lower() in TABLE_SUFFIXES for file in files):
        if loaded.features:
            raise PlaygroundError("{model} does not read pictures. Give it a table.", model=model)
        if out:
            raise PlaygroundError("--out is for a table. For pictures, use --json.")
        _pictures(loaded, files, as_json)
    elif files[1:]:
        raise PlaygroundError("Give one table at a time, with no other file.")
    else:
        _table(loaded, files[0], options.given(decimal=decimal, encoding=encoding), out, as_json)


def _table(
    loaded: api.TrainedModel, file: Path, reading: dict[str, Any], out: Path | None, as_json: bool
) -> None:
    if out:
        write(out, table_csv(loaded.predict_table(file, **reading)))
    if as_json:
        print(json.dumps(loaded.predict_rows(file, **reading)))
    elif out:
        options.say(out)
    else:
        for row in loaded.predict_rows(file, **reading):
            options.say(" ".join([_answer(row, loaded.task), *row.get("remarks", ())]))


def _answer(result: dict[str, Any], task: Task) -> str:
    if "picture" in result:
        return _("The answer is a picture. Give --json for its pixels.")
    if "value" in result:
        return task.label_text(result["value"])
    return f"{result['label']} ({max(result['probabilities']):.0%})"


def _pictures(loaded: api.TrainedModel, files: list[Path], as_json: bool) -> None:
    prepared = []
    for file in files:
        try:
            prepared.append((file, loaded.prepare_picture(file)))
        except PlaygroundError as error:  # one bad file does not cost the others' answers
            tell(f"{file}: {error}")
    if not prepared:
        raise typer.Exit(1)

    rows = iter(loaded.predict(np.concatenate([inputs for _file, inputs in prepared])))
    results = [
        _result(file, np.array([next(rows) for _digit in inputs]), loaded.task)
        for file, inputs in prepared
    ]
    if as_json:
        print(json.dumps(results))
    for result in [] if as_json else results:
        options.say(f"{result['file']}: {_answer(result, loaded.task)}")
    if len(results) < len(files):
        raise typer.Exit(1)


def _result(file: Path, outputs: np.ndarray, task: Task) -> dict[str, Any]:
    from playground.figures.predictions import label_of, least_sure  # SciPy is slow to import

    if not task.classes:
        return {"file": str(file), **task.as_json(outputs[0])}
    return {
        "file": str(file),
        "label": label_of(outputs, task),
        "probabilities": outputs[least_sure(outputs)].tolist(),
        "digits": [task.as_json(row) for row in outputs],
    }
