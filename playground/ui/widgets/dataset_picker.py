from functools import partial

from playground.data.catalog import data_set
from playground.experiment import Data
from playground.locale import _
from playground.ui.state import data_choice, draft
from playground.ui.state.user_state import UserState
from playground.ui.widgets.binding import Binding
from playground.ui.widgets.controls import distinct, select
from playground.ui.widgets.settings import setting


def dataset_picker(state: UserState) -> None:
    """The draft's data, and the settings that shape it."""
    data = state.draft.data
    chosen = Binding("data.name", data.name, partial(data_choice.use_data, state))
    description = _(str(Data.model_fields["name"].description))
    select(_("Data"), chosen, data_titles(state, data), help=description)
    for name in data_set(data).settings:
        setting(data, name, "data", partial(draft.change, state, "data"))


def data_titles(state: UserState, *also: Data) -> dict[str, str]:
    """By name. Two sets with one title are told apart, in the same way on every page."""
    titles = {name: each.title for name, each in state.account.datasets.all().items()}
    return distinct(titles | {data.name: data_set(data).title for data in also})
