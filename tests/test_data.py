import gzip
import hashlib
import io
import struct
import tarfile

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from playground.data.builtin import images
from playground.data.catalog import DATA_SETS, data_set
from playground.data.splits import split, split_sizes
from playground.errors import PlaygroundError
from playground.experiment import Data
from tests.support import accuracy


def idx(array):
    header = struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape)
    return header + array.astype(np.uint8).tobytes()


def test_mnist_is_the_published_one():
    train, test = images.mnist()
    arrays = train.inputs[..., 0], train.labels, test.inputs[..., 0], test.labels
    assert [hashlib.md5(idx(array)).hexdigest() for array in arrays] == [
        "6bbc9ace898e44ae57da46a324031adb",
        "a25bea736e30d166cdddb491f175f624",
        "2646ac647ad5339dbf082846283269ea",
        "27ae3e4e09519cfbb04c329615203637",
    ]


@pytest.mark.parametrize("name", [name for name, each in DATA_SETS.items() if not each.files])
@pytest.mark.parametrize("seed", [0, 2])
def test_the_splits_are_apart_and_as_described(name, seed):
    data = Data(name=name)
    splits, source = split(data, seed), data_set(data)
    training, validation, test = (
        {row.tobytes() for row in each[:].inputs} for each in vars(splits).values()
    )
    assert not (training & validation or training & test or validation & test)
    assert (len(splits.training), len(splits.validation)) == split_sizes(data)
    assert len(splits.training) + len(splits.validation) == source.size
    assert splits.test.inputs.shape[1:] == source.shape
    assert not source.classes or set(splits.test.labels) == set(range(len(source.classes)))


def test_label_noise_and_a_smaller_set_touch_only_the_training_split():
    clean = split(Data(name="digits"), 0)
    noisy = split(Data(name="digits", label_noise=0.3, training_size=200), 0)
    assert np.sum(noisy.training.labels != clean.training.labels[:200]) == 60
    assert np.array_equal(noisy.validation.labels, clean.validation.labels)
    assert np.array_equal(noisy.test.labels, clean.test.labels)


def test_the_best_possible_rule_gets_the_known_score_on_tumours():
    test = split(Data(name="tumours"), 0).test
    densities = [multivariate_normal([3 * k] * 2, k**2).pdf(test.inputs) for k in (1, 2)]
    assert accuracy(test, np.column_stack(densities)) == pytest.approx(0.937, abs=0.007)


def test_fashion_mnist_is_read_from_idx_files(home):
    pictures, labels = np.arange(3 * 784).reshape(3, 28, 28) % 251, np.array([9, 0, 4])
    arrays = pictures, labels, pictures[:1], labels[:1]
    for file, array in zip(images.FASHION_FILES, arrays, strict=True):
        file.path.write_bytes(gzip.compress(idx(array)))
    train, test = images.fashion_mnist()
    assert np.array_equal(train.inputs[..., 0], pictures)
    assert (train.labels.tolist(), test.labels.tolist()) == ([9, 0, 4], [9])


def test_cifar_is_read_from_its_binary_archive(home):
    with tarfile.open(images.CIFAR_FILE.path, "w:gz") as archive:
        for label, name in enumerate(["data_batch_2", "test_batch", "data_batch_1"]):
            record = bytes([label, 7] + [10] * 1023 + [20] * 1024 + [30] * 1024)
            entry = tarfile.TarInfo(f"cifar-10-batches-bin/{name}.bin")
            entry.size = len(record)
            archive.addfile(entry, io.BytesIO(record))
    train, test = images.cifar10()
    assert (train.labels.tolist(), test.labels.tolist()) == ([2, 0], [1])
    assert train.inputs[0, 0, :2].tolist() == [[7, 20, 30], [10, 20, 30]]


def test_a_damaged_copy_is_explained(home):
    for file in images.FASHION_FILES:
        file.path.write_text("not an archive")
    with pytest.raises(PlaygroundError, match="damaged"):
        split(Data(name="fashion-mnist"), 0)
