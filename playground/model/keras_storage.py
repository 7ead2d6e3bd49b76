"""The layers and arrays in the files that Keras 2 and 3 save: .keras, which is a zip, and .h5.

Keras is not involved, so nothing in a file is ever executed.
"""

import io
import json
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any, NamedTuple

import h5py
import numpy as np

from playground.errors import PlaygroundError
from playground.experiment.layers import Shape
from playground.experiment.settings import printable
from playground.locale import Message

Config = dict[str, Any]
NOTES = "playground.json"  # our own entry in the archive, which Keras passes over
FORMAT = 2  # of those notes
MAX_JSON_BYTES, MAX_WEIGHT_BYTES = 2_000_000, 200_000_000
MAX_NOTES_BYTES = 10_000_000  # they name every category
MAX_PATHS = 5000
MODELS = ("Sequential", "Functional", "Model")


class Place(NamedTuple):
    """A layer within its model."""

    name: str  # .h5 files keep its arrays under this
    folder: str  # .keras files under its class's name, counting up: dense, dense_1


@dataclass(frozen=True)
class SavedLayer:
    kind: str
    config: Config
    read: Callable[[int, str, Shape], np.ndarray]  # an array by number and name, if of this shape
    skips_from: str = ""  # the layer whose output it gets as well as the last one's


@dataclass(frozen=True)
class SavedModel:
    layers: list[SavedLayer]  # with those of any nested model in its place
    batch_shape: list[int | None] | None
    keras_version: tuple[int, ...]
    notes: Config | None


def require(condition: object, reason: Message) -> None:
    if not condition:
        raise PlaygroundError(reason.key, **dict(reason.values))


@contextmanager
def blaming(kind: str, config: Config) -> Iterator[None]:
    try:
        yield
    except PlaygroundError as error:
        raise PlaygroundError(
            "The layer {name!r} ({kind}) cannot be opened. {reason} "
            "Remove or replace it, and save the model again.",
            name=str(config["name"])[:60],
            kind=printable(kind)[:40],
            reason=error.message,
        ) from None


def is_stock(entry: Config) -> bool:
    """In .h5 files nothing has a module, and only the name of its class tells."""
    return str(entry.get("module", "keras")).split(".")[0] in ("keras", "tf_keras", "tensorflow")


@contextmanager
def saved_model(file: Path | IO[bytes]) -> Iterator[SavedModel]:
    """The content tells the format: early versions of Keras 2 wrote HDF5 under the name .keras."""
    if not zipfile.is_zipfile(file):
        with h5py.File(file) as stored:
            if "model_config" not in stored.attrs:
                raise PlaygroundError(
                    "It holds weights, but no network. Save it with model.save, not save_weights."
                )
            model = _json(_text(stored, "model_config"))
            version = _text(stored, "keras_version")
            yield _described(model, _Arrays(stored).by_name, version, None)
        return
    with zipfile.ZipFile(file) as archive:
        model, metadata, notes = (
            _json(_entry(archive, name, MAX_JSON_BYTES)) if name in archive.namelist() else None
            for name in ("config.json", "metadata.json", NOTES)
        )
        if notes and notes["format"] > FORMAT:
            raise PlaygroundError("It is from a newer Neural Playground. Upgrade to open it.")
        weights = _entry(archive, "model.weights.h5", MAX_WEIGHT_BYTES)
    with h5py.File(io.BytesIO(weights)) as stored:
        version = (metadata or {}).get("keras_version", "")
        yield _described(model, _Arrays(stored).by_number, version, notes)


@contextmanager
def own_model(file: Path | IO[bytes]) -> Iterator[tuple[Config, "_Arrays"] | None]:
    """The notes and arrays of a file whose notes tell all of its network, as since format 2."""
    if not zipfile.is_zipfile(file):
        yield None
        return
    with zipfile.ZipFile(file) as archive:
        has_notes = NOTES in archive.namelist()
        notes = _json(_entry(archive, NOTES, MAX_NOTES_BYTES)) if has_notes else {}
        if notes.get("format") != FORMAT:
            yield None
            return
        weights = _entry(archive, "model.weights.h5", MAX_WEIGHT_BYTES)
    with h5py.File(io.BytesIO(weights)) as stored:
        yield notes, _Arrays(stored)


