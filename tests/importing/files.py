"""Small tables, and ways to hand them to the importer."""

import io
import zipfile

import pandas as pd
from PIL import Image
from sklearn.datasets import load_iris

from playground.data import importing
from playground.data.builtin.images import small_digits
from playground.data.importing import Options
from tests.pictures import saved

FLOWERS = load_iris()
IRIS = pd.DataFrame(
    FLOWERS.data, columns=["sepal length", "sepal width", "petal length", "petal width"]
)
IRIS["species"] = FLOWERS.target_names[FLOWERS.target]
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


def photo(colour, size=(50, 40), format="PNG"):
    return saved(Image.new("RGB", size, colour), format).read()
