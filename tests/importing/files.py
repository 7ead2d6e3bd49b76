"""Small tables, and ways to hand them to the importer."""

import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from sklearn.datasets import load_iris

import playground.data.builtin
from playground.data import importing
from playground.data.builtin import shapes
from playground.data.builtin.images import small_digits
from playground.data.importing import Options
from tests.pictures import saved

BUILT_IN = Path(playground.data.builtin.__file__).parent
FLOWERS = load_iris()
IRIS = pd.DataFrame(
    FLOWERS.data, columns=["sepal length", "sepal width", "petal length", "petal width"]
)
IRIS["species"] = FLOWERS.target_names[FLOWERS.target]
CSV = IRIS.to_csv(index=False)
PENGUINS, CARS = (pd.read_csv(BUILT_IN / name) for name in ("penguins.csv", "mpg.csv"))
DIGITS = small_digits()[0][:200]
PIXELS = pd.DataFrame(DIGITS.inputs.reshape(-1, 64), columns=[f"pixel{n}" for n in range(64)])
PIXELS.insert(0, "label", DIGITS.labels)


def _passengers(count=400):
    """Made up, with the kinds of column that a ship's list has."""
    rng = np.random.default_rng(0)
    sex, cabin = rng.choice(["male", "female"], count), rng.integers(1, 4, count)
    survived = (rng.random(count) < 0.15 + 0.7 * (sex == "female") + 0.1 * (2 - cabin)) * 1
    columns = {
        "survived": survived,
        "name": [f"Passenger {n}" for n in range(count)],
        "class": np.array(["First", "Second", "Third"])[cabin - 1],
        "sex": sex,
        "age": np.where(rng.random(count) < 0.2, np.nan, rng.integers(1, 70, count)),
        "fare": (rng.gamma(2, 30, count) / cabin).round(2),
        "deck": rng.choice(np.array(["A", "B", None]), count),
        "alive": np.array(["no", "yes"])[survived],
        "alone": rng.random(count) < 0.6,
    }
    return pd.DataFrame(columns)


PASSENGERS = _passengers()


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


def zipped_in(encoding, files):
    """With names in an encoding that the zip does not declare, as Windows writes them."""
    names = [name.encode(encoding) for name in files]
    stand_ins = [f"<{n:0{len(name) - 2}}>" for n, name in enumerate(names)]
    content = zipped(dict(zip(stand_ins, files.values(), strict=True)))
    for stand_in, name in zip(stand_ins, names, strict=True):
        content = content.replace(stand_in.encode(), name)
    return content


def folders(*names, count=3):
    return {f"{name}/{n}.png": photo("red", (8, 8)) for name in names for n in range(count)}


def npz(*unnamed, **named):
    content = io.BytesIO()
    np.savez(content, *unnamed, **named)
    return content.getvalue()


def answers(found_or_error):
    return {question.option: question.answer for question in found_or_error.questions}


def photo(colour, size=(50, 40), format="PNG"):
    return saved(Image.new("RGB", size, colour), format).read()


def shape_photos(count, seed=7):
    """JPEG files by name, in a folder for each class."""
    made = shapes.shapes(count, seed, "any")
    return {
        f"{shapes.CLASSES[label]}/{n}.jpg": saved(Image.fromarray(pixels), "JPEG").read()
        for n, (pixels, label) in enumerate(zip(made.inputs, made.labels, strict=True))
    }
