"""A model, as the API hands it out."""

import math
import os
import tempfile
from copy import copy
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from playground import exports
from playground.analysis.rows import remarks
from playground.api import display, evaluation, processes
from playground.api.data import DataSource, read_rows
from playground.data.dataset import DataSet
from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.experiment.task import Task
from playground.exports.answered_rows import answered
from playground.locale import in_english
from playground.model.model import Model
from playground.paths import replacing
from playground.runs.run import Run
from playground.workers import rpc

if TYPE_CHECKING:
    import pandas as pd

    from playground.data.importing import NewRows

AnyPath = str | os.PathLike[str]


class TrainedModel:
    def __init__(self, run: Run) -> None:
        self._run = copy(run)  # as it is now, should it be resumed
        self._model = self._run.latest()

    @property
    def classes(self) -> tuple[str, ...]:
        return self._model.data_set.classes

    @property
    def task(self) -> Task:
        return self._model.task

    @property
    def features(self) -> dict[str, tuple[str, ...]]:
        """A table's columns in order, each with its categories, if it has any."""
        return {each.name: each.categories for each in self._model.data_set.features}

    @property
    def input_shape(self) -> tuple[int, ...]:
        return self._model.data_set.shape

    @property
    def experiment(self) -> Experiment:
        return self._model.experiment

    def predict(self, x: Any) -> np.ndarray:
        """From raw values: each sample's value, picture, or probabilities of the `classes`."""
        inputs = _as_inputs(x, self._model.data_set)
        display.tell(*dict.fromkeys(chain(*remarks(self._model, inputs))))
        outputs = self._outputs(inputs)
        return outputs if self.classes else self.task.answers(outputs)

    def predict_table(self, table: Any, **options: Any) -> "pd.DataFrame":
        """A file or a DataFrame, with a prediction and any remarks added to each row."""
        return answered(self._model, *self._answer(table, options))

    def predict_rows(self, table: Any, **options: Any) -> list[dict[str, Any]]:
        """The same, as `playground predict --json` gives it."""
        rows, outputs = self._answer(table, options)
        return [
            self.task.as_json(each) | ({"remarks": [*map(in_english, said)]} if said else {})
            for each, said in zip(outputs, remarks(self._model, rows.samples), strict=True)
        ]

    def predict_picture(self, file: AnyPath) -> np.ndarray:
        """A prediction for each digit in it."""
        return self.predict(self.prepare_picture(file))

    def prepare_picture(self, file: AnyPath) -> np.ndarray:
        """As on the Draw page: a sample for each digit in it."""
        processes.predictor()  # Keras starts while the picture is prepared
        from playground.data.preprocessing.images import open_picture, prepare  # slow to import

        if not (found := prepare(open_picture(Path(file)), self._model.data_set)):
            raise PlaygroundError("There is no ink in it. Use a darker pen, or more light.")
        return np.stack([each.pixels for each in found])

    def encode(self, x: Any) -> np.ndarray:
        """An autoencoder's code of two numbers, for each picture."""
        return processes.predictor().call(
            rpc.encode, self._with_code(), _as_inputs(x, self._model.data_set)
        )

    def decode(self, codes: Any) -> np.ndarray:
        """The picture that it draws from each such code."""
        if (pairs := np.asarray(codes, np.float32)).shape[1:] != (2,):
            raise PlaygroundError("Give a list of codes, each of two numbers: [[0, 0]].")
        return self.task.answers(processes.predictor().call(rpc.decode, self._with_code(), pairs))

    def fool(self, x: Any, wanted: str, strength: float = 0.15) -> np.ndarray:
        """Each picture, changed towards that class by at most this share of the brightest value."""
        model, ask = self._model, processes.predictor().call
        if not (self.classes and model.data_set.is_image) or model.architecture.backbone:
            raise PlaygroundError(
                "Fooling it is for networks that classify pictures, with no pretrained backbone."
            )
        if str(wanted) not in self.classes or not 0 < strength <= 1:
            raise PlaygroundError("Give one of the model's classes, and a strength from 0 to 1.")
        aim = self.classes.index(str(wanted)), strength * model.data_set.brightest
        return np.array(
            [ask(rpc.fooled, model, each, *aim) for each in _as_inputs(x, model.data_set)]
        )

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
        return write(path, processes.predictor().call(rpc.keras_file, self._model))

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
        return [write(out.with_name(name), content) for name, content in files.items()]

    def _with_code(self) -> Model:
        if not self._model.architecture.code:
            raise PlaygroundError("It has no code. Train an autoencoder with a layer of two units.")
        return self._model

    def _answer(self, table: Any, options: dict[str, Any]) -> tuple["NewRows", np.ndarray]:
        processes.predictor()  # Keras starts while the table is read
        rows = read_rows(table, self._model.data_set, **options)
        return rows, self._outputs(_as_inputs(rows.samples, self._model.data_set))

    def _outputs(self, inputs: np.ndarray) -> np.ndarray:
        if not len(inputs):
            return np.zeros(
                (0, math.prod(self._model.architecture.stages[-1].output_shape)), np.float32
            )
        return processes.predictor().call(rpc.predict, self._model, inputs)

    def __repr__(self) -> str:
        return f"<{display.summary(self._run)}>"

    def _repr_html_(self) -> str:
        run = self._run
        if run.is_over and run.test_score is None and self._model.data_set.is_here:
            run.test_score = getattr(self.evaluate(), self.task.metric.name)  # it is from a file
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


def write(path: Path, content: bytes) -> Path:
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
    if hasattr(x, "columns") and source.features and len(x):
        is_named = any(str(name) in source.feature_names for name in x.columns)
        if is_named or x.select_dtypes("number").shape != x.shape or x.shape[1:] != source.shape:
            return read_rows(x, source).samples
    try:
        inputs = np.asarray(x, np.float32)
    except (ValueError, TypeError):
        raise PlaygroundError(
            "The samples are not all numbers. Give an array, or a DataFrame."
        ) from None
    shape = source.shape
    forms = [shape, (int(np.prod(shape)),), *([shape[:-1]] if shape[2:] == (1,) else [])]
    if inputs.shape not in forms and inputs.shape[1:] not in forms:
        raise PlaygroundError(
            "The samples have the shape {shape}, and the model takes {own} for each. Reshape them.",
            shape=str(inputs.shape),
            own=str(shape),
        )
    if np.isinf(inputs).any() or (source.is_image and np.isnan(inputs).any()):
        raise PlaygroundError("Some values are missing or infinite. Fill them in.")
    is_scaled = inputs.max(initial=0) <= 1 < source.brightest and (inputs % 1).any()
    if source.is_image and is_scaled:
        raise PlaygroundError(
            "The images seem to be scaled from 0 to 1, and the model takes 0 to {brightest}. "
            "Multiply them by {brightest}.",
            brightest=source.brightest,
        )
    return inputs.reshape(-1, *shape)
