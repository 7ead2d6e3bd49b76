"""Taking a model away. Each format gives one or more files, by name."""

import io
import re
import threading
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from playground.data.sizing import architecture_of
from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.exports.curves import curves_csv
from playground.exports.notebook import notebook_files
from playground.exports.script import caveat_for, python_files
from playground.exports.web import web_files
from playground.locale import Message, Text, in_english
from playground.model.model import Model, Weights
from playground.runs.run import Run
from playground.workers import rpc
from playground.workers.process_executor import CPU_ONLY, ProcessExecutor

Files = dict[str, bytes]
_converting = threading.Lock()  # one at a time, or a class could fill the memory with converters


@dataclass(frozen=True)
class Format:
    description: Message
    make: Callable[[Run, str], Files]  # from the run, and a name for the main file
    name_pattern: str
    holds_test_split: bool = False

    def file_name(self, run: Run) -> str:
        return self.name_pattern.format(file_stem(run.title))


def file_stem(title: Text) -> str:
    return "-".join(re.findall(r"\w+", in_english(title).lower()))[:60] or "model"


def _converted(task: Callable[[Model], bytes]) -> Callable[[Run, str], Files]:
    def make(run: Run, name: str) -> Files:
        # In a process of its own: the converters need TensorFlow, and never give memory back.
        environment = CPU_ONLY | {"KERAS_BACKEND": "tensorflow"}
        with _converting, ProcessExecutor("export", environment=environment) as worker:
            return {name: worker.call(task, run.latest())}

    return make


def _code(make: Callable[[Experiment, Weights, str, str], Files]) -> Callable[[Run, str], Files]:
    def files_of(run: Run, name: str) -> Files:
        caveat = caveat_for(run.experiment, ", ".join(map(in_english, run.departures)))
        files = make(run.as_trained, run.latest().weights, name, caveat)
        if architecture_of(run.experiment).pretrained:
            files |= _converted(rpc.backbone_file)(run, f"{Path(name).stem}-backbone.keras")
        return files

    return files_of


FORMATS = {
    "keras": Format(
        Message("A Keras model, which loads without this app."),
        _converted(rpc.keras_file),
        "{}.keras",
    ),
    "onnx": Format(Message("For ONNX Runtime."), _converted(rpc.onnx_file), "{}.onnx"),
    "tflite": Format(
        Message("For LiteRT, on phones and small devices."),
        _converted(rpc.tflite_file),
        "{}.tflite",
    ),
    "web": Format(
        Message("A TensorFlow.js model, and a page that opens from a file."),
        lambda run, name: web_files(run.latest(), name),
        "index.html",
    ),
    "python": Format(
        Message("A plain Keras script that trains this experiment, and its data."),
        _code(python_files),
        "train-{}.py",
        holds_test_split=True,
    ),
    "notebook": Format(
        Message(
            "That script as a notebook, with curves and its mistakes. Small data is inside it."
        ),
        _code(notebook_files),
        "train-{}.ipynb",
        holds_test_split=True,
    ),
    "csv": Format(
        Message("The curves, a row for each step."),
        lambda run, name: {name: curves_csv(run)},
        "{}-curves.csv",
    ),
}


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise PlaygroundError(
            "There is no format {name}. Choose one of {names}.", name=name, names=", ".join(FORMATS)
        )
    return FORMATS[name]


def zipped(files: Files) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, each in files.items():
            archive.writestr(name, each)
    return content.getvalue()
