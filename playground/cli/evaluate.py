import json
from typing import Annotated

import typer

from playground.cli.shared import Json, ModelName, fetch, find_model
from playground.data.catalog import data_set
from playground.data.splits import split
from playground.engine import tasks
from playground.errors import PlaygroundError
from playground.experiment import Data
from playground.figures.metrics import Answers
from playground.runs.worker import Worker


def evaluate(
    model: ModelName,
    data: Annotated[str, typer.Argument(help="A built-in data set, such as mnist.")],
    as_json: Json = False,
) -> None:
    """Score a model on a data set's test split."""
    loaded = find_model(model)
    own = loaded.data_set
    # Generated data is scored with the noise that the model learned from.
    settings = loaded.experiment.data if loaded.experiment.data.name == data else Data(name=data)
    other = data_set(settings)
    if (own.shape, own.classes) != (other.shape, other.classes):
        raise PlaygroundError(
            f"{model} was made for {own.title}, and {other.title} has another shape or "
            f"other classes. Evaluate it on {loaded.experiment.data.name}."
        )
    fetch(settings)
    test = split(settings, 0).test
    with Worker("command") as worker:
        answers = Answers(
            "test", test, worker.submit(tasks.probabilities, loaded, test.inputs).result()
        )
    accuracy, confusion = answers.accuracy, answers.confusion
    if as_json:
        print(
            json.dumps({"accuracy": accuracy, "count": len(test), "confusion": confusion.tolist()})
        )
        return
    print(f"Accuracy {accuracy:.2%} on {len(test):,} samples. Rows are true, columns predicted.")
    width = max(6, *(len(name) + 1 for name in own.classes))
    for name, row in zip(("", *own.classes), (own.classes, *confusion), strict=True):
        print("".join(f"{cell:>{width}}" for cell in (name, *row)))
