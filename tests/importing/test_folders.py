import pickle

import pytest

from playground.data import importing
from playground.data.importing import Options, QuestionError
from tests.importing.files import answers, folders, photo, read, zipped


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


def test_capital_and_small_letters_are_different_classes():
    found = read(zipped(folders("A", "a")), "a.zip")
    assert found.classes == ("A", "a") and not found.questions and found.encoding is None


@pytest.mark.parametrize(
    ("names", "level", "classes"),
    [
        ("project/pictures/0 project/pictures/1 project/examples", "pictures/*", "0 1"),
        ("train/a train/b predict", "train/*", "a b"),
        ("pets/a pets/b examples", "pets/*", "a b"),
        ("data/train/a data/train/b data/test/a docs", "data/*", "a b"),
        ("cat/manx cat/rex dog/pug dog/pointer", "*", "cat dog"),
    ],
)
def test_the_classes_folders_are_guessed_where_there_is_evidence(names, level, classes):
    found = read(zipped(folders(*names.split())), "a.zip")
    assert answers(found) == {"class_folders": level} and found.classes == tuple(classes.split())
    assert len(found.samples) + len(found.left_out) == 3 * len(names.split())
    assert (found.is_test is not None) == ("test" in names)


@pytest.mark.parametrize(
    ("names", "levels"),
    [
        (
            "Ann/x Ann/y Bob/x Bob/z",
            {"*": "Ann, Bob", "*/*": "x, y, z", "Ann/*": "x, y", "Bob/*": "x, z"},
        ),
        ("cat dog/pointer dog/pug", {"*": "cat, dog", "dog/*": "pointer, pug"}),
    ],
)
def test_and_are_asked_for_where_there_is_none(names, levels):
    content = zipped(folders(*names.split()))
    for wrong in None, "nonsense":
        with pytest.raises(QuestionError, match="either could be the classes") as caught:
            read(content, "a.zip", class_folders=wrong)
    [question] = pickle.loads(pickle.dumps(caught.value)).questions
    assert question.answer is None
    assert {level: str(text) for level, text in question.choices.items()} == levels
    for level, classes in levels.items():
        found = read(content, "a.zip", **{question.option: level})
        assert ", ".join(found.classes) == classes and answers(found) == {question.option: level}


def test_teachable_machines_two_forms_and_jfif():
    colours = {"Ring": "red", "Stick": "blue"}
    pictures = {
        name: {f"{n}.jfif": photo(colour, format="JPEG") for n in range(3)}
        for name, colour in colours.items()
    }
    zips = [(f"{name}-samples.zip", zipped(files)) for name, files in pictures.items()]
    project = {
        f"{name}-!-{file}": each for name in colours for file, each in pictures[name].items()
    }
    for given in zips, [("my.tm", zipped(project | {"manifest.json": "{}"}))]:
        found = importing.read(given, Options())
        assert found.classes == ("Ring", "Stick") and not found.left_out
        assert found.samples.inputs[:, 0, 0].argmax(axis=1).tolist() == [0, 0, 0, 2, 2, 2]


def test_a_zip_that_lies_among_the_folders_is_left_out():
    found = read(zipped(folders("a", "b") | {"backup.zip": zipped(folders("c"))}), "a.zip")
    assert found.classes == ("a", "b") and [what for what, _ in found.left_out] == ["backup.zip"]
