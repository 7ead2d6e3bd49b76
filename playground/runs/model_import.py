"""Finding out what a model from someone's notebook expects: which data, scaling and order."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from playground.data.catalog import data_set
from playground.data.dataset import DataSet
from playground.data.splits import split
from playground.errors import PlaygroundError
from playground.experiment import Data, Experiment, Training
from playground.experiment.config import MAX_LAYERS
from playground.experiment.layers import UnitLength
from playground.locale import Message, _
from playground.model.keras_file import ModelFile
from playground.model.model import Model
from playground.workers import rpc

SCALINGS = {
    "raw": Message("not scaled"),
    "unit": Message("from 0 to 1"),
    "signed": Message("from −1 to 1"),
    "standard": Message("to mean 0 and standard deviation 1"),
    # What keras.utils.normalize does, along one axis or another.
    "unit-length": Message("each sample to length 1"),
    "unit-rows": Message("each row of pixels to length 1"),
    "unit-columns": Message("each column of pixels to length 1"),
}
CLASS_ORDERS = ("listed", "sorted")  # as on the Data page; by code point, as Keras sorts folders
GENTLE = Training(learning_rate=0.0003, epochs=2)  # for training it further


@dataclass(frozen=True)
class Trial:
    """How a model does on one data set, scaled in one way, with its classes in one order."""

    model: Model
    scaling: str  # a key of SCALINGS
    class_order: str  # one of CLASS_ORDERS
    accuracy: float
    loss: float

    @property
    def is_plausible(self) -> bool:
        """At least halfway from guessing to perfect."""
        return self.accuracy > (1 + 1 / len(self.model.data_set.classes)) / 2

    @property
    def title(self) -> str:
        source, scaling = self.model.data_set, SCALINGS[self.scaling]
        if self.class_order == "listed":
            return _("{data}: {scaling}", data=source.title, scaling=scaling)
        return _(
            "{data}: {scaling}, with the classes in the order {classes}",
            data=source.title,
            scaling=scaling,
            classes=textwrap.shorten(", ".join(sorted(source.classes)), 60, placeholder=" …"),
        )


def at_hand(known: dict[str, DataSet]) -> list[Data]:
    return [Data(name=name) for name, each in known.items() if each.is_here]


def trials(
    file: ModelFile, name: str, ask: Callable[..., np.ndarray], candidates: Sequence[Data]
) -> list[Trial]:
    """Every reading that fits the network's shape, the best first. No test split is used."""
    found = []
    for data in filter(file.suits, candidates):
        samples, classes = split(data, 0).training[:1000], data_set(data).classes
        experiment = Experiment(name=name[:60] or "imported", data=data, training=GENTLE)
        for scaling, model in _scaled(file, experiment, samples.inputs):
            answers = ask(rpc.predict, model, samples.inputs)
            for order, outputs in _orders(classes).items():
                chances = answers[:, outputs]
                right = chances[np.arange(len(samples)), samples.labels]
                loss, accuracy = (
                    float(-np.log(right.clip(1e-30)).mean()),
                    model.task.score(chances, samples.labels),
                )
                found.append(Trial(_reordered(model, outputs), scaling, order, accuracy, loss))
    if not found:
        raise PlaygroundError(
            "It takes inputs of {shape} and has {classes} classes, and no data set here is like "
            "that. Add or download its data on the Data page first. A model from elsewhere must "
            "classify images, or rows of numbers with no gaps.",
            shape="×".join(map(str, file.architecture.input_shape)),
            classes=len(file.architecture.task.outputs),
        )
    return sorted(found, key=lambda trial: trial.loss)


def matching(found: list[Trial], scaling: str | None, class_order: str | None) -> list[Trial]:
    """Those that agree with what the user has said. Where the two orders are one, either does."""
    return [
        trial
        for trial in found
        if scaling in (None, trial.scaling)
        and (
            class_order in (None, trial.class_order)
            or len(_orders(trial.model.data_set.classes)) == 1
        )
    ]


def clear_winner(file: ModelFile, found: list[Trial]) -> Trial | None:
    """The reading that the evidence leaves no doubt about, if there is one."""
    raw = [trial for trial in found if trial.scaling == "raw"]
    if file.scaling is not None and raw and raw[0].loss <= 1.5 * found[0].loss:
        found = raw  # it scales its own input
    best, *others = found
    is_clear = all(best.loss < 0.6 * other.loss for other in others)
    return best if best.is_plausible and is_clear else None


def _scaled(
    file: ModelFile, experiment: Experiment, inputs: np.ndarray
) -> Iterator[tuple[str, Model]]:
    source = data_set(experiment.data)
    values = inputs.reshape(-1, inputs.shape[-1]).astype(float)
    mean, spread = values.mean(axis=0), values.std(axis=0).clip(1e-9)
    raw = file.model(experiment)
    yield "raw", raw
    yield "standard", file.model(experiment, 1 / spread, -mean / spread)
    if source.is_image and source.brightest > 1:
        yield "unit", file.model(experiment, 1 / source.brightest)
    if source.is_image:
        yield "signed", file.model(experiment, 2 / source.brightest, -1)
    if file.scaling is None and len(file.architecture.layers) < MAX_LAYERS:
        yield "unit-length", _normalising(raw, "all")
        for along in ("rows", "columns") if source.is_image else ():
            yield f"unit-{along}", _normalising(raw, along)


def _normalising(model: Model, along: str) -> Model:
    """With one more layer in front, so the others' numbers go up by one."""
    layers = (UnitLength(along=along), *model.experiment.layers)
    names = {f"layer{number}": f"layer{number + 1}" for number in range(1, len(layers))}
    weights = {}
    for path, array in model.weights.items():
        stage, name = path.split("/")
        weights[f"{names.get(stage, stage)}/{name}"] = array
    return Model(model.experiment.changed(layers=layers), weights)


def _orders(classes: tuple[str, ...]) -> dict[str, list[int]]:
    """For each class, which of the network's outputs stands for it."""
    listed, by_code_point = list(range(len(classes))), np.argsort(np.argsort(classes)).tolist()
    return {"listed": listed} | ({} if by_code_point == listed else {"sorted": by_code_point})


def _reordered(model: Model, outputs: list[int]) -> Model:
    moved = {path: model.weights[path][..., outputs] for path in ("output/kernel", "output/bias")}
    return Model(model.experiment, model.weights | moved)
