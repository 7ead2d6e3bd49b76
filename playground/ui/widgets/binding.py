"""The one mechanism that keeps a widget in step with the state.

A widget shows a value and reports edits. It never holds one: if the state comes to differ from
what the widget last showed or sent, a new widget takes its place. Setting the old one would not do,
since a message already on its way from the browser would look like the user changing it back.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

import streamlit as st

from playground.ui.state.session import Action, Session

T = TypeVar("T")


@dataclass(frozen=True)
class Binding(Generic[T]):
    id: str  # of the thing in the state
    value: T
    change: Callable[[T], Any]  # an action, once it has the new value


def option(owner: object, name: str) -> Binding[Any]:
    """For an attribute, such as one of a page's options."""
    return Binding(
        f"{type(owner).__name__}.{name}", getattr(owner, name), partial(setattr, owner, name)
    )


@dataclass
class Widget:
    """What one widget in the browser is known to show."""

    key: str
    value: Any
    context: object  # anything else that makes it another widget if it changes
    edition: int = 0
    first_value: Any = None  # when the browser last built it


def bind(
    binding: Binding[T], read: Callable[[Any], T] = lambda raw: raw, context: object = None
) -> tuple[Widget, Callable[[], None]]:
    """Returns the widget to draw, and its `on_change`. `read` gets a value from its raw state."""
    session, widgets = current_session(), st.session_state.setdefault("widgets", {})
    widget: Widget | None = widgets.get(binding.id)
    if widget is None or (widget.value, widget.context) != (binding.value, context):
        edition = widget.edition + 1 if widget else 0
        key = f"{binding.id} {edition} {session.token}"
        widget = widgets[binding.id] = Widget(key, binding.value, context, edition)
    if widget.key not in st.session_state:
        widget.first_value = binding.value

    def on_change() -> None:
        # Streamlit also calls for widgets that were replaced, or that have just left the page.
        if widget and widgets[binding.id] is widget and widget.key in st.session_state:
            value = read(st.session_state[widget.key])
            if value != widget.value:
                widget.value = value
                session.edits.append(partial(binding.change, value))

    return widget, on_change


def send(action: Action) -> None:
    current_session().clicks.append(action)


def current_session() -> Session:
    """Only for widgets. Views are handed theirs."""
    return st.session_state.session