def _entry(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    if archive.getinfo(name).file_size > limit:
        raise PlaygroundError(
            "Its {part} is over {limit:.0f} MB. Use a smaller model.", part=name, limit=limit / 1e6
        )
    with archive.open(name) as entry:
        return entry.read(limit)


def _text(stored: h5py.File, attribute: str) -> str:
    if stored.attrs.get_id(attribute).shape != ():
        raise ValueError(attribute)
    value = stored.attrs[attribute]
    return (value.decode() if isinstance(value, bytes) else value)[:MAX_JSON_BYTES]


def _json(text: str | bytes) -> Any:
    def unwrapped(entry: Config) -> Any:
        if entry.get("class_name") == "__tuple__":
            return entry.get("items", entry.get("config"))
        if entry.get("class_name") in ("__numpy__", "__tensor__"):
            return entry["config"]["value"]
        return entry

    return json.loads(text, object_hook=unwrapped)


def _described(
    model: Any, read: Callable[..., np.ndarray], version: str, notes: Config | None
) -> SavedModel:
    if model["class_name"] not in MODELS or not is_stock(model):
        raise PlaygroundError("It is a custom kind of model. Build it with keras.Sequential.")
    if isinstance(model["config"], list):  # as Sequential was saved until Keras 2.2
        model = model | {"config": {"layers": model["config"]}}
    layers = list(_layers(model, read, ()))
    first = layers[0].config
    shape = first.get("batch_shape") or first.get("batch_input_shape")
    numbers = tuple(map(int, re.findall(r"\d+", version)[:2]))
    return SavedModel(layers, shape or model["config"].get("build_input_shape"), numbers, notes)


def _layers(
    model: Config, read: Callable[..., np.ndarray], within: tuple[Place, ...]
) -> Iterator[SavedLayer]:
    entries, seen = model["config"]["layers"], Counter[str]()
    for number, entry in enumerate(entries):
        kind, config = entry["class_name"], entry["config"]
        skips_from = ""
        with blaming(kind, config):
            require(is_stock(entry), Message("It is a custom layer."))
            if model["class_name"] != "Sequential" and number > 0:
                skips_from = _check_call(
                    entry["inbound_nodes"], entries[number - 1]["config"]["name"]
                )
        folder = re.sub("(?<=[a-z])(?=[A-Z][a-z])", "_", kind).lower()
        place = Place(config["name"], f"{folder}_{seen[folder]}" if seen[folder] else folder)
        seen[folder] += 1
        if kind in MODELS:
            yield from _layers(entry, read, (*within, place))
        else:
            yield SavedLayer(kind, config, partial(read, (*within, place)), skips_from)
    if np.size(model["config"].get("output_layers", ())) > 3:  # each is a name and two numbers
        raise PlaygroundError("It has several outputs. Save a model with only one.")


def _check_call(nodes: list[Any], previous: str) -> str:
    """Returns the name of the other layer that it reads, if there is one."""
    match nodes:
        case [{"args": [given], "kwargs": options}]:
            tensors = given if isinstance(given, list) else [given]
            sources = [each["config"]["keras_history"][0] for each in tensors]
        case [[[_, _, _, options], *_] as given]:  # Keras 2
            sources = [each[0] for each in given]
        case _:
            sources, options = [], {}
    require(
        previous in sources and len(set(sources)) == len(sources) <= 2,
        Message("It is not in one simple chain. A skip connection can have no layers on it."),
    )
    require(not options.get("training"), Message("It is always called with training=True."))
    return next((each for each in sources if each != previous), "")


class _Arrays:
    def __init__(self, stored: h5py.File) -> None:
        self._stored = stored
        self._paths: list[str] = []
        # HDF5 can point into other files on this computer. A visit follows no such link.
        stored.visit(self._note)

    def _note(self, path: str) -> bool | None:
        self._paths.append(path)
        return len(self._paths) > MAX_PATHS or None  # any other answer than None ends the visit

    def by_number(
        self, places: tuple[Place, ...], number: int, name: str, shape: Shape
    ) -> np.ndarray:
        wanted = "".join(f"layers/{place.folder}/" for place in places) + f"vars/{number}"
        # Keras 2 had another name for the list of layers, and wrote backslashes on Windows.
        return self._read(
            shape,
            lambda path: (
                path.replace("\\", "/").replace("_layer_checkpoint_dependencies", "layers")
                == wanted
            ),
        )

    def by_name(
        self, places: tuple[Place, ...], number: int, name: str, shape: Shape
    ) -> np.ndarray:
        start = f"model_weights/{places[0].name}/"
        end = f"/{places[-1].name}/{name}" if len(places) > 1 else f"/{name}"
        return self._read(
            shape, lambda path: path.startswith(start) and path.removesuffix(":0").endswith(end)
        )

    def of_layer(self, layer: str, number: int, shape: Shape) -> np.ndarray:
        """Keras notes a layer's name beside its arrays."""
        return self._read(shape, f"{self._folders[layer]}/{number}".__eq__)

    @cached_property
    def _folders(self) -> dict[str, str]:
        folders = (path for path in self._paths if path.endswith("/vars"))
        return {str(self._stored[path].attrs.get("name")): path for path in folders}

    def _read(self, shape: Shape, is_wanted: Callable[[str], bool]) -> np.ndarray:
        (path,) = filter(is_wanted, self._paths)
        node = self._stored[path]
        # A compressed chunk can be of any size, and the other two are kept in other files.
        if node.shape != shape or node.chunks or node.external or node.is_virtual:
            raise ValueError(path)
        if node.dtype == "V2":  # bfloat16, which is the upper half of a float32
            return (node[...].view("<u2").astype(np.uint32) << 16).view(np.float32)
        if node.dtype.kind != "f":
            raise ValueError(path)
        return np.array(node, np.float32)
