import json
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from PIL import Image

from playground.cli.shared import Json, fetch
from playground.data.catalog import data_set
from playground.data.ink import prepare
from playground.data.splits import split
from playground.engine import tasks
from playground.errors import PlaygroundError
from playground.experiment import Data
from playground.runs.worker import Worker

ModelName = Annotated[str, typer.Argument(help="A .keras file.")]


def evaluate(
    model: ModelName,
    data: Annotated[str, typer.Argument(help="A built-in data set, such as mnist.")],
    as_json: Json = False,
) -> None:
    """Score a model on a data set's test split."""
    from sklearn.metrics import confusion_matrix  # slow to import

    path, settings = _model_file(model), Data(name=data)
    fetch(settings)
    with Worker("command") as worker:
        loaded = worker.submit(tasks.load, path).result()
        if loaded.experiment.data.name == data:
            settings = loaded.experiment.data  # generated data, with the noise it learned from
        own, other = loaded.data_set, data_set(settings)
        if (own.shape, own.classes) != (other.shape, other.classes):
            raise PlaygroundError(
                f"{model} was made for {own.title}, and {other.title} has another shape or "
                f"other classes. Evaluate it on {loaded.experiment.data.name}."
            )
        test = split(settings, 0).test
        guesses = worker.submit(tasks.probabilities, loaded, test.inputs).result().argmax(axis=1)
    confusion = confusion_matrix(test.labels, guesses, labels=range(len(own.classes)))
    accuracy = float(np.mean(guesses == test.labels))
    if as_json:
        print(
            json.dumps({"accuracy": accuracy, "count": len(test), "confusion": confusion.tolist()})
        )
        return
    print(f"Accuracy {accuracy:.2%} on {len(test):,} samples. Rows are true, columns predicted.")
    width = max(6, *(len(name) + 1 for name in own.classes))
    for name, row in zip(("", *own.classes), (own.classes, *confusion), strict=True):
        print("".join(f"{cell:>{width}}" for cell in (name, *row)))


def predict(model: ModelName, files: list[Path], as_json: Json = False) -> None:
    """Classify pictures, as the Draw page does."""
    with Worker("command") as worker:
        loaded = worker.submit(tasks.load, _model_file(model)).result()
        inputs = np.stack([prepare(Image.open(f)) for f in files])[..., None] * 255
        probabilities = worker.submit(tasks.probabilities, loaded, inputs).result()
    print(probabilities.argmax(1))


def _model_file(name: str) -> Path:
    if not Path(name).is_file():
        raise PlaygroundError(
            f"There is no model {name}. Make one with: playground train small-cnn --out model.keras"
        )
    return Path(name)
