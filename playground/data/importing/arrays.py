"""NumPy's .npz and .npy, and MNIST's own IDX files."""

import gzip
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from tokenize import TokenError

import numpy as np

from playground.data.idx import read_header
from playground.data.importing.archives import Entry, in_zip
from playground.data.importing.encodings import USUAL_IN_TEXT, encoding_of
from playground.data.importing.imported_data import ImportedData, check_size
from playground.data.importing.labels import MAX_CLASSES
from playground.data.importing.orientation import upright
from playground.data.importing.questions import Reading
from playground.errors import PlaygroundError
from playground.experiment.task import Classification, Regression
from playground.locale import Message

SUFFIXES = (".npz", ".npy")
MAX_SAMPLES = 10_000_000
ARRAYS = {
    "x_train": Message("training samples"),
    "y_train": Message("training labels"),
    "x_test": Message("test samples"),
    "y_test": Message("test labels"),
}


def is_idx(entry: Entry) -> bool:
    return re.search(r"idx\d?[-_.]ubyte(\.gz)?$", entry.path.name.lower()) is not None


def read(entries: list[Entry], reading: Reading) -> ImportedData:
    arrays: dict[str, np.ndarray] = {}
    for entry in _array_files(entries):
        taken = sum(_size(each.shape, each.dtype) for each in arrays.values())
        array = _read_idx(entry, taken) if is_idx(entry) else _read_npy(entry, taken)
        key = _key(entry.path.stem.lower(), array)
        if key in arrays and not np.array_equal(arrays[key], array):
            raise PlaygroundError("It holds the files of several data sets. Give just one's.")
        arrays[key] = array
    return upright(_imported(arrays, reading), entries[0], reading).checked(reading.options)


def _array_files(entries: list[Entry]) -> Iterator[Entry]:
    """Of an .npz, the arrays with Keras's keys; or its only one, which goes by the file's name."""
    for entry in entries:
        if entry.suffix != ".npz":
            yield entry
            continue
        with in_zip(entry) as members:
            keyed = [each for each in members if each.path.stem.lower() in ARRAYS]
            if not keyed and len(members) == 1:
                keyed = [replace(members[0], path=entry.path)]
            yield from keyed


def _key(name: str, array: np.ndarray) -> str:
    if name in ARRAYS:
        return name
    is_labels = array.ndim == 1 or (array.ndim == 2 and re.search("label|(^|_)y(_|$)", name))
    is_test = re.search("t10k|test", name) and "train" not in name
    return f"{'y' if is_labels else 'x'}_{'test' if is_test else 'train'}"


def _size(shape: tuple[int, ...], dtype: np.dtype) -> int:
    """In bytes, as it will be stored."""
    return math.prod(shape) * (min(dtype.itemsize, 4) if dtype.kind in "iuf" else dtype.itemsize)


def _check_claim(shape: tuple[int, ...], dtype: np.dtype, taken: int) -> None:
    """A header may claim any size at all."""
    check_size(taken + min(_size(shape, dtype), 10**18))
    if max(shape, default=0) > MAX_SAMPLES:
        raise PlaygroundError(
            "It has over {most:,} samples or features, which is the limit. Use a part of it.",
            most=MAX_SAMPLES,
        )


def _read_idx(entry: Entry, taken: int) -> np.ndarray:
    try:
        with entry.open() as raw, gzip.open(raw) if entry.suffix == ".gz" else raw as file:
            shape = read_header(file)
            _check_claim(shape, np.dtype(np.uint8), taken)
            return np.frombuffer(file.read(math.prod(shape)), np.uint8).reshape(shape)
    except (gzip.BadGzipFile, EOFError, ValueError):
        raise PlaygroundError(
            "{name:.200} is damaged or cut short. Download it again.", name=entry.name
        ) from None


