import json
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from playground import api
from playground.api.display import tell
from playground.cli import options
from playground.errors import PlaygroundError
from playground.locale import _


def predict(
    model: options.ModelName,
    files: Annotated[list[Path], typer.Argument(help=_("Drawings, scans or photos."))],
    scaling: options.Scaling = None,
    class_order: options.ClassOrder = None,
    as_json: options.Json = False,
) -> None:
    loaded, prepared = api.load(model, scaling=scaling, class_order=class_order), []
    if len(loaded.input_shape) != 3:
        raise PlaygroundError("{model} does not read pictures. Try the model reader.", model=model)
    for file in files:
        try:
            prepared.append((file, loaded.prepare_picture(file)))
        except PlaygroundError as error:  # one bad file does not cost the others' answers
            tell(f"{file}: {error}")
    if not prepared:
        raise typer.Exit(1)

    rows = iter(loaded.predict(np.concatenate([inputs for _file, inputs in prepared])))
    results = [
        _result(file, np.array([next(rows) for _digit in inputs]), loaded.classes)
        for file, inputs in prepared
    ]
    if as_json:
        print(json.dumps(results))
    for result in [] if as_json else results:
        options.say(f"{result['file']}: {result['label']} ({max(result['probabilities']):.0%})")
    if len(results) < len(files):
        raise typer.Exit(1)


def _result(file: Path, probabilities: np.ndarray, classes: tuple[str, ...]) -> dict[str, Any]:
    from playground.figures.predictions import label_of, least_sure  # SciPy is slow to import

    return {
        "file": str(file),
        "label": label_of(probabilities, classes),
        "probabilities": probabilities[least_sure(probabilities)].tolist(),
        "digits": [
            {"label": classes[row.argmax()], "probabilities": row.tolist()} for row in probabilities
        ],
    }
