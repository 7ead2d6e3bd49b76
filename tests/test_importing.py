import gzip
import io
import json
import zipfile
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from sklearn.datasets import load_iris

from playground.data import importing
from playground.data.catalog import data_set
from playground.data.images import small_digits
from playground.data.importing import Options, entries, understood
from playground.data.splits import split
from playground.errors import PlaygroundError
from playground.experiment import Data
from tests.pictures import on_paper, saved, written
from tests.support import command
from tests.test_data import idx

_iris = load_iris()
IRIS = pd.DataFrame(
    _iris.data, columns=["sepal length", "sepal width", "petal length", "petal width"]
)
IRIS["species"] = _iris.target_names[_iris.target]
CSV = IRIS.to_csv(index=False)
DIGITS = small_digits()[0][:200]
PIXELS = pd.DataFrame(DIGITS.inputs.reshape(-1, 64), columns=[f"pixel{n}" for n in range(64)])
PIXELS.insert(0, "label", DIGITS.labels)


def read(content, name="table.csv", **options):
    return importing.read(
        [(name, content.encode() if isinstance(content, str) else content)], Options(**options)
    )


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, each in files.items():
            archive.writestr(name, each)
    return content.getvalue()


def as_people_save_it(table, separator, comma, mark, ending, title, gaps, header):
    text = table.to_csv(index=False, sep=separator, decimal="," if comma else ".", header=header)
    lines = text.splitlines()
    if gaps:
        lines[5:5] = ["", separator * (table.shape[1] - 1)]
        lines += ["", ""]
    return "\ufeff" * mark + ending.join([*title, *lines])


savings = {
    "separator": st.sampled_from(",;\t|"),
    "comma": st.booleans(),
    "mark": st.booleans(),
    "ending": st.sampled_from(["\n", "\r\n"]),
    "title": st.sampled_from(
        [[], ["My data"], ["Measured on 3 May, by class 7b", ""], ["", "Data;;;;"]]
    ),
    "gaps": st.booleans(),
    "header": st.booleans(),
}


@given(st.fixed_dictionaries(savings))
@settings(max_examples=80)
def test_a_feature_table_reads_the_same_however_it_was_saved(saving):
    found = read(as_people_save_it(IRIS, **saving))
    np.testing.assert_allclose(found.samples.inputs, _iris.data, rtol=1e-6)
    assert found.samples.labels.tolist() == _iris.target.tolist() and not found.left_out
    assert (found.classes, found.kind) == (tuple(_iris.target_names), "table")


@given(st.fixed_dictionaries(savings), st.booleans(), st.booleans())
@settings(max_examples=50)
def test_a_pixel_table_reads_the_same_however_it_was_saved(saving, label_last, by_place):
    table = PIXELS.copy()
    if by_place:
        table.columns = ["Label", *(f"{y + 1}x{x + 1}" for y in range(8) for x in range(8))]
    found = read(
        as_people_save_it(table.iloc[:, [*range(1, 65), 0]] if label_last else table, **saving)
    )
    assert (
        np.array_equal(found.samples.inputs, DIGITS.inputs)
        and found.samples.inputs.dtype == np.uint8
    )
    assert np.array_equal(found.samples.labels, DIGITS.labels) and found.brightest == 16


def test_a_pixel_table_may_have_a_column_of_remarks():
    found = read(PIXELS.assign(remarks="fine").to_csv(index=False))
    assert np.array_equal(found.samples.labels, DIGITS.labels)


def test_a_spreadsheet_with_a_title():
    content = io.BytesIO()
    with pd.ExcelWriter(content) as book:
        IRIS.to_excel(book, sheet_name="Flowers", startrow=2, startcol=1, index=False)
        book.sheets["Flowers"]["A1"] = "Irises"
    np.testing.assert_allclose(
        read(content.getvalue(), "Iris.XLSX").samples.inputs, _iris.data, rtol=1e-6
    )


def test_whatever_is_left_out_is_listed_with_its_reason():
    table = IRIS.astype(str).assign(notes=[f"note {n}" for n in range(150)])
    table.iloc[3, 1], table.iloc[7, 2], table.iloc[9, 4], table.iloc[11, 4] = (
        "",
        "oops",
        "",
        " SETOSA",
    )
    found = read(table.to_csv(index_label="Id"))
    assert (len(found.samples), len(found.classes), len(found.features)) == (147, 3, 4)
    assert found.left_out == [
        ("Column Id", "It only numbers the rows."),
        ("Column notes", "It holds text."),
        ("Row 5", "Its sepal width is missing, or not a number."),
        ("Row 9", "Its petal length is missing, or not a number."),
        ("Row 11", "It has no label."),
    ]


