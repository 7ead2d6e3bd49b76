"""The entrants of a race: one experiment, with one setting at several values."""

from collections.abc import Sequence

from playground.data import sizing
from playground.errors import PlaygroundError
from playground.experiment import Experiment, Training
from playground.experiment.layers import ACTIVATIONS
from playground.experiment.settings import OneOf, Usual
from playground.locale import Message, Text

MOST_VALUES, MOST_SEEDS = 8, 3
SETTINGS = {
    "optimizer": ("sgd", "momentum", "rmsprop", "adam"),
    "learning_rate": ("0.0001", "0.001", "0.01", "0.1"),
    "batch_size": ("16", "64", "256"),
    "activation": ("relu", "tanh", "sigmoid", "none"),
    "schedule": ("constant", "cosine"),
    "l2": ("0", "0.001", "0.01"),
}  # each with the values that are offered first


def title_of(setting: str) -> Message:
    if setting == "activation":
        return Message("Activation")
    return Message(Training.model_fields[setting].title or setting)


def values_of(setting: str) -> dict[str, Text]:
    """Labels, by value."""
    if setting == "activation":
        return dict(ACTIVATIONS)
    mark = next(m for m in Training.model_fields[setting].metadata if isinstance(m, OneOf | Usual))
    if isinstance(mark, OneOf):
        return dict(mark.labels)
    return {f"{value:g}": f"{value:g}" for value in mark.values}


def entrants(
    base: Experiment, setting: str, values: Sequence[str], seeds: int
) -> list[tuple[Text, Experiment]]:
    """Each with its label. Those of one seed start from the same weights and order of samples."""
    if not 2 <= len(values) <= MOST_VALUES:
        raise PlaygroundError("Choose from 2 to {most} values to race.", most=MOST_VALUES)
    result = []
    for seed in range(base.training.seed, base.training.seed + seeds):
        for value in values:
            experiment = _changed(base.with_settings("training", seed=seed), setting, value)
            sizing.check(experiment)
            result.append((values_of(setting).get(value, value), experiment))
    return result


def _changed(experiment: Experiment, setting: str, value: str) -> Experiment:
    if setting != "activation":
        return experiment.with_settings("training", **{setting: value})
    has_one = [getattr(layer, "activation", "none") != "none" for layer in experiment.layers]
    if not any(has_one):
        raise PlaygroundError("This network has no activation to change. Add a hidden layer.")
    layers = zip(experiment.layers, has_one, strict=True)
    return experiment.changed(
        layers=[each.changed(activation=value) if has else each for each, has in layers]
    )
