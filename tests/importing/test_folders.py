import pytest

from playground.errors import PlaygroundError
from tests.importing.files import photo, read, zipped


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