def _read_npy(entry: Entry, taken: int) -> np.ndarray:
    npy = np.lib.format
    try:
        with entry.open() as file:
            is_first = npy.read_magic(file) == (1, 0)
            header = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
            shape, _, dtype = header(file)
        _check_claim(shape, dtype, taken)
        with entry.open() as file:
            return npy.read_array(file, allow_pickle=False)
    except (ValueError, TypeError, OverflowError, SyntaxError, TokenError):
        raise PlaygroundError(
            "{name:.200} is damaged, or holds Python objects, which are not read. "
            "Save it as numbers or strings.",
            name=entry.name,
        ) from None


def _imported(arrays: dict[str, np.ndarray], reading: Reading) -> ImportedData:
    parts = [
        part for part in ("train", "test") if f"x_{part}" in arrays or f"y_{part}" in arrays
    ] or ["train"]
    for key in (f"{letter}_{part}" for part in parts for letter in "xy"):
        if key not in arrays:
            raise PlaygroundError(
                "It has no {what}. Give the files of both samples and labels, or an .npz with "
                "the keys x_train, y_train, x_test and y_test.",
                what=ARRAYS[key],
            )
    inputs, labels = (
        [tidy(arrays[f"{letter}_{part}"]) for part in parts]
        for letter, tidy in (("x", _inputs), ("y", _labels))
    )
    for part, x, y in zip(parts, inputs, labels, strict=True):
        if len(x) != len(y):
            raise PlaygroundError(
                "x_{part} has {samples:,} samples but y_{part} has {labels:,} labels. "
                "Check that they belong together.",
                part=part,
                samples=len(x),
                labels=len(y),
            )
    if len({each.shape[1:] for each in inputs}) > 1:
        raise PlaygroundError(
            "The train and test samples have different shapes. Make them the same."
        )
    is_test = (
        np.repeat([False, True], [len(each) for each in labels])
        if len(parts) > 1 and len(labels[1])
        else None
    )
    joined = np.concatenate(inputs) if inputs[1:] else inputs[0]
    names = [label for each in labels for label in each.tolist()]
    encoding = encoding_of((n for n in names if isinstance(n, bytes)), USUAL_IN_TEXT, reading)
    names = [name.decode(encoding) if isinstance(name, bytes) else name for name in names]
    task = reading.options.task or _task_for(np.concatenate(labels))
    return ImportedData.of(joined, names, reading.may_be_garbled, task, is_test=is_test)


def _task_for(labels: np.ndarray) -> str:
    is_numeric = labels.dtype.kind in "iuf"
    has_fractions = labels.dtype.kind == "f" and np.any(labels != np.round(labels))
    is_value = has_fractions or (is_numeric and len(np.unique(labels)) > MAX_CLASSES)
    return Regression.name if is_value else Classification.name


def _inputs(array: np.ndarray) -> np.ndarray:
    if array.ndim == 4 and array.shape[-1] not in (1, 3) and array.shape[1] in (1, 3):
        array = np.moveaxis(array, 1, -1)  # as PyTorch has them
    if (
        array.dtype.kind not in "biuf"
        or not (array.ndim in (2, 3) or (array.ndim == 4 and array.shape[-1] in (1, 3)))
        or 0 in array.shape[1:]
    ):
        raise PlaygroundError(
            "The samples are {kind} of shape {shape}. Give numbers: a row for each sample, or "
            "images as (count, height, width), with 1 or 3 channels last if any.",
            kind=str(array.dtype),
            shape=str(array.shape),
        )
    if (
        array.ndim == 2
        and (side := math.isqrt(array.shape[1])) >= 28
        and side**2 == array.shape[1]
        and array.min(initial=0) >= 0
    ):
        array = array.reshape(-1, side, side)  # flattened images
    return array[..., None] if array.ndim == 3 else array


def _labels(array: np.ndarray) -> np.ndarray:
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    elif _is_one_hot(array):
        array = array.argmax(axis=1)
    if array.ndim != 1 or array.dtype.kind not in "biufSU":
        raise PlaygroundError(
            "The labels cannot be read. Give one number or one name for each sample."
        )
    return array


def _is_one_hot(array: np.ndarray) -> bool:
    if array.ndim != 2 or array.dtype.kind not in "biuf" or not array.size:
        return False
    return bool(((array == 0) | (array == 1)).all() and (array.sum(axis=1) == 1).all())
