"""An Experiment as a TOML file and as a link's query, and back."""

import tomllib
from collections.abc import Mapping
from typing import Any

import tomli_w

from playground.errors import PlaygroundError
from playground.experiment.config import MAX_LAYERS, Experiment
from playground.experiment.settings import printable

MAX_TOML_BYTES = 100_000
MAX_DOTS = 100  # on a line: tomllib's memory grows with the square of the parts in a dotted key
MAX_DEPTH = 20


def _differences(experiment: Experiment) -> dict[str, Any]:
    """The settings that are not at their defaults."""
    values = experiment.model_dump(exclude_defaults=True)
    layers = zip(experiment.layers, values.pop("layers", ()), strict=True)
    return {**values, "layers": [{"kind": layer.kind, **fields} for layer, fields in layers]}


def to_toml(experiment: Experiment) -> str:
    return tomli_w.dumps(_differences(experiment))


def read_toml(text: str) -> dict[str, Any]:
    """Anyone's TOML, in little time and memory. Whatever is wrong with it is a PlaygroundError."""
    _check_size(len(text))
    for number, line in enumerate(text.split("\n"), start=1):
        if line.count(".") > MAX_DOTS:
            raise PlaygroundError(
                "Line {number} of the TOML has over {limit} dots. Shorten it, or split it.",
                number=number,
                limit=MAX_DOTS,
            )
    try:
        values = tomllib.loads(text)
        _check_values(values, MAX_DEPTH)
    except tomllib.TOMLDecodeError as error:
        raise PlaygroundError(
            "The file is not valid TOML: {detail}. Correct it there.", detail=str(error)[-200:]
        ) from None
    except RecursionError:
        raise PlaygroundError(
            "The TOML is nested over {limit} levels deep. Check its brackets.", limit=MAX_DEPTH
        ) from None
    except ValueError:
        raise PlaygroundError("The TOML has a number that is too long. Shorten it.") from None
    return values


def _check_size(size: int) -> None:
    if size > MAX_TOML_BYTES:
        raise PlaygroundError(
            "The file is over {limit:,} bytes. Is it an experiment?", limit=MAX_TOML_BYTES
        )


def _check_values(value: object, depth_left: int) -> None:
    """Raises what tomllib does for worse cases. These would fail later, when they are printed."""
    if depth_left < 0:
        raise RecursionError
    if isinstance(value, int) and value.bit_length() > 64:
        raise ValueError
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            _check_values(each, depth_left - 1)


def from_toml(content: bytes) -> Experiment:
    _check_size(len(content))
    try:
        values = read_toml(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise PlaygroundError("The file is not UTF-8 text. Save it as UTF-8.") from None
    if not values:
        raise PlaygroundError("The file has no settings. Save one from the Train page to start.")
    return Experiment.parse(values)


def to_query(experiment: Experiment) -> dict[str, str]:
    values = _differences(experiment)
    layers = {f"layers.{n}": layer for n, layer in enumerate(values.pop("layers"), start=1)}
    query = {"name": values.pop("name", experiment.name)}
    for section, fields in {**values, **layers}.items():
        query |= {f"{section}.{field}": str(value) for field, value in fields.items()}
    # The count comes last, so that a link that was cut short is noticed.
    return {**query, "layers": str(len(layers))}


def is_experiment(query: Mapping[str, str]) -> bool:
    return any(_is_ours(key) for key in query)


def _is_ours(key: str) -> bool:
    # Mail and chat programs add keys of their own, such as utm_source.
    return "." in key or key in ("name", "layers")


def from_query(query: Mapping[str, str]) -> Experiment:
    counts = [str(count) for count in range(MAX_LAYERS + 1)]
    if query.get("layers") not in counts:
        raise PlaygroundError(
            "layers: the link should end with the number of layers. Copy the whole link again."
        )
    layers: dict[str, dict[str, str]] = {f"layers.{n + 1}": {} for n in range(int(query["layers"]))}
    sections: dict[str, dict[str, str]] = {"data": {}, "augmentation": {}, "training": {}}
    for key in filter(lambda key: "." in key, query):
        section, _, field = key.rpartition(".")
        if section not in sections | layers:
            raise PlaygroundError(
                "{field}: there is no such setting. Copy the whole link again.",
                field=printable(key)[:80],
            )
        (sections | layers)[section][field] = query[key]
    name = {"name": query["name"]} if "name" in query else {}
    return Experiment.parse({**name, **sections, "layers": list(layers.values())})
