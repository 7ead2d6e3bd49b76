import os
import sys

import numpy as np
import pytest

from playground.data import importing, user_datasets
from playground.data.importing import Options, QuestionError
from playground.data.importing.encodings import ENCODINGS
from tests.importing.files import CSV, PIXELS, answers, folders, npz, read, zipped, zipped_in


def table(header, *classes):
    return f"{header}\n" + "".join(f"{n}.5,{name}\n" for n in range(5) for name in classes)


@pytest.mark.parametrize(
    ("encoding", "classes"),
    [
        ("cp932", "いす ソファ ソース"),  # the second byte of ソ is a backslash
        ("cp932", "ア カ ヂ ナ"),  # those of ア and ヂ are A and a
        ("cp932", "いぬ ねこ"),
        ("cp437", "Birnen Äpfel"),
        ("cp866", "кошки собаки"),
        ("utf-8", "y é"),
    ],
)
@pytest.mark.parametrize("separator", "/\\")
def test_a_zips_undeclared_names(encoding, classes, separator):
    files = {name.replace("/", separator): each for name, each in folders(*classes.split()).items()}
    found = read(zipped_in(encoding, files), "a.zip")
    assert found.classes == tuple(classes.split()) and found.encoding in ENCODINGS


@pytest.mark.parametrize("encoding", [each for each in ENCODINGS if each != "utf-8"])
def test_no_encoding_however_wrong_joins_two_classes(encoding):
    names = ["アアア", "ヂヂヂ", "あく", "くあ", "いあ", "いく", "ア" * 40 + "あ", "ア" * 40 + "い"]
    found = read(zipped_in("cp932", folders(*names)), "a.zip", encoding=encoding)
    assert len(set(found.classes)) == len(names)


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems allow no such names.")
def test_names_on_disk_that_are_not_utf_8(tmp_path, home):
    root = tmp_path / os.fsdecode(b"\xffset")
    for name, content in (folders("いぬ", "ねこ") | {"ねこ/メモ.txt": b""}).items():
        path = root / os.fsdecode(name.encode("cp932"))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    found = importing.read(root, Options())
    assert found.classes == ("いぬ", "ねこ") and found.left_out[0][0] == "ねこ/メモ.txt"
    assert user_datasets.load(found.store(root.name)).title == "?set"


@pytest.mark.parametrize(
    ("encoding", "header", "classes"),
    [
        ("cp932", "重さ,種類", "みかん りんご"),
        ("cp1252", "Größe,Art", "Birne Äpfel"),
        ("utf-8", "a,b", "y é"),
    ],
)
def test_a_tables_text(encoding, header, classes):
    found = read(table(header, *classes.split()).encode(encoding))
    assert (*found.data_set().feature_names, found.label) == tuple(header.split(","))
    assert (found.classes, found.encoding) == (tuple(classes.split()), encoding)


def test_the_guess_can_be_corrected_from_how_each_choice_reads():
    content = table("masa,gatunek", "łoś", "żółw").encode("cp1250")
    choices = read(content).questions[0].choices
    [right] = [encoding for encoding, text in choices.items() if "łoś żółw" in str(text)]
    assert read(content, encoding=right).classes == ("łoś", "żółw")
    with pytest.raises(QuestionError, match="Not all of its text") as caught:
        read(content, encoding="UTF8")
    assert answers(caught.value) == {"encoding": "utf-8"}
    for unknown in "klingon", "zip":
        with pytest.raises(QuestionError, match="There is no encoding"):
            read(content, encoding=unknown)


def test_the_encoding_is_of_no_account_in_ascii_or_where_it_is_declared():
    text = table("a,b", "é", "y")
    for content in CSV, text.encode("utf-8-sig"), text.encode("utf-16"):
        assert read(content, encoding="cp932").encoding is None
    assert read(zipped(folders("é", "y")), "a.zip").encoding is None


def test_text_that_comes_late_in_a_table_of_pixels():
    late = PIXELS.assign(label="みかん")[:30].to_csv(index=False, header=False)
    rows = PIXELS.to_csv(index=False, header=False) * 70
    assert read((rows + late).encode("cp932"), label="1").classes[-1] == "みかん"


def test_an_arrays_labels_as_bytes():
    labels = np.array([name.encode("cp932") for name in ("いぬ", "ねこ")] * 5)
    assert read(npz(x_train=np.eye(10), y_train=labels), "a.npz").classes == ("いぬ", "ねこ")
