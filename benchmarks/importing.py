"""Reading and storing the user's own data, at a usual size and at ten times that.

python -m benchmarks.importing
"""

import io
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.common import header, row
from playground.data import importing
from playground.data.builtin.images import mnist

DIGITS = mnist()[0]


def pixel_table(path, times):
    words = np.array([str(value) for value in range(256)], object)
    table = np.column_stack([DIGITS.labels, DIGITS.inputs.reshape(len(DIGITS), -1)])
    lines = "".join(",".join(words[values]) + "\n" for values in table)
    path.write_text("label," + ",".join(f"pixel{n}" for n in range(784)) + "\n" + lines * times)


def picture_zip(path, times):
    with zipfile.ZipFile(path, "w") as archive:
        for number in range(5000 * times):
            content = io.BytesIO()
            Image.fromarray(DIGITS.inputs[number, ..., 0]).save(content, "PNG")
            archive.writestr(f"{DIGITS.labels[number]}/{number}.png", content.getvalue())


def feature_table(path, times):
    rows = np.random.default_rng(0).normal(size=(20_000 * times, 10))
    table = np.column_stack([rows, rows[:, 0] > 0])
    np.savetxt(
        path,
        table,
        ["%.4f"] * 10 + ["%d"],
        ",",
        header=",".join([*"abcdefghij", "label"]),
        comments="",
    )


def wide_table(path, times):
    values = np.random.default_rng(0).normal(size=(12 * times, 16_384))
    header = ",".join(["label", *(f"gene {n}" for n in range(16_384))])
    table = np.column_stack([np.arange(len(values)) % 2, values])
    np.savetxt(path, table, ["%d"] + ["%.2f"] * 16_384, ",", header=header, comments="")


CASES = {
    "Pixel CSV, 60,000 rows": ("pixels.csv", pixel_table, "5 s"),
    "Zip of 5,000 small pictures": ("pictures.zip", picture_zip, "5 s"),
    "Feature CSV, 20,000 rows of 10": ("features.csv", feature_table, ""),
    "Feature CSV, 12 rows of 16,384": ("wide.csv", wide_table, "10 s"),
}

if __name__ == "__main__":
    header("What", "Target", "Measured", "Ten times as much")
    for title, (name, make, target) in CASES.items():
        seconds = []
        for times in 1, 10:
            with tempfile.TemporaryDirectory() as scratch:
                make(Path(scratch) / name, times)
                started = time.perf_counter()
                importing.read(Path(scratch) / name, importing.Options()).store(title)
                seconds.append(time.perf_counter() - started)
        row(title, target, f"{seconds[0]:.1f} s", f"{seconds[1] / seconds[0]:.1f}× as long")
