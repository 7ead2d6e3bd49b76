"""The entrants of a race: one experiment, with one setting at several values."""

from collections.abc import Sequence

from pydantic.fields import FieldInfo

from playground.data import sizing
from playground.data.catalog import data_set
from playground.errors import PlaygroundError
from playground.experiment import Augmentation, Data, Experiment, Training
from playground.experiment.blocks import Attention, Residual
from playground.experiment.layers import Conv, Dense, Dropout, Layer
from playground.experiment.optimizers import OPTIMIZERS
from playground.experiment.settings import OneOf, Settings, Usual
from playground.locale import Message, Text

MOST_VALUES, MOST_SEEDS = 8, 3
SECTIONS: dict[str, type[Settings]] = {
    "training": Training,
    "data": Data,
    "augmentation": Augmentation,
}
OF_LAYERS: dict[str, type[Settings]] = {
    "activation": Dense,
    "units": Dense,
    "filters": Conv,
    "skip": Residual,
    "heads": Attention,
    "rate": Dropout,
}
SETTINGS: dict[str, FieldInfo] = {
    name: field
    for section in SECTIONS.values()
    for name, field in section.model_fields.items()
    if name not in ("name", "inputs", "target", "seed")  # a race has seeds of its own
} | {name: layer.model_fields[name] for name, layer in OF_LAYERS.items()}
FIRST_VALUES = {
    "optimizer": "sgd momentum rmsprop adam",
    "learning_rate": "0.0001 0.001 0.01 0.1",
    "batch_size": "16 64 256",
    "activation": "relu tanh sigmoid none",
    "schedule": "constant cosine",
    "l2": "0 0.001 0.01",
    "loss": "cross_entropy mean_squared_error",
    "epochs": "1 3 10",
    "patience": "0 3",
    "points": "50 200 1000",
    "classes": "3 8",
    "rotation": "0 15 45",
    "flip": "False True",
    "units": "2 8 32",
    "filters": "4 16",
    "rate": "0.1 0.5",
    "heads": "1 2 4",
}


def settings_for(experiment: Experiment) -> list[str]:
    """Those that would make a difference to it."""
    source, training = data_set(experiment.data), experiment.training
    unused = {*source.task.unused_settings, "points", "noise", "classes"} - {*source.settings}
    unused |= {"momentum", "beta_2", "weight_decay"} - {*OPTIMIZERS[training.optimizer].settings}
    unused |= {name for name in OF_LAYERS if not any(_has(e, name) for e in experiment.layers)}
    if not source.is_image or sizing.architecture_of(experiment).backbone:
        unused |= {*Augmentation.model_fields}
    if source.task.picture_shape:
        unused |= {*Augmentation.model_fields, "label_noise"} - {"input_noise"}
    unused |= {"styles"} if not source.has_digits else set()
    unused |= {"validation_share"} if source.validation_size else set()
    return [name for name in SETTINGS if name not in unused]


def title_of(setting: str) -> Message:
    return Message(SETTINGS[setting].title or setting)


def values_of(setting: str) -> dict[str, Text]:
    """Labels, by value."""
    if SETTINGS[setting].annotation is bool:
        return {"False": Message("Off"), "True": Message("On")}
    marks = SETTINGS[setting].metadata
    if choice := next((each for each in marks if isinstance(each, OneOf)), None):
        return dict(choice.labels)
    usual = [value for each in marks if isinstance(each, Usual) for value in each.values]
    numbers = sorted({*usual, *map(float, FIRST_VALUES.get(setting, "").split())})
    return {f"{value:g}": f"{value:g}" for value in numbers}


def first_values(setting: str) -> list[str]:
    return FIRST_VALUES.get(setting, "").split() or [*values_of(setting)][:5]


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
    for name, section in SECTIONS.items():
        if setting in section.model_fields:
            return experiment.with_settings(name, **{setting: value})
    if not any(_has(layer, setting) for layer in experiment.layers):
        raise PlaygroundError("No layer of this network has that setting. Add one that does.")
    return experiment.changed(
        layers=[e.changed(**{setting: value}) if _has(e, setting) else e for e in experiment.layers]
    )


def _has(layer: Layer, setting: str) -> bool:
    return getattr(layer, setting, "none") != "none"
