"""An Experiment as a TOML file and as a link's query, and back."""

import tomllib
from collections.abc import Mapping
from typing import Any

import tomli_w

from playground.errors import PlaygroundError
from playground.experiment.config import MAX_LAYERS, Experiment

MAX_TOML_BYTES = 100_000


def _differences(experiment: Experiment) -> dict[str, Any]:
    """The settings that are not at their defaults."""
    values = experiment.model_dump(exclude_defaults=True)
    layers = zip(experiment.layers, values.pop("layers", ()), strict=True)
    return {**values, "layers": [{"kind": layer.kind, **fields} for layer, fields in layers]}


def to_toml(experiment: Experiment) -> str:
    return tomli_w.dumps(_differences(experiment))


def from_toml(content: bytes) -> Experiment:
    if len(content) > MAX_TOML_BYTES:
        raise PlaygroundError(f"The file is over {MAX_TOML_BYTES:,} bytes. Is it an experiment?")
    try:
        values = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise PlaygroundError("The file is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise PlaygroundError(f"The file is not valid TOML: {error}. Correct it there.") from None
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
            raise PlaygroundError(f"{key}: there is no such setting. Copy the whole link again.")
        (sections | layers)[section][field] = query[key]
    name = {"name": query["name"]} if "name" in query else {}
    return Experiment.parse({**name, **sections, "layers": list(layers.values())})
