"""The network's diagram, and the controls that add, change, move and remove its layers."""

from functools import partial

import streamlit as st

from playground.data.sizing import architecture_of
from playground.errors import PlaygroundError
from playground.experiment.architecture import LayerError
from playground.experiment.config import MAX_LAYERS
from playground.experiment.layer_kinds import LAYER_KINDS
from playground.exports.script import model_code
from playground.figures.diagram import diagram
from playground.formatting import short
from playground.locale import _
from playground.ui.state import draft, layer_edits
from playground.ui.state.user_state import UserState
from playground.ui.widgets import components
from playground.ui.widgets.binding import option
from playground.ui.widgets.components import plain
from playground.ui.widgets.controls import button, control, menu
from playground.ui.widgets.settings import setting


def show(
    state: UserState, problem: PlaygroundError | None, is_locked: bool, has_cards: bool
) -> None:
    architecture, options = architecture_of(state.draft), state.options.train
    chosen = None if is_locked else layer_edits.chosen_layer(state)
    if has_cards:
        components.show(
            diagram(architecture, problem if isinstance(problem, LayerError) else None, chosen),
            "diagram",
            on_pick=lambda index: layer_edits.toggle_layer(state, int(index)),
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        if not is_locked:
            menu(
                _("Add a layer"),
                "add-layer",
                {kind.model_fields["kind"].default: kind.title for kind in LAYER_KINDS},
                partial(layer_edits.add_layer, state),
                icon=":material/add:",
                disabled=len(architecture.layers) >= MAX_LAYERS,
            )
        history = state.selection
        button(_("Undo"), draft.undo, state, repeatable=True, disabled=not history.past)
        button(_("Redo"), draft.redo, state, repeatable=True, disabled=not history.future)
        help = _("This experiment in plain Keras, as the Runs page exports it.")
        control(st.toggle, _("Code"), option(options, "shows_code"), help=help)
        if not problem:
            st.caption(
                _(
                    "Click a layer to change it. In all: {parameters:,} parameters, "
                    "and {work} multiply-adds for each sample.",
                    parameters=architecture.parameters,
                    work=short(architecture.multiply_adds),
                )
            )
    if problem:
        st.error(plain(problem))
    if chosen is not None:
        with st.container(border=True):
            _layer_controls(state, chosen)
    if options.shows_code and not problem:
        marker = None if chosen is None else f"# layer {chosen + 1}:"
        components.show(components.html.code(model_code(state.draft).splitlines(), marker), "code")


def _layer_controls(state: UserState, index: int) -> None:
    layers = state.draft.layers
    layer, this = layers[index], (state, index, layers[index].kind)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{index + 1}. {layer.title}.** {layer.explanation}", width="stretch")
        for label, icon, offset in (
            (_("Earlier"), ":material/arrow_back:", -1),
            (_("Later"), ":material/arrow_forward:", 1),
        ):
            is_at_end = index + offset not in range(len(layers))
            button(label, layer_edits.move_layer, *this, offset, icon=icon, disabled=is_at_end)
        button(_("Remove"), layer_edits.remove_layer, *this, icon=":material/delete:")
        button(_("Done"), layer_edits.toggle_layer, state, index)
    with st.container(horizontal=True):
        edit = partial(layer_edits.edit_layer, *this)
        for name in layer.settings:
            setting(layer, name, f"{layer.kind} {index}", edit, width=150)
