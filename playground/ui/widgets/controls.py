"""Buttons, which send actions, and inputs, which are bound to the state and return its value."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from playground.errors import PlaygroundError
from playground.locale import Text, _
from playground.ui.widgets.binding import Binding, bind, send
from playground.ui.widgets.components import plain

T = TypeVar("T")


def button(
    label: str,
    action: Callable[..., Any],
    *arguments: object,
    repeatable: bool = False,
    **look: Any,
) -> None:
    """Its key holds the ids among the arguments, so a late click never reaches something else.

    A double click counts once, unless it is `repeatable`.
    """
    ids = [getattr(each, "__name__", each) for each in (action, *arguments)]
    key = " ".join(str(each) for each in ids if isinstance(each, str | int))
    look.setdefault("key", "repeatable " * repeatable + key)
    st.button(label, on_click=partial(send, partial(action, *arguments)), **look)


def menu(
    label: str, key: str, choices: Mapping[T, Text], action: Callable[[T], Any], **look: Any
) -> None:
    def chosen() -> None:
        if (value := st.session_state.get(key)) is not None:
            send(partial(action, value))

    labels = {value: str(text) for value, text in choices.items()}
    st.menu_button(
        label, list(labels), format_func=labels.__getitem__, key=key, on_click=chosen, **look
    )


def pills(
    label: str, id: str, choices: Mapping[T, Text], action: Callable[[T], Any], **look: Any
) -> None:
    """A row of buttons. None stays pressed."""
    _choose(st.pills, label, Binding[Any](id, None, action), choices, **look)


def control(widget: Callable[..., Any], label: str, binding: Binding[Any], **look: Any) -> Any:
    """For any input that takes a `value`, such as st.toggle or st.slider."""
    if "max_value" in look:
        within = min(max(binding.value, look["min_value"]), look["max_value"])
        binding = replace(binding, value=within)
    shown, on_change = bind(binding, context=(look.get("max_value"), look.get("options")))
    widget(label, value=binding.value, key=shown.key, on_change=on_change, **look)
    return binding.value


def select(label: str, binding: Binding[T], choices: Mapping[T, Text], **look: Any) -> T:
    """A value that is not among the choices shows as the placeholder, or else as the first."""
    if binding.value not in choices and "placeholder" not in look:
        binding = replace(binding, value=next(iter(choices)))
    look.setdefault("placeholder", _("Choose one"))
    _choose(st.selectbox, label, binding, choices, index=_index(binding.value, choices), **look)
    return binding.value


def switch(label: str, binding: Binding[T], choices: Mapping[T, Text], **look: Any) -> T:
    """A choice among a few, side by side."""
    if binding.value not in choices:
        binding = replace(binding, value=next(iter(choices)))
    look = {"required": True, "wrap": True, "label_visibility": "collapsed"} | look
    _choose(st.segmented_control, label, binding, choices, default=binding.value, **look)
    return binding.value


def radio(label: str, binding: Binding[T], choices: Mapping[T, Text], **look: Any) -> T:
    _choose(st.radio, label, binding, choices, index=_index(binding.value, choices), **look)
    return binding.value


def multiselect(
    label: str, binding: Binding[list[T]], choices: Mapping[T, Text], **look: Any
) -> list[T]:
    binding = replace(binding, value=[each for each in binding.value if each in choices])
    _choose(st.multiselect, label, binding, choices, default=binding.value, **look)
    return binding.value


def uploader(
    widget: Callable[..., Any],
    label: str,
    id: str,
    take: Callable[[UploadedFile], Any],
    **look: Any,
) -> None:
    """It hands its file over and is empty again, so it never shows one that is not in use."""

    def taken(file: UploadedFile | None) -> Any:
        try:
            return file and take(file)
        except PlaygroundError as error:
            name = file and file.name
            raise PlaygroundError("{file}: {reason}", file=name, reason=error.message) from None
        finally:
            if file and (context := get_script_run_ctx()):  # or it stays until the tab is closed
                files: Any = context.uploaded_file_mgr
                files.remove_file(context.session_id, file.file_id)

    shown, on_change = bind(Binding(id, None, taken))
    widget(label, key=shown.key, on_change=on_change, **look)


def confirmation(
    label: str, question: str, names: Sequence[Text], answer: str, *action: Any, **look: Any
) -> None:
    """For what cannot be undone. It names all that will go, and the action gets just those ids."""
    with st.popover(label, **look):
        st.markdown("\n".join([question, *(f"- {plain(name)}" for name in names)]))
        button(answer, *action, type="primary", disabled=not names)


def distinct(labels: Mapping[T, Text]) -> dict[T, str]:
    """The browser reports a choice by its label, so no two may be the same."""
    result: dict[T, str] = {}
    taken, seen = {str(text) for text in labels.values()}, Counter[str]()
    for value, text in labels.items():
        label = name = str(text)
        seen[name] += 1
        while seen[name] > 1 and label in taken:
            label = _("{name} ({number})", name=name, number=seen[name])
            seen[name] += label in taken
        taken.add(label)
        result[value] = label
    return result


def _index(value: object, choices: Mapping[Any, Text]) -> int | None:
    return list(choices).index(value) if value in choices else None


def _choose(
    widget: Callable[..., Any],
    label: str,
    binding: Binding[Any],
    choices: Mapping[Any, Text],
    **look: Any,
) -> None:
    labels = distinct(choices)
    # A choice that was cleared is no edit. The widget is then replaced, and shows the value again.
    edits = replace(binding, change=lambda value: value is None or binding.change(value))
    shown, on_change = bind(edits, context=labels)
    widget(label, list(labels), format_func=labels.get, key=shown.key, on_change=on_change, **look)
