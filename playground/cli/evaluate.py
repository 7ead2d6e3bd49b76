import json
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from playground.analysis.metrics import Predictions
from playground.cli.common import Json, ModelName, Scaling, fetch, find_run
from playground.cli.data import Label, read_data
from playground.data import user_datasets
from playground.data.catalog import data_set, data_sets
from playground.data.samples import Samples
from playground.data.splits import split
from playground.errors import PlaygroundError
from playground.experiment import Data
from playground.model.keras_file import ModelFile
from playground.model.model import Model
from playground.workers import rpc
from playground.workers.process_executor import ProcessExecutor


def evaluate(
    model: ModelName,
    data: Annotated[str, typer.Argument(help="A built-in data set such as mnist, or a path.")],
    label: Label = None,
    scaling: Scaling = None,
    as_json: Json = False,
) -> None:
    """Score a model: on the test split of data that has one, or else on all of it."""
    is_built_in = data in data_sets()
    if not is_built_in and not Path(data).exists():
        raise PlaygroundError(f"{data} is neither a path nor one of {', '.join(data_sets())}.")
    if is_built_in:
        fetch(Data(name=data))

    def data_for(file: ModelFile) -> Data:
        if is_built_in:
            return Data(name=data)
        shape = file.architecture.input_shape
        as_images = {"size": shape[0], "colour": shape[-1] == 3} if len(shape) == 3 else {}
        return Data(name=read_data(Path(data), label=label, **as_images).store(Path(data).stem))

    loaded = find_run(model, scaling, data_for).latest()
    classes = loaded.data_set.classes
    with ProcessExecutor("command") as worker:
        worker.submit(rpc.devices)  # Keras starts while the data is read
        test = _built_in(loaded, data) if is_built_in else _from_path(loaded, Path(data), label)
        answers = Predictions(
            "test", test, worker.submit(rpc.probabilities, loaded, test.inputs).result()
        )

    if as_json:
        print(
            json.dumps(
                {
                    "accuracy": answers.accuracy,
                    "count": len(test),
                    "confusion": answers.confusion.tolist(),
                    "classes": classes,
                }
            )
        )
        return
    print(
        f"Accuracy {answers.accuracy:.2%} on {len(test):,} samples. "
        "Rows are true, columns predicted."
    )
    width = max(6, *(len(name) + 1 for name in classes))
    for name, row in zip(("", *classes), (classes, *answers.confusion), strict=True):
        print("".join(f"{cell:>{width}}" for cell in (name, *row)))


def _built_in(model: Model, name: str) -> Samples:
    # Generated data is scored with the noise that the model learned from.
    data = model.experiment.data if model.experiment.data.name == name else Data(name=name)
    mine, other = model.data_set, data_set(data)
    if (mine.shape, mine.classes) != (other.shape, other.classes):
        raise PlaygroundError(
            f"The model was made for {mine.title}, and {other.title} has another shape or "
            f"other classes. Evaluate it on {model.experiment.data.name}."
        )
    return split(data, 0).test


def _from_path(model: Model, path: Path, label: str | None) -> Samples:
    from playground.data.importing.imported_data import class_key

    source = model.data_set
    as_images = {
        "size": source.shape[0],
        "colour": source.shape[-1] == 3,
        "ink": source.kind == "ink",
    }
    options = as_images if source.is_image else {"features": source.features}
    found = read_data(path, label=label or source.label or None, only_to_score=True, **options)
    if found.samples.inputs.shape[1:] != source.shape:
        raise PlaygroundError(
            f"{path} has samples of shape {found.samples.inputs.shape[1:]}, and the model takes "
            f"{source.shape}. Use data like {source.title}."
        )

    train, test = found.split()
    about = found.describe("", len(train))
    # On the very data that it learned from, only the test split is fair.
    is_its_own = user_datasets.name_for(about, train, test) == model.experiment.data.name
    samples = test if is_its_own or found.is_test is not None else found.samples
    numbers = {str(n): n for n in range(len(source.classes)) if not source.stored_at}
    numbers |= {class_key(name): n for n, name in enumerate(source.classes)}
    if unknown := [name for name in found.classes if class_key(name) not in numbers]:
        raise PlaygroundError(
            f"The model has no class {unknown[0]!r}. "
            f"Its classes are {', '.join(source.classes):.200}."
        )
    labels = np.array([numbers[class_key(name)] for name in found.classes])[samples.labels]
    is_rescaled = source.is_image and about.brightest != source.brightest
    return Samples.of(
        samples.inputs * (source.brightest / about.brightest) if is_rescaled else samples.inputs,
        labels,
    )
