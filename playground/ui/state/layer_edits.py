"""Actions on the draft's layers.

Each names a layer by its place and its kind, since a slow browser may report a layer's control
after the network has changed under it.
"""

from collections.abc import Sequence

from playground.data.sizing import architecture_of
from playground.experiment.layer_kinds import LAYER_KINDS
from playground.experiment.layers import Layer
from playground.ui.state.draft import replace
from playground.ui.state.user_state import UserState


def chosen_layer(state: UserState) -> int | None:
    index = state.options.train.layer
    return index if index is not None and index < len(state.draft.layers) else None


def toggle_layer(state: UserState, index: int) -> None:
    state.options.train.layer = None if chosen_layer(state) == index else index


def add_layer(state: UserState, kind: str) -> None:
    """It goes after the chosen one, but one for images stays where there are images."""
    new = next(layer for each in LAYER_KINDS if (layer := each.parse({})).kind == kind)
    layers, chosen = state.draft.layers, chosen_layer(state)
    place = len(layers) if chosen is None else chosen + 1
    if new.needs_maps:
        shapes = architecture_of(state.draft).input_shapes()[: place + 1]
        with_maps = [number for number, shape in enumerate(shapes) if len(shape) == 3]
        is_known = len(shapes) > place or len(shapes[-1]) != 3  # a faulty layer hides what follows
        place = with_maps[-1] if with_maps and is_known else place
    place = 0 if new.comes_first else place
    _set_layers(state, [*layers[:place], new, *layers[place:]], place)


def edit_layer(state: UserState, index: int, kind: str, name: str, value: object) -> None:
    if layers := _layers_if_there(state, index, kind):
        layers[index] = layers[index].changed(**{name: value})
        _set_layers(state, layers, index)


def move_layer(state: UserState, index: int, kind: str, offset: int) -> None:
    if layers := _layers_if_there(state, index, kind):
        layers.insert(index + offset, layers.pop(index))
        _set_layers(state, layers, index + offset)


def remove_layer(state: UserState, index: int, kind: str) -> None:
    if layers := _layers_if_there(state, index, kind):
        _set_layers(state, layers[:index] + layers[index + 1 :], None)


def _layers_if_there(state: UserState, index: int, kind: str) -> list[Layer]:
    layers: list[Layer] = list(state.draft.layers)
    return layers if index < len(layers) and layers[index].kind == kind else []


def _set_layers(state: UserState, layers: Sequence[Layer], chosen: int | None) -> None:
    replace(state, state.draft.changed(layers=layers))
    state.options.train.layer = chosen
