"""The control for a setting, which follows from how the setting is declared."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from playground.errors import PlaygroundError
from playground.experiment.settings import OneOf, Settings, Usual
from playground.locale import Message, _
from playground.ui.widgets.binding import Binding
from playground.ui.widgets.controls import control, menu, select


def setting(
    settings: Settings, name: str, id: str, change: Callable[[str, Any], Any], **look: Any
) -> None:
    """It calls `change(name, value)`. `id` tells which settings these are.

    Of a choice, `only` may give the values to offer.
    """
    field = type(settings).model_fields[name]
    marks = {type(mark): mark for mark in field.metadata}
    binding = Binding(f"{id}.{name}", getattr(settings, name), partial(change, name))
    label, look = _(field.title or name), {"help": _(str(field.description))} | look
    if OneOf in marks:
        labels, only = marks[OneOf].labels, look.pop("only", None)
        select(label, binding, {key: labels[key] for key in only or labels}, **look)
    elif Usual in marks:
        _number_box(label, _checked(settings, name, binding), marks[Usual], **look)
    elif isinstance(binding.value, bool):
        control(st.toggle, label, binding, **look)
    else:
        low, high = _bounds(settings, name)
        control(st.number_input, label, binding, min_value=low, max_value=high, **look)


def parse_number(text: str, is_whole: bool) -> float:
    """With a decimal point or comma, in any keyboard's digits."""
    tidy = "".join(unicodedata.normalize("NFKC", text).split()).replace("−", "-").replace("。", ".")
    if is_whole and re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", tidy):
        tidy = re.sub("[.,]", "", tidy)
    elif re.fullmatch(r"[1-9]\d{0,2},\d{3}", tidy):
        raise PlaygroundError(
            "{text} could have a decimal mark or a thousands separator. Type it without the comma.",
            text=text,
        )
    try:
        return float(tidy.replace(",", "."))
    except ValueError:
        raise PlaygroundError(
            "“{text:.20}” is not a number. Type one such as {example}.",
            text=text,
            example=32 if is_whole else 0.03,
        ) from None


def _number_box(label: str, binding: Binding[str], usual: Usual, **look: Any) -> None:
    """A text box, since a list that takes new values would filter by each key that is typed."""
    with st.container(key=f"number-box {binding.id}", width=look.pop("width", "stretch")):
        control(st.text_input, label, binding, autocomplete="off", **look)
        values = {text: text for text in map(_as_text, usual.values)}
        name = _("Usual values for {setting}", setting=label)
        menu(name, f"usual {binding.id}", values, binding.change, type="tertiary")


def _checked(settings: Settings, name: str, binding: Binding[Any]) -> Binding[str]:
    """The same as text. A refusal names the setting as the page does."""
    field = type(settings).model_fields[name]

    def change(text: str) -> Any:
        is_whole, (low, high) = field.annotation is int, _bounds(settings, name)
        value = parse_number(text, is_whole)
        try:
            checked = getattr(settings.changed(**{name: value}), name)
        except PlaygroundError:
            values = {"setting": Message(field.title or name), "low": low, "high": high}
            if is_whole:
                raise PlaygroundError(
                    "{setting} must be a whole number from {low:,} to {high:,}.", **values
                ) from None
            raise PlaygroundError(
                "{setting} must lie between {low:g} and {high:g}.", **values
            ) from None
        return binding.change(checked)

    return replace(binding, value=_as_text(binding.value), change=change)


def _bounds(settings: Settings, name: str) -> tuple[Any, Any]:
    marks = type(settings).model_fields[name].metadata
    found = {
        key: getattr(mark, key) for mark in marks for key in ("ge", "le") if hasattr(mark, key)
    }
    return found.get("ge", 0), found.get("le", 10**9)


def _as_text(number: float) -> str:
    return np.format_float_positional(number, trim="-")
