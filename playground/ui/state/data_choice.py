"""Changing the draft's data, and with it only the settings that would not suit."""

from playground.data import sizing
from playground.data.catalog import data_set
from playground.experiment import Data, Experiment
from playground.experiment.recipes import DEFAULT, recipes
from playground.locale import Message
from playground.ui.state.draft import forget_missing_data, replace
from playground.ui.state.user_state import UserState


def use_data(state: UserState, name: str) -> Message | None:
    """The settings stay, as far as they suit it. Those that do not are back when one returns."""
    before, source = state.draft, data_set(Data(name=state.account.datasets.resolve(name)))
    forget_missing_data(state)
    base = before
    if source.is_image != data_set(before.data).is_image:
        usual = recipes()[DEFAULT if source.is_image else "spirals"].experiment
        latest_first = reversed(state.last_drafts.values())
        alike = (each for each in latest_first if data_set(each.data).is_image == source.is_image)
        base = next(alike, usual)

    after = base.with_settings("data", name=name)
    if not 0.5 < data_set(after.data).size / data_set(base.data).size < 2:
        after = _sized_like(after, state.last_drafts.get(name) or _scaled(after))
    replace(state, after)
    if after == before.with_settings("data", name=name):
        return None
    return Message("The settings have changed to suit this data. Undo brings them back.")


def validation_share_for(size: int) -> float:
    return 0.2 if size < 10_000 else 0.05


def _sized_like(experiment: Experiment, model: Experiment) -> Experiment:
    sizes = {"batch_size": model.training.batch_size, "epochs": model.training.epochs}
    return experiment.changed(data=model.data).with_settings("training", **sizes)


def _scaled(experiment: Experiment) -> Experiment:
    """Three epochs teach nothing on fifty samples, and 150 take an hour on 60,000."""
    name = experiment.data.name
    size = data_set(Data(name=name)).size
    scaled = experiment.changed(data=Data(name=name, validation_share=validation_share_for(size)))
    batch_size = 16 if size < 300 else 32 if size < 10_000 else 128
    scaled = scaled.with_settings("training", batch_size=batch_size)
    epochs = round(1200 / sizing.steps_per_epoch(scaled))
    return scaled.with_settings("training", epochs=min(max(epochs, 3), 150))
