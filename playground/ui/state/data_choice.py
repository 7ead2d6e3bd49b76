"""Changing the draft's data, and with it only the settings that would not suit."""

from playground.data import sizing
from playground.data.catalog import data_set
from playground.data.dataset import DataSet
from playground.data.recipe_choice import (
    is_self_fitting,
    on_data,
    usual_recipe,
    validation_share_for,
)
from playground.experiment import Data, Experiment
from playground.experiment.recipes import recipes
from playground.locale import Message
from playground.ui.state.draft import forget_missing_data, replace
from playground.ui.state.user_state import UserState


def use_data(state: UserState, name: str) -> Message | None:
    """The settings stay, as far as they suit it. Those that do not are back when one returns."""
    before, name = state.draft, state.account.datasets.resolve(name)
    source, base = data_set(Data(name=name)), before
    forget_missing_data(state)
    if not _are_alike(before, source):
        own = recipes().get(name)  # as `line` is for the line
        usual = (own or recipes()[usual_recipe(source)]).experiment
        base = next(
            (e for e in reversed(state.last_drafts.values()) if _are_alike(e, source)), usual
        )
    after = on_data(base, name)
    if not (
        is_self_fitting(after) or 0.5 < data_set(after.data).size / data_set(base.data).size < 2
    ):
        after = _sized_like(after, state.last_drafts.get(name) or _scaled(after))
    replace(state, after)
    if after == before.with_settings("data", name=name):
        return None
    return Message("The settings have changed to suit this data. Undo brings them back.")


def _are_alike(experiment: Experiment, source: DataSet) -> bool:
    return usual_recipe(data_set(experiment.data)) == usual_recipe(source)


def _sized_like(experiment: Experiment, model: Experiment) -> Experiment:
    sizes = {"batch_size": model.training.batch_size, "epochs": model.training.epochs}
    return experiment.changed(
        data=model.data.changed(inputs=experiment.data.inputs, target=experiment.data.target)
    ).with_settings("training", **sizes)


def _scaled(experiment: Experiment) -> Experiment:
    """Three epochs teach nothing on fifty samples, and 150 take an hour on 60,000."""
    name = experiment.data.name
    source = data_set(Data(name=name))
    size, share = source.size, validation_share_for(source)
    scaled = experiment.changed(data=Data(name=name, validation_share=share))
    batch_size = 16 if size < 300 else 32 if size < 10_000 else 128
    scaled = scaled.with_settings("training", batch_size=batch_size)
    epochs = round(1200 / sizing.steps_per_epoch(scaled))
    return scaled.with_settings("training", epochs=min(max(epochs, 3), 150))
