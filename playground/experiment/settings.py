"""The base of all settings. Each is declared once, and its control, link and TOML follow."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import CoreSchema, ErrorDetails, core_schema

from playground.errors import PlaygroundError


@dataclass(frozen=True, eq=False)
class OneOf:
    """Marks a setting as a choice among the keys of `labels`."""

    labels: Mapping[str, str]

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
            raise PlaygroundError(_explain(error.errors()[0])) from None

    def changed(self, **changes: Any) -> Self:
        """A copy with some settings replaced, and checked."""
        return self.parse({**dict(self), **changes})


def _explain(error: ErrorDetails) -> str:
    path = list(error["loc"])
    if path[:1] == ["layers"] and len(path) > 1:
        # People count layers from 1. The next part is the layer's kind, not a field.
        path[1:3] = [int(path[1]) + 1]
    field = ".".join(map(str, path))
    if error["type"] == "extra_forbidden":
        return f"{field}: there is no such setting. Check its spelling, or remove it."
    if error["type"] == "union_tag_not_found":
        return f"{field}.kind is missing. Say what kind of layer it is, such as conv or dense."
    if isinstance(error["input"], dict | list | tuple):
        return f"{field}: {error['msg']}."
    return f"{field}: {error['msg']}, not {error['input']!r:.40}."
