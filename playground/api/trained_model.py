"""A model, as the API hands it out."""

import os
import tempfile
from copy import copy
from pathlib import Path
from typing import Any

import numpy as np

from playground import exports
from playground.api import display, evaluation, processes
from playground.api.data import DataSource
from playground.data.dataset import DataSet
from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.paths import replacing
from playground.runs.run import Run
from playground.workers import rpc

AnyPath = str | os.PathLike[str]


class TrainedModel:
    def __init__(self, run: Run) -> None:
        self._run = copy(run)  # as it is now, should it be resumed
        self._model = self._run.latest()

    @property
    def classes(self) -> tuple[str, ...]:
        return self._model.data_set.classes

    @property
    def input_shape(self) -> tuple[int, ...]:
        return self._model.data_set.shape

    @property
    def experiment(self) -> Experiment:
        return self._model.experiment

    def predict(self, x: Any) -> np.ndarray:
        """From raw values, a row of probabilities for each sample, in the order of `classes`."""
        inputs = _as_inputs(x, self._model.data_set)
        if not len(inputs):
            return np.zeros((0, len(self.classes)), np.float32)
        return processes.predictor().call(rpc.probabilities, self._model, inputs)

    def predict_picture(self, file: AnyPath) -> np.ndarray:
        """A row of probabilities for each digit in it."""
        return self.predict(self.prepare_picture(file))

    def prepare_picture(self, file: AnyPath) -> np.ndarray:
        """As on the Draw page: a sample for each digit in it."""
        processes.predictor()  # Keras starts while the picture is prepared
        from playground.data.preprocessing.images import open_picture, prepare  # slow to import

        if not (found := prepare(open_picture(Path(file)), self._model.data_set)):
            raise PlaygroundError("There is no ink in it. Use a darker pen, or more light.")
        return np.stack([each.pixels for each in found])

    def evaluate(self, data: DataSource | None = None, **options: Any) -> evaluation.Evaluation:
        """On the test split of data that has one, or else on all of it. By default, its own."""
        return evaluation.evaluate(self._model, data, **options)

    def to_keras(self) -> Any:
        """Stock Keras layers. This alone imports Keras into the caller's process."""
        import keras

        with tempfile.TemporaryDirectory() as folder:
            return keras.saving.load_model(self.save(Path(folder) / "model.keras"))

    def save(self, path: AnyPath) -> Path:
        check_destination(path := Path(path))
        return _write(path, processes.predictor().call(rpc.keras_file, self._model))

    def export(self, format: str, path: AnyPath) -> list[Path]:
        """Returns the files that it wrote."""
        chosen, out = exports.format_named(format), Path(path)
        if out.is_dir() or (format == "web" and out.suffix not in (".html", ".zip")):
            out.mkdir(exist_ok=True)
            out /= chosen.file_name(self._run)
        if out.suffix == ".zip":
            files = {out.name: exports.zipped(chosen.make(self._run, chosen.file_name(self._run)))}
        else:
            files = chosen.make(self._run, out.name)
        return [_write(out.with_name(name), content) for name, content in files.items()]

    def __repr__(self) -> str:
        return f"<{display.summary(self._run)}>"

    def _repr_html_(self) -> str:
        run = self._run
        if run.is_over and run.test_accuracy is None and self._model.data_set.is_here:
            run.test_accuracy = self.evaluate().accuracy  # it came from a file
        return display.card(run, with_curves=False)


def check_destination(path: Path) -> None:
    if path.suffix != ".keras" or path.is_dir():
        raise PlaygroundError(
            "A model's file must end in .keras, and {path} does not. Rename it.", path=str(path)
        )
    if not os.access(path.parent, os.W_OK) or not path.parent.is_dir():
        raise PlaygroundError(
            "Cannot write in {folder}. Make that folder, or pick another.", folder=str(path.parent)
        )


def _write(path: Path, content: bytes) -> Path:
    try:
        with replacing(path) as draft:
            draft.write_bytes(content)
    except OSError as error:
        raise PlaygroundError(
            "Cannot write {path}: {reason}. Pick another place.",
            path=str(path),
            reason=error.strerror,
        ) from None
    return path


def _as_inputs(x: Any, source: DataSet) -> np.ndarray:
    """One sample or many. Images may be flat, and grey ones may lack their last axis."""
    if hasattr(x, "columns") and not source.is_image:
        x = _by_name(x, source.features)
    try:
        inputs = np.asarray(x, np.float32)
    except (ValueError, TypeError):
        raise PlaygroundError("The samples are not all numbers. Give an array of them.") from None
    shape = source.shape
    forms = [shape, (int(np.prod(shape)),), *([shape[:-1]] if shape[2:] == (1,) else [])]
    if inputs.shape not in forms and inputs.shape[1:] not in forms:
        raise PlaygroundError(
            "The samples have the shape {shape}, and the model takes {own} for each. Reshape them.",
            shape=str(inputs.shape),
            own=str(shape),
        )
    if not np.isfinite(inputs).all():
        raise PlaygroundError("Some values are missing or infinite. Fill them in.")
    is_scaled = inputs.max(initial=0) <= 1 < source.brightest and (inputs % 1).any()
    if source.is_image and is_scaled:
        raise PlaygroundError(
            "The images seem to be scaled from 0 to 1, and the model takes 0 to {brightest}. "
            "Multiply them by {brightest}.",
            brightest=source.brightest,
        )
    return inputs.reshape(-1, *shape)


def _by_name(table: Any, features: tuple[str, ...]) -> Any:
    """In any order, and among other columns. A table with none of the names is taken as it is."""
    columns = {str(name): name for name in table.columns}
    missing = [name for name in features if name not in columns]
    if len(missing) == len(features):
        return table
    if missing:
        raise PlaygroundError("The table has no column {name!r}. Add it.", name=missing[0])
    return table[[columns[name] for name in features]]
