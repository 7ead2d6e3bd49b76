"""The network's diagram, and the controls that add, change, move and remove its layers."""

from functools import partial

import streamlit as st

from playground.data.sizing import architecture_of
from playground.errors import PlaygroundError
from playground.experiment.architecture import LayerError
from playground.experiment.config import MAX_LAYERS
from playground.experiment.layers import LAYER_KINDS, Layer
from playground.figures.diagram import diagram, short
from playground.ui.state import draft
from playground.ui.widgets.components import plain, show
from playground.ui.widgets.controls import setting


def editor(problem: PlaygroundError | None) -> None:
    architecture = architecture_of(draft.current())
    chosen = _chosen()
    fault = problem if isinstance(problem, LayerError) else None
    show(diagram(architecture, fault, chosen), "diagram", on_pick=_toggle)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.menu_button(
            "Add a layer",
            [kind.title for kind in LAYER_KINDS],
            icon=":material/add:",
            key="add-layer",
            on_click=_add,
            disabled=len(architecture.layers) >= MAX_LAYERS,
        )
        if not problem:
            st.caption(
                f"Click a layer to change it. In all: {architecture.parameters:,} parameters, "
                f"and {short(architecture.multiply_adds)} multiply-adds for each sample."
            )
    if problem:
        st.error(plain(str(problem)))
    if chosen is not None:
        _layer_controls(chosen, architecture.layers[chosen], len(architecture.layers))


def _layer_controls(index: int, layer: Layer, count: int) -> None:
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{index + 1}. {layer.title}.** {layer.explanation}", width="stretch")
            st.button(
                "Earlier",
                icon=":material/arrow_back:",
                on_click=_move,
                args=(index, layer, -1),
                disabled=index == 0,
            )
            st.button(
                "Later",
                icon=":material/arrow_forward:",
                on_click=_move,
                args=(index, layer, 1),
                disabled=index == count - 1,
            )
            st.button("Remove", icon=":material/delete:", on_click=_remove, args=(index, layer))
            st.button("Done", on_click=_toggle, args=(index,))
        with st.container(horizontal=True):
            for name in type(layer).model_fields:
                if name != "kind":
                    setting(
                        layer, name, type(layer).__name__, partial(_edit, index, layer), width=150
                    )


def _chosen() -> int | None:
    index = st.session_state.get("chosen-layer")
    return index if index is not None and index < len(draft.current().layers) else None


def _toggle(index: str | int) -> None:
    st.session_state["chosen-layer"] = None if _chosen() == int(index) else int(index)


def _store(layers: list[Layer], chosen: int | None) -> None:
    draft.replace(draft.current().changed(layers=layers))
    st.session_state["chosen-layer"] = chosen


def _add() -> None:
    """A new layer goes after the chosen one, but one for images stays where there are images."""
    kind = next(kind for kind in LAYER_KINDS if kind.title == st.session_state["add-layer"])
    layers: list[Layer] = list(draft.current().layers)
    chosen = _chosen()
    place = len(layers) if chosen is None else chosen + 1
    if kind.needs_maps:
        place = next((n for n, layer in enumerate(layers[:place]) if layer.window() is None), place)
    layers.insert(place, kind.parse({}))
    _store(layers, place)


def _is_still_there(index: int, layer: Layer) -> bool:
    """A slow browser may report a layer's control after the network has changed under it."""
    return any(each.kind == layer.kind for each in draft.current().layers[index : index + 1])


def _edit(index: int, layer: Layer, **changes: object) -> None:
    if _is_still_there(index, layer):
        layers: list[Layer] = list(draft.current().layers)
        layers[index] = layers[index].changed(**changes)
        _store(layers, index)


def _move(index: int, layer: Layer, offset: int) -> None:
    if _is_still_there(index, layer):
        layers: list[Layer] = list(draft.current().layers)
        layers.insert(index + offset, layers.pop(index))
        _store(layers, index + offset)


def _remove(index: int, layer: Layer) -> None:
    if _is_still_there(index, layer):
        _store([each for n, each in enumerate(draft.current().layers) if n != index], None)
