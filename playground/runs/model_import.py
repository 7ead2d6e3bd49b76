"""Finding out what a model from someone's notebook expects: which data, scaled in which way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from playground.data.catalog import data_set
from playground.data.dataset import DataSet
from playground.data.splits import split
from playground.errors import PlaygroundError
from playground.experiment import Data, Experiment, Training
from playground.model.keras_file import ModelFile
from playground.model.model import Model
from playground.workers import rpc

SCALINGS = {
    "raw": "Not scaled",
    "unit": "From 0 to 1",
    "signed": "From −1 to 1",
    "standard": "To mean 0 and spread 1",
}
GENTLE = Training(learning_rate=0.0003, epochs=2)  # for training it further


@dataclass(frozen=True)
class Trial:
    """How a model does on one data set, scaled in one way."""

    model: Model
    scaling: str
    accuracy: float
    loss: float

    @property
    def is_plausible(self) -> bool:
        """At least halfway from guessing to perfect."""
        return self.accuracy > (1 + 1 / len(self.model.data_set.classes)) / 2

    @property
    def title(self) -> str:
        return f"{self.model.data_set.title}: {SCALINGS[self.scaling].lower()}"


def at_hand(known: dict[str, DataSet]) -> list[Data]:
    return [Data(name=name) for name, each in known.items() if each.is_here]


def trials(
    file: ModelFile, name: str, ask: Callable[..., np.ndarray], candidates: Sequence[Data]
) -> list[Trial]:
    """Every reading that fits the network's shape, the best first. No test split is used."""
    found = []
    for data in filter(file.suits, candidates):
        samples, brightest = split(data, 0).training[:1000], data_set(data).brightest
        values = samples.inputs.reshape(-1, samples.inputs.shape[-1]).astype(float)
        mean, spread = values.mean(axis=0), values.std(axis=0).clip(1e-9)
        ways = {"raw": (1, 0), "standard": (1 / spread, -mean / spread)}
        if data_set(data).is_image and brightest > 1:
            ways["unit"] = (1 / brightest, 0)
        if data_set(data).is_image:
            ways["signed"] = (2 / brightest, -1)
        for scaling, (scale, offset) in ways.items():
            model = file.model(
                Experiment(name=name[:60] or "imported", data=data, training=GENTLE), scale, offset
            )
            chances = ask(rpc.probabilities, model, samples.inputs)
            loss = -np.log(chances[np.arange(len(samples)), samples.labels].clip(1e-30)).mean()
            found.append(Trial(model, scaling, samples.accuracy_of(chances), float(loss)))
    if not found:
        shape = "×".join(map(str, file.architecture.input_shape))
        raise PlaygroundError(
            f"It takes inputs of {shape} and has {file.architecture.class_count} classes, and no "
            "data set here is like that. Add or download its data on the Data page first."
        )
    return sorted(found, key=lambda trial: trial.loss)


def clear_winner(file: ModelFile, found: list[Trial]) -> Trial | None:
    """The reading that the evidence leaves no doubt about, if there is one."""
    raw = next(trial for trial in found if trial.scaling == "raw")
    if file.scaling is not None and raw.is_plausible and raw.loss <= 1.5 * found[0].loss:
        return raw  # it scales its own input
    best, runner_up = found[:2]
    return best if best.is_plausible and best.loss < 0.6 * runner_up.loss else None
