"""Every sentence that a user sees is looked up here, whole, and then given its named values.

A sentence's key is its English text. `python -m playground.locale` collects the keys.
"""

import gettext
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, Self

from markupsafe import Markup

catalogue: gettext.NullTranslations = gettext.translation(
    "messages", Path(__file__).parent, fallback=True
)


def _(key: str, /, **values: object) -> str:
    """For a sentence that is shown at once."""
    return catalogue.gettext(key).format(**values)


def ngettext(singular: str, plural: str, count: int, /, **values: object) -> str:
    """For one whose wording depends on {count}."""
    return catalogue.ngettext(singular, plural, count).format(count=count, **values)


def markup(key: str, /, **values: object) -> Markup:
    """For one that has HTML tags of its own. The values are escaped."""
    return Markup(catalogue.gettext(key)).format(**values)


def unfilled(key: str) -> str:
    """With each {name} still in it, for a script in the browser to fill in."""
    return catalogue.gettext(key)


def N_(key: str) -> str:
    """Only marks a key, where a library wants a plain string. Pass it to `_` to show it."""
    return key


@dataclass(frozen=True, init=False)
class Message:
    """A key and its values, for a sentence that is kept or sent, and looked up only when shown."""

    key: str
    values: tuple[tuple[str, object], ...]

    def __init__(self, key: str, /, **values: object) -> None:
        object.__setattr__(self, "key", key)
        object.__setattr__(self, "values", tuple(values.items()))

    def __str__(self) -> str:
        return _(self.key, **dict(self.values))

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)


Text = Message | str  # ours, or a user's own, which is never looked up


class LabelledEnum(StrEnum):
    """Each member is an id, which is stored and compared, and a label, which is only shown."""

    label: Message

    def __new__(cls, id: str, *label: Message) -> Self:
        member = str.__new__(cls, id)
        member._value_, member.label = id, label[0]
        return member

    @classmethod
    def labels(cls) -> dict[Self, Message]:
        return {member: member.label for member in cls}


def in_english(text: Text) -> str:
    """For files, which are the same in every language."""
    if isinstance(text, str):
        return text
    values = {name: in_english(v) if isinstance(v, Message) else v for name, v in text.values}
    return text.key.format(**values)


def to_json(value: object) -> Any:
    if isinstance(value, Message):
        return {"key": value.key, "values": {name: to_json(each) for name, each in value.values}}
    return value if isinstance(value, int | float | None) else str(value)


def from_json(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return Message(value["key"], **{name: from_json(v) for name, v in value["values"].items()})
