"""NumPy's .npz with Keras's keys, and MNIST's own IDX files."""

import gzip
import math
import re
import zipfile

import numpy as np

from playground.data.idx import read_header
from playground.data.importing.archives import Entry, in_zip
from playground.data.importing.imported_data import ImportedData, check_size
from playground.errors import PlaygroundError
from playground.locale import Message

ARRAYS = {
    "x_train": Message("training samples"),
    "y_train": Message("training labels"),
    "x_test": Message("test samples"),
    "y_test": Message("test labels"),
}


def is_idx(entry: Entry) -> bool:
    return re.search(r"idx\d?[-_.]ubyte(\.gz)?$", entry.path.name.lower()) is not None


def read_idx(entries: list[Entry]) -> ImportedData:
    arrays: dict[str, np.ndarray] = {}
    total = 0
    for entry in entries:
        try:
            with entry.open() as raw, gzip.open(raw) if entry.suffix == ".gz" else raw as file:
                shape = read_header(file)
                total += math.prod(shape)
                check_size(total)
                array = np.frombuffer(file.read(math.prod(shape)), np.uint8).reshape(shape)
        except (OSError, EOFError, ValueError):
            raise PlaygroundError(
                "{name} is damaged or cut short. Download it again.", name=entry.path.name
            ) from None
        part = "test" if re.search("t10k|test", entry.path.name.lower()) else "train"
        key = f"{'y' if array.ndim == 1 else 'x'}_{part}"
        if key in arrays and not np.array_equal(arrays[key], array):
            raise PlaygroundError(
                "It holds the IDX files of several data sets. Give just one's four."
            )
        arrays[key] = array
    return _imported(arrays)


def read_npz(entry: Entry) -> ImportedData:
    arrays: dict[str, np.ndarray] = {}
    total = 0
    with entry.open() as file, zipfile.ZipFile(file) as archive:
        for member in in_zip(archive):
            key = member.path.stem.lower()
            if key not in ("x_train", "y_train", "x_test", "y_test"):
                continue
            try:
                with member.open() as stream:  # the header first: it may claim any size at all
                    version = np.lib.format.read_magic(stream)
                    header = (
                        np.lib.format.read_array_header_1_0
                        if version == (1, 0)
                        else np.lib.format.read_array_header_2_0
                    )
                    shape, _, dtype = header(stream)
                total += math.prod(shape) * (
                    dtype.itemsize if dtype.kind in "US" else min(dtype.itemsize, 4)
                )
                check_size(total)
                with member.open() as stream:
                    arrays[key] = np.lib.format.read_array(stream, allow_pickle=False)
            except ValueError:
                raise PlaygroundError(
                    "{name} is damaged, or holds Python objects, which are not read. Save it as "
                    "numbers or strings.",
                    name=key,
                ) from None
    return _imported(arrays)


def _imported(arrays: dict[str, np.ndarray]) -> ImportedData:
    parts = [
        part for part in ("train", "test") if f"x_{part}" in arrays or f"y_{part}" in arrays
    ] or ["train"]
    for key in (f"{letter}_{part}" for part in parts for letter in "xy"):
        if key not in arrays:
            raise PlaygroundError(
                "It has no {what}. Give IDX files of both images and labels, or arrays with "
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
    joined = np.concatenate(inputs)
    features = tuple(f"feature {n + 1}" for n in range(joined.shape[1])) if joined.ndim == 2 else ()
    return ImportedData.of(joined, np.concatenate(labels), is_test=is_test, features=features)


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
    elif array.ndim == 2 and np.isin(array, (0, 1)).all() and (array.sum(axis=1) == 1).all():
        array = array.argmax(axis=1)  # one-hot
    if array.ndim != 1 or (array.dtype.kind == "f" and not (array == np.round(array)).all()):
        raise PlaygroundError(
            "The labels are not classes. Give a whole number or a name for each sample."
        )
    return np.char.decode(array, errors="replace") if array.dtype.kind == "S" else array.astype(str)
