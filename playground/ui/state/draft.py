"""Actions on the draft, which is the experiment on the Train page. Each can be undone."""

from collections.abc import Callable

from playground.data import sizing
from playground.data.catalog import data_set
from playground.data.recipe_choice import is_self_fitting, on_data, usual_recipe
from playground.errors import PlaygroundError
from playground.experiment import Data, Experiment
from playground.experiment.recipes import recipes
from playground.ui.state.options import Page, RunOptions
from playground.ui.state.user_state import Selection, UserState


def problem(state: UserState) -> PlaygroundError | None:
    """Why the draft cannot be trained, if it cannot."""
    try:
        sizing.check(state.draft)
    except PlaygroundError as error:
        return error
    return None


def replace(state: UserState, experiment: Experiment) -> None:
    experiment = state.account.datasets.resolved(experiment)
    sizing.architecture_of(experiment)  # refuses unknown data or inputs
    select(state, Selection(experiment, state.selection.value.run))


def open_experiment(state: UserState, experiment: Experiment) -> Page:
    replace(state, experiment)
    state.options.train.layer = None  # it was a layer of another network
    return Page.TRAIN


def use_recipe(state: UserState, name: str) -> None:
    """One that fits itself to its data stays on the present data, if that is its kind."""
    recipe, data = recipes()[name].experiment, state.draft.data
    stays = is_self_fitting(recipe) and usual_recipe(data_set(data)) == usual_recipe(
        data_set(recipe.data)
    )
    open_experiment(state, on_data(recipe, data.name) if stays else recipe)


def choose_run(state: UserState, id: str) -> None:
    """Its settings become the draft."""
    select(state, Selection(state.account.runs.open(id).settings, id))


def select(state: UserState, new: Selection) -> None:
    before = state.selection.value
    if new.draft == before.draft:
        state.selection.value = new  # nothing is lost, so there is nothing to undo
    else:
        state.selection.set(new)
    _after_leaving(state, before)


def change(state: UserState, section: str, name: str, value: object) -> None:
    edited = state.draft.with_settings(section, **{name: value})
    _with_live_rate(state, lambda: replace(state, edited))


def undo(state: UserState) -> None:
    _travel(state, state.selection.undo)


def redo(state: UserState) -> None:
    _travel(state, state.selection.redo)


def ensure_data(state: UserState) -> None:
    """Data can be deleted by this person, by another program or by hand. The network stays."""
    if _is_gone(draft := state.draft):
        forget_missing_data(state)
        needs_images = any(layer.needs_maps for layer in draft.layers)
        earlier = (each.draft.data for each in reversed(state.selection.past))
        data = next((d for d in earlier if data_set(d).is_image or not needs_images), Data())
        state.selection.value = Selection(draft.changed(data=data), state.selection.value.run)


def forget_missing_data(state: UserState) -> None:
    state.selection.forget(lambda each: _is_gone(each.draft))
    state.last_drafts = {name: e for name, e in state.last_drafts.items() if not _is_gone(e)}


def _is_gone(experiment: Experiment) -> bool:
    try:
        data_set(experiment.data)
    except PlaygroundError:
        return True
    return False


def _travel(state: UserState, move: Callable[[], None]) -> None:
    forget_missing_data(state)
    before = state.selection.value
    _with_live_rate(state, move)
    _after_leaving(state, before)


def _with_live_rate(state: UserState, edit: Callable[[], None]) -> None:
    """The learning rate is the one setting that a run takes up while it goes."""
    run = state.run_of_draft
    edit()
    rate = state.draft.training.learning_rate
    if run is None or run is not state.run or rate == run.phase.learning_rate:
        return
    if state.draft == run.settings.with_settings("training", learning_rate=rate):
        try:
            state.account.runs.command(run.id, lambda driver: driver.set_learning_rate(rate))
        except PlaygroundError:
            return  # another program trains it, so the page now shows a new experiment


def _after_leaving(state: UserState, before: Selection) -> None:
    state.last_drafts.pop(before.draft.data.name, None)
    state.last_drafts[before.draft.data.name] = before.draft
    if before.run != state.selection.value.run:
        state.options.run = RunOptions()