def test_two_chosen_features_make_points_in_a_plane():
    found = read(CSV, features=("Petal width", "1"), label="5")
    assert (found.kind, found.features) == ("points", ("petal width", "sepal length"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (IRIS[:50].to_csv(index=False), "only one class"),
        (IRIS[:52].to_csv(index=False), "'versicolor' has 2"),
        (IRIS.iloc[:, :4].to_csv(index=False), "No column looks like labels"),
        (PIXELS.iloc[:, 1:].to_csv(index=False), "no labels"),
        (
            IRIS.iloc[:, :4].assign(a=_iris.target, b=_iris.target).to_csv(index=False),
            "not clear which",
        ),
        ("size;kind\n" + "1.234;a\n2.500;b\n" * 4, "1.234 in row 2, size could have"),
        ("size;kind\n" + "1.5;a\n2,5;b\n" * 4, "both decimal commas"),
        (
            IRIS.assign(survived=_iris.target % 2)
            .rename(columns={"species": "sex"})
            .to_csv(index=False),
            "not clear which",
        ),
        (CSV + "1,2,3,4,5,6,7,8\n", "uneven"),
        (CSV.encode("utf-16"), "UTF-8"),
        ("", "No table"),
    ],
    ids=lambda value: value if len(value) < 35 else "",
)
def test_a_table_that_is_unusable_or_unclear_says_why(content, message):
    with pytest.raises(PlaygroundError, match=message):
        read(content)


@given(
    st.text('ab1.,;"\n -', max_size=80) | st.binary(max_size=40),
    st.sampled_from(["a.csv", "a.zip", "a.npz", "a.xlsx", "a-idx3-ubyte"]),
)
@settings(max_examples=500)
def test_rubbish_never_gives_a_traceback(content, name):
    with suppress(PlaygroundError):
        assert len(read(content, name).classes) >= 2


def photo(colour, size=(50, 40), format="PNG"):
    return saved(Image.new("RGB", size, colour), format).read()


@pytest.mark.parametrize("wrapper", ["", "My photos/", "a/b/", "../"])
def test_a_zip_of_folders(wrapper, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        f"红/{n}.{kind}": photo("red", (30 + n, 40), kind)
        for n, kind in enumerate(["PNG", "jpeg", "bmp"])
    }
    files |= {f"train/{n}.png": photo("blue") for n in range(3)}
    files |= {"红/broken.png": b"?", "notes.txt": b"", "红/.DS_Store": b"", "train/Thumbs.db": b""}
    found = read(
        zipped({wrapper + k: v for k, v in files.items()} | {"__MACOSX/红/._0.png": b""}),
        "a.zip",
        size=16,
    )
    assert found.classes == ("train", "红") and found.samples.inputs.shape == (6, 16, 16, 3)
    assert found.samples.inputs[:, 8, 8].argmax(axis=1).tolist() == [2, 2, 2, 0, 0, 0]
    assert sorted(what.rpartition("/")[2] for what, _ in found.left_out) == [
        "broken.png",
        "notes.txt",
    ]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "names",
    [("Train", "test"), ("training_set", "test_set"), ("seg_train/seg_train", "seg_test/seg_test")],
)
def test_train_and_test_folders_are_kept_apart(names):
    shades = dict(zip(names, ("black", "white"), strict=True))
    files = {
        f"set/{part}/{label}/{n}.png": photo(shade)
        for part, shade in shades.items()
        for label in "ab"
        for n in range(3)
    }
    train, test = read(zipped(files), "a.zip").split()
    assert train.inputs.shape == (6, 28, 28, 1) and (train.inputs.max(), test.inputs.min()) == (
        0,
        255,
    )


def test_capital_and_small_letters_are_different_classes_and_unclear_nesting_is_refused():
    letters = {f"{letter}/{n}.png": photo("red") for letter in "Aa" for n in range(3)}
    assert read(zipped(letters), "a.zip").classes == ("A", "a")
    nested = {
        f"{who}/{name}": content for who in ("Ann", "Bo") for name, content in letters.items()
    }
    with pytest.raises(PlaygroundError, match="either could be the classes"):
        read(zipped(nested), "a.zip")


def test_names_are_told_from_titles_units_and_row_numbers():
    rows = "".join(f"{n},{n / 7:.1f},{n % 5}.5,{'NA' if n == 9 else n % 2}\n" for n in range(20))
    found = read("Study,2024,,\nPassengerId,height,weight,class\n,cm,kg,kind\n" + rows)
    assert (found.features, found.classes) == (("height", "weight"), ("0", "1"))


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
    with pytest.raises(PlaygroundError, match="test labels is missing"):
        importing.read(files[:3], Options())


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
        (entries, "MAX_FILES"),
        (entries, "MAX_BYTES"),
        (entries, "MAX_UNPACKED_BYTES"),
        (understood, "MAX_CLASSES"),
        (understood, "MAX_SAMPLE_BYTES"),
    ],
)
def test_each_limit_holds(monkeypatch, module, limit):
    content = zipped({f"{label}/{n}.png": photo("red") for label in "abc" for n in range(3)})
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
    assert data_set(data).title == "Irises"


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
