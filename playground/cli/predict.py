import json
import sys
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from playground.cli.common import Json, ModelName, Scaling, find_run
from playground.data.dataset import DataSet
from playground.errors import PlaygroundError
from playground.workers import rpc
from playground.workers.process_executor import CPU_ONLY, ProcessExecutor


def predict(
    model: ModelName,
    files: Annotated[list[Path], typer.Argument(help="Drawings, scans or photos.")],
    scaling: Scaling = None,
    as_json: Json = False,
) -> None:
    """Classify pictures, as the Draw page does."""
    loaded = find_run(model, scaling).latest()
    source = loaded.data_set
    if not source.is_image:
        raise PlaygroundError(
            f"{model} learned {source.title}, not pictures. Try the model reader."
        )
    with ProcessExecutor("command", environment=CPU_ONLY) as worker:
        worker.submit(rpc.devices)  # Keras starts while the pictures are prepared
        pictures = [(file, digits) for file in files if (digits := _prepare(file, source))]
        inputs = [pixels for _, digits in pictures for pixels in digits]
        rows = iter(
            worker.submit(rpc.probabilities, loaded, np.stack(inputs)).result() if inputs else ()
        )
    results = [
        _result(file, np.array([next(rows) for _ in digits]), source) for file, digits in pictures
    ]

    if as_json and results:
        print(json.dumps(results))
    for result in [] if as_json else results:
        print(f"{result['file']}: {result['label']} ({max(result['probabilities']):.0%})")
    if len(results) < len(files):
        raise typer.Exit(1)


def _prepare(file: Path, source: DataSet) -> list[np.ndarray]:
    """The inputs in a picture. One bad file is reported, and does not cost the others' answers."""
    from playground.data.preprocessing.images import (
        open_picture,
        prepare,  # SciPy is slow to import
    )

    try:
        if found := prepare(open_picture(file), source):
            return [each.pixels for each in found]
        raise PlaygroundError("There is no ink in it. Use a darker pen, or more light.")
    except PlaygroundError as error:
        print(f"{file}: {error}", file=sys.stderr)
        return []


def _result(file: Path, probabilities: np.ndarray, source: DataSet) -> dict[str, Any]:
    from playground.figures.predictions import label_of, least_sure

    return {
        "file": str(file),
        "label": label_of(probabilities, source.classes),
        "probabilities": probabilities[least_sure(probabilities)].tolist(),
        "digits": [
            {"label": source.classes[row.argmax()], "probabilities": row.tolist()}
            for row in probabilities
        ],
    }
