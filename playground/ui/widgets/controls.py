"""Controls: for a setting, from its declaration; and for view options that are remembered."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import streamlit as st

from playground.errors import PlaygroundError
from playground.experiment.settings import OneOf, Settings, Usual
from playground.ui.state.user_state import workspace
from playground.ui.widgets.components import plain

AS_A_SWITCH: dict[str, Any] = {"required": True, "wrap": True, "label_visibility": "collapsed"}


def act(action: Callable[..., object], *arguments: object) -> None:
    """Do what a button stands for. If it is refused, say why, and leave the page as it is."""
    try:
        action(*arguments)
    except PlaygroundError as error:
        st.toast(plain(str(error)), icon=":material/error:", duration="long")


def control(
    widget: Callable[..., Any],
    label: str,
    key: str,
    value: Any,
    change: Callable[[Any], object],
    **options: Any,
) -> Any:
    """A widget that shows a value kept elsewhere, and reports changes to it."""
    state = st.session_state
    # A value that changed elsewhere gets a new widget. Were it set on the old one, a message that
    # is already on its way from the browser would look like the user changing it back.
    editions = state.setdefault("editions", Counter())
    if state.get(f"{key} {editions[key]}", value) != value:
        editions[key] += 1
    own_key = f"{key} {editions[key]}"

    def changed() -> None:
        nonlocal value
        # Streamlit also calls for widgets that were replaced, or that have just left the page.
        if own_key == f"{key} {editions[key]}" and state[own_key] != value:
            value = state[own_key]
            act(change, value)

    widget(label, key=own_key, on_change=changed, **_starting_at(value, widget, options))
    return value


def _starting_at(value: Any, widget: Callable[..., Any], options: dict[str, Any]) -> dict[str, Any]:
    """A value put in session_state is sent just once, and is lost if a rerun cuts in."""
    if widget in (st.selectbox, st.radio):
        return options | {"index": None if value is None else list(options["options"]).index(value)}
    return options | {
        "default" if widget in (st.multiselect, st.segmented_control) else "value": value
    }


def setting(
    settings: Settings, name: str, key: str, change: Callable[..., object], **options: Any
) -> None:
    """The control for one field. It calls `change(name=new value)`."""
    field, value = type(settings).model_fields[name], getattr(settings, name)
    marks = {type(mark): mark for mark in field.metadata}
    widget: Callable[..., Any]
    if OneOf in marks:
        widget = st.selectbox
        options |= listed(marks[OneOf].labels)
    elif Usual in marks:
        widget, value = st.selectbox, _as_text(value)
        values = sorted({value, *map(_as_text, marks[Usual].values)}, key=float)
        options |= {"options": values, "accept_new_options": True}
    elif isinstance(value, bool):
        widget = st.toggle
    else:
        widget, number = st.number_input, field.annotation or float
        value = number(value)
        for mark in field.metadata:
            for bound, option in (("ge", "min_value"), ("le", "max_value")):
                if hasattr(mark, bound):
                    options[option] = number(getattr(mark, bound))
        if number is float:
            options |= {"step": 0.05, "format": "%g"}
    control(
        widget,
        field.title or name,
        f"{key}.{name}",
        value,
        lambda new: change(**{name: new}),
        help=field.description,
        **options,
    )


def choice(widget: Callable[..., Any], label: str, key: str, default: Any, **options: Any) -> Any:
    """A view option, which keeps its value from page to page and through a reload."""
    choices = workspace().choices
    value = choices.get(key, default)
    if isinstance(value, list):
        value = [each for each in value if each in options["options"]]
    elif "options" in options and value not in options["options"]:
        value = default
    if "max_value" in options:
        value = min(value, options["max_value"])
    return control(widget, label, key, value, lambda new: choices.update({key: new}), **options)


def switch(label: str, key: str, options: list[str], **more: Any) -> str:
    """A choice among a few words, the first by default."""
    more = AS_A_SWITCH | more
    return choice(st.segmented_control, label, key, options[0], options=options, **more)


def listed(labels: Mapping[Any, str]) -> dict[str, Any]:
    return {"options": list(labels), "format_func": labels.__getitem__}


def _as_text(number: float) -> str:
    return np.format_float_positional(number, trim="-")
