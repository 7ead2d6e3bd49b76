"""The base of all settings. Each is declared once, and its control, link and TOML follow."""

import re
import reprlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import CoreSchema, ErrorDetails, core_schema

from playground.errors import PlaygroundError
from playground.locale import N_, Text

# What ends a line, instructs a terminal or turns the direction of writing.
CONTROL_CHARACTERS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")

# For each of pydantic's types of error. The limits have pydantic's names.
SENTENCES = {
    kind: sentence
    for kinds, sentence in {
        "extra_forbidden": N_(
            "{field}: there is no such setting. Check its spelling, or remove it."
        ),
        "missing": N_("{field}: this setting is missing. Add it."),
        "union_tag_not_found": N_(
            "{field} is missing. Say what kind of layer it is, such as conv or dense."
        ),
        "literal_error union_tag_invalid": N_(
            "{field}: {value} is not a choice. Use one of {choices}."
        ),
        "greater_than": N_("{field}: it must be more than {gt:,.10g}, not {value}."),
        "greater_than_equal": N_("{field}: it must be at least {ge:,.10g}, not {value}."),
        "less_than_equal": N_("{field}: it must be at most {le:,.10g}, not {value}."),
        "int_type int_parsing int_from_float": N_(
            "{field}: it must be a whole number, such as 10, not {value}."
        ),
        "float_type float_parsing finite_number": N_(
            "{field}: it must be a number, such as 0.03, not {value}."
        ),
        "bool_type bool_parsing": N_("{field}: it must be true or false, not {value}."),
        "string_type": N_("{field}: it must be text in quotation marks, not {value}."),
        "string_pattern_mismatch": N_(
            "{field}: {value} is not a list of inputs. Write such as sin:1 product:1:2 log:3:10."
        ),
        "string_too_short": N_("{field}: it is empty. Fill it in."),
        "string_too_long": N_("{field}: it has more than {max_length:,} characters. Shorten it."),
        "too_short": N_("{field}: it has too few entries. Give at least {min_length}."),
        "too_long": N_("{field}: it has too many entries. Give at most {max_length}."),
        "tuple_type list_type": N_("{field}: it must be a list in square brackets, not {value}."),
        "model_type model_attributes_type dict_type": N_(
            "{field}: it must be a table of settings, not {value}."
        ),
    }.items()
    for kind in kinds.split()
}


@dataclass(frozen=True, eq=False)
class OneOf:
    """Marks a setting as a choice among the keys of `labels`."""

    labels: Mapping[str, Text]

    def __get_pydantic_core_schema__(self, *_: object) -> CoreSchema:
        return core_schema.literal_schema(list(self.labels))


@dataclass(frozen=True)
class Usual:
    """The values that a number's control suggests. Others in its range can be typed."""

    values: tuple[float, ...]


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True
    )

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise _explained(error.errors()[0]) from None

    def changed(self, **changes: Any) -> Self:
        """A copy with some settings replaced, and checked."""
        return self.parse({**dict(self), **changes})


def printable(text: str) -> str:
    return CONTROL_CHARACTERS.sub(" ", text)


def _explained(error: ErrorDetails) -> PlaygroundError:
    path = list(error["loc"])
    if path[:1] == ["layers"] and len(path) > 1:
        # People count layers from 1. The next part is the layer's kind, not a field.
        path[1:3] = [int(path[1]) + 1]
    if error["type"].startswith("union_tag"):
        path.append("kind")
    limits = error.get("ctx", {})
    choices = re.findall("'(.*?)'", limits.get("expected") or limits.get("expected_tags", ""))
    return PlaygroundError(
        SENTENCES.get(
            error["type"], N_("{field}: it cannot be {value}. Correct it, or remove it.")
        ),
        field=printable(".".join(map(str, path)))[:80],
        value=reprlib.repr(limits.get("tag", error["input"])),
        choices=", ".join(choices),
        **{name: limit for name, limit in limits.items() if isinstance(limit, int | float)},
    )
