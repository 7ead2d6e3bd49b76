"""Readers for the built-in image sets."""

import gzip
import tarfile
from pathlib import Path

import numpy as np

from playground.data.downloads import RemoteFile
from playground.data.idx import read_header
from playground.data.samples import Samples, TrainAndTest

FASHION_CLASSES = (
    *("T-shirt", "trouser", "pullover", "dress", "coat"),
    *("sandal", "shirt", "sneaker", "bag", "boot"),
)
CIFAR_CLASSES = ("airplane", "car", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck")
_FASHION = "https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/"
FASHION_FILES = (
    RemoteFile(
        _FASHION + "train-images-idx3-ubyte.gz", 26_421_880, "8d4fb7e6c68d591d4c3dfef9ec88bf0d"
    ),
    RemoteFile(_FASHION + "train-labels-idx1-ubyte.gz", 29_515, "25c81989df183df01b3e8a0aad5dffbe"),
    RemoteFile(
        _FASHION + "t10k-images-idx3-ubyte.gz", 4_422_102, "bef4ecab320f06d8554ea6380940ec79"
    ),
    RemoteFile(_FASHION + "t10k-labels-idx1-ubyte.gz", 5_148, "bb300cfdad3c16e7a12a480ee83cd310"),
)
# Not from Keras's mirror: the archive that Keras fetches there holds pickles.
CIFAR_FILE = RemoteFile(
    "https://www.cs.toronto.edu/~kriz/cifar-10-binary.tar.gz",
    170_052_171,
    "c32a1d4ab5d03f1284b67883e8d87530",
)


def mnist() -> TrainAndTest:
    with np.load(Path(__file__).with_name("mnist.npz")) as arrays:
        return (
            Samples.of(arrays["x_train"], arrays["y_train"]),
            Samples.of(arrays["x_test"], arrays["y_test"]),
        )


def small_digits() -> TrainAndTest:
    from sklearn.datasets import load_digits  # slow to import, and the first page can do without

    digits = load_digits()
    # The test split is the same for every run, so no model has ever trained on it.
    order = np.random.default_rng(0).permutation(len(digits.target))
    samples = Samples.of(digits.images.astype(np.uint8), digits.target)[order]
    return samples[400:], samples[:400]


def fashion_mnist() -> TrainAndTest:
    arrays = [_read_idx(file.path) for file in FASHION_FILES]
    return Samples.of(*arrays[:2]), Samples.of(*arrays[2:])


def _read_idx(path: Path) -> np.ndarray:
    with gzip.open(path) as file:
        shape = read_header(file)
        return np.frombuffer(file.read(), np.uint8).reshape(shape)


def cifar10() -> TrainAndTest:
    with tarfile.open(CIFAR_FILE.path) as archive:
        batches = {
            member.name: file.read()
            for member in archive
            if member.name.endswith(".bin") and (file := archive.extractfile(member))
        }

    def read(kind: str) -> Samples:
        content = b"".join(batches[name] for name in sorted(batches) if kind in name)
        # A record is a label, then the red, green and blue planes.
        records = np.frombuffer(content, np.uint8).reshape(-1, 1 + 3 * 32 * 32)
        images = records[:, 1:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)
        return Samples.of(np.ascontiguousarray(images), records[:, 0])

    return read("data_batch"), read("test_batch")
