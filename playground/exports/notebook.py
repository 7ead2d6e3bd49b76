"""The script as a notebook, which needs only Keras, NumPy and Matplotlib."""

import base64
import json
from pathlib import Path

from playground.data.catalog import data_set
from playground.experiment import Experiment
from playground.experiment.task import Classification, Reconstruction, Regression
from playground.exports.script import data_file, sections
from playground.model.model import Weights

MOST_EMBEDDED = 1_000_000  # bytes; hosted notebooks slow down with larger cells
CURVES = """\
import matplotlib.pyplot as plt

names = [name for name in history.history if not name.startswith("val_")]
for name, axes in zip(names, plt.subplots(1, len(names), figsize=(10, 3.5))[1]):
    epochs = range(1, len(history.history[name]) + 1)
    axes.plot(epochs, history.history[name], label="training")
    axes.plot(epochs, history.history["val_" + name], label="validation")
    axes.set(xlabel="epoch", ylabel=name)
    axes.legend()
plt.show()
"""
MISTAKES = {
    Classification: """\
classes = [name.replace("$", r"\\$") for name in data["classes"]]
predicted = model.predict(data["x_test"].astype("float32"), verbose=0).argmax(axis=1)
confusion = np.zeros((len(classes), len(classes)), int)
np.add.at(confusion, (data["y_test"], predicted), 1)

axes = plt.subplots(figsize=(6, 6))[1]
axes.imshow(confusion, cmap="Blues", vmax=2 * confusion.max())
for (row, column), count in np.ndenumerate(confusion):
    axes.text(column, row, count, ha="center", va="center")
axes.set(xlabel="predicted", ylabel="true")
axes.set_xticks(range(len(classes)), classes)
axes.set_yticks(range(len(classes)), classes)
plt.show()
""",
    Reconstruction: """\
pictures = split("test")[1][:10]
drawn = model.predict(pictures * data["target_scale"], verbose=0)
plt.imshow(np.vstack([np.hstack(pictures), np.hstack(drawn)]), cmap="gray")
plt.show()
""",
    Regression: """\
axes = plt.subplots(figsize=(5, 5))[1]
axes.scatter(data["y_test"], data["y_test"] + errors, s=8)
axes.axline((0, 0), slope=1, color="gray")
axes.set(xlabel="true", ylabel="predicted")
plt.show()
""",
}


def notebook_files(
    experiment: Experiment, weights: Weights, name: str, caveat: str
) -> dict[str, bytes]:
    data, stem = data_file(experiment, weights), Path(name).stem
    files = {} if len(data) <= MOST_EMBEDDED else {f"{stem}-data.npz": data}
    imports, *parts = sections(experiment)
    loading = f"# Upload the files that came with this notebook, beside it.\nstem = {stem!r}\n"
    if files:
        loading += 'data = np.load(stem + "-data.npz")\n'
    else:
        loading = loading * ("stem" in parts[0]) + (
            "import base64\nimport io\n\n"
            f'data = np.load(io.BytesIO(base64.b64decode("{base64.b64encode(data).decode()}")))\n'
        )
    cells = [
        caveat + imports,
        loading,
        *parts,
        CURVES,
        MISTAKES[type(data_set(experiment.data).task)],
    ]
    empty: dict[str, object] = {"metadata": {}, "outputs": [], "execution_count": None}
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 4,
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3"}},
        "cells": [{"cell_type": "code", "source": each.strip()} | empty for each in cells],
    }
    return {name: json.dumps(notebook, indent=1).encode(), **files}
