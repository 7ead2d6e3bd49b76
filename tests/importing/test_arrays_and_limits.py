import gzip
import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from playground import limits
from playground.data import importing
from playground.data.catalog import data_set
from playground.data.importing import Options, archives, labels
from playground.data.splits import split
from playground.errors import PlaygroundError
from playground.experiment import Data
from tests.importing.files import DIGITS, IRIS, PIXELS, answers, npz, photo, read, zipped
from tests.pictures import on_paper, written
from tests.support import command
from tests.test_data import idx


def test_arrays_of_dark_handwriting_are_turned_light_on_dark_like_drawings():
    table = (16 - PIXELS).assign(label=DIGITS.labels).to_csv(index=False)
    assert np.array_equal(read(table, ink=True).samples.inputs, DIGITS.inputs)


def test_npz_and_idx_give_the_same_data():
    arrays = {
        "x_train": DIGITS.inputs[:150, ..., 0],
        "y_train": DIGITS.labels[:150],
        "x_test": DIGITS.inputs[150:, ..., 0],
        "y_test": DIGITS.labels[150:],
    }
    content = io.BytesIO()
    np.savez(content, **arrays)
    names = [
        "train-images-idx3-ubyte.gz",
        "train-labels-idx1-ubyte",
        "t10k-images.idx3-ubyte",
        "t10k-labels-idx1-ubyte.gz",
    ]
    files = [
        (name, gzip.compress(idx(a)) if name.endswith("gz") else idx(a))
        for name, a in zip(names, arrays.values(), strict=True)
    ]
    for found in read(content.getvalue(), "a.npz"), importing.read(files, Options()):
        assert np.array_equal(found.samples.inputs, DIGITS.inputs) and found.is_test.sum() == 50
        assert np.array_equal(found.samples.labels, DIGITS.labels)
    with pytest.raises(PlaygroundError, match="no test labels"):
        importing.read(files[:3], Options())


@pytest.mark.parametrize("suffix", ["npz", "npy"])
def test_an_array_in_each_file(suffix):
    def saved(array):
        np.save(content := io.BytesIO(), array)
        return npz(array) if suffix == "npz" else content.getvalue()

    train, test = DIGITS[:150][DIGITS.labels[:150] != 8], DIGITS[150:]
    files = [
        (f"set-{part}-{what}.{suffix}", saved(array))
        for part, samples in (("train", train), ("test", test))
        for what, array in (("imgs", samples.inputs[..., 0]), ("labels", samples.labels))
    ]
    found = importing.read([*files, ("classmap.csv", b"0,a")], Options())
    assert np.array_equal(found.samples.inputs, (train + test).inputs)
    assert np.array_equal(found.samples.labels, (train + test).labels)
    assert found.is_test.sum() == 50 and found.summary().endswith("never learned: 8.")


def test_emnist_is_turned_upright_and_the_user_has_the_last_word():
    on_its_side = DIGITS.inputs[..., 0].swapaxes(1, 2)
    table = pd.DataFrame(np.column_stack([DIGITS.labels, on_its_side.reshape(-1, 64)]))

    def as_idx(name, **options):
        files = {"images-idx3": on_its_side, "labels-idx1": DIGITS.labels}
        given = [(f"{name}-{what}-ubyte", idx(array)) for what, array in files.items()]
        return importing.read(given, Options(**options))

    for found in (
        as_idx("emnist-train"),
        as_idx("train", orientation="transposed"),
        read(table.to_csv(index=False, header=False), "emnist-digits.csv"),
    ):
        assert np.array_equal(found.samples.inputs, DIGITS.inputs)
        assert answers(found)["orientation"] == "transposed"
    for found in as_idx("train"), as_idx("emnist-train", orientation="upright"):
        assert np.array_equal(found.samples.inputs[..., 0], on_its_side)


def test_pickles_are_not_read():
    content = io.BytesIO()
    np.savez(content, x_train=np.array([{}]), y_train=[1])
    with pytest.raises(PlaygroundError, match="Python objects"):
        read(content.getvalue(), "a.npz")


def test_sizes_that_files_claim_are_refused_before_they_are_read():
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "|u1", "fortran_order": False, "shape": (10**9, 28, 28)}
    )
    huge_idx = b"\0\0\x08\x03" + np.array([10**9, 28, 28], ">u4").tobytes()
    for content, name in (
        (zipped({"x_train.npy": header.getvalue()}), "a.npz"),
        (huge_idx, "train-images-idx3-ubyte"),
    ):
        with pytest.raises(PlaygroundError, match="the limit is 1,000 MB"):
            read(content, name)


@pytest.mark.parametrize(
    ("module", "limit"),
    [
        (archives, "MAX_FILES"),
        (archives, "MAX_BYTES"),
        (limits, "unpacked_bytes"),
        (labels, "MAX_CLASSES"),
        (limits, "sample_bytes"),
    ],
)
def test_each_limit_holds(monkeypatch, module, limit):
    content = zipped({f"{label}/{n}.png": photo("red") for label in "abc" for n in range(3)})
    if module is limits:
        monkeypatch.setattr(limits, "ALONE", replace(limits.ALONE, **{limit: 2}))
    else:
        monkeypatch.setattr(module, limit, 2)
    with pytest.raises(PlaygroundError, match="the limit"):
        read(content, "a.zip")


def test_stored_data_is_split_by_class_and_by_seed(home):
    name = read(IRIS[:120].to_csv(index=False)).store("Irises")
    assert name == read(IRIS[:120].to_csv(index=False, sep=";")).store("Again")
    data = Data(name=name, validation_share=0.25)
    splits = split(data, 0)
    assert [np.bincount(each.labels).tolist() for each in vars(splits).values()] == [
        [30, 30, 12],
        [10, 10, 4],
        [10, 10, 4],
    ]
    assert not np.array_equal(splits.validation.inputs, split(data, 1).validation.inputs)
    assert data_set(data).title == "Again"


def test_own_handwriting_from_folder_to_a_model_that_works_on_another_computer(
    home, tmp_path, monkeypatch
):
    for digit, name in ("2", "zwei"), ("7", "七"):
        (tmp_path / "set" / name).mkdir(parents=True)
        for n in range(10):
            on_paper(written(digit, height=60 + 12 * n, pen=3 + n)).save(
                tmp_path / "set" / name / f"{n}.png"
            )
    done = command(
        "train", "mlp-100", "--data", "set", "--ink", "--out", "m.keras", "--json", cwd=tmp_path
    )
    assert (
        json.loads(done.stdout)["test_accuracy"] == 1 and "20 grey images of 28×28" in done.stderr
    )
    monkeypatch.setenv("PLAYGROUND_HOME", str(tmp_path / "elsewhere"))
    assert command("predict", "m.keras", "set/七/3.png", cwd=tmp_path).stdout.startswith(
        "set/七/3.png: 七"
    )
    assert json.loads(command("evaluate", "m.keras", "set", "--json", cwd=tmp_path).stdout)[
        "confusion"
    ] == [[2, 0], [0, 2]]
