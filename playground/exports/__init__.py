"""Taking a model away. Each format gives one or more files, by name."""

import io
import threading
import zipfile
from collections.abc import Callable
from dataclasses import dataclass

from playground.exports.curves import curves_csv
from playground.exports.script import python_files
from playground.exports.web import web_files
from playground.model.model import Model
from playground.runs.run import Run
from playground.workers import rpc
from playground.workers.process_executor import CPU_ONLY, ProcessExecutor

Files = dict[str, bytes]
_converting = threading.Lock()  # one at a time, or a class could fill the memory with converters


@dataclass(frozen=True)
class Format:
    description: str
    make: Callable[[Run, str], Files]  # from the run, and a name for the main file
    file_name: str


def _converted(task: Callable[[Model], bytes]) -> Callable[[Run, str], Files]:
    def make(run: Run, name: str) -> Files:
        # In a process of its own: the converters need TensorFlow, and never give memory back.
        environment = CPU_ONLY | {"KERAS_BACKEND": "tensorflow"}
        with _converting, ProcessExecutor("export", environment=environment) as worker:
            return {name: worker.call(task, run.latest())}

    return make


FORMATS = {
    "keras": Format(
        "A Keras model, which loads without this app.", _converted(rpc.keras_file), "model.keras"
    ),
    "onnx": Format("For ONNX Runtime.", _converted(rpc.onnx_file), "model.onnx"),
    "tflite": Format(
        "For LiteRT, on phones and small devices.", _converted(rpc.tflite_file), "model.tflite"
    ),
    "web": Format(
        "A TensorFlow.js model, and a page that opens from a file.",
        lambda run, name: web_files(run.latest(), name),
        "index.html",
    ),
    "python": Format(
        "A plain Keras script that trains this experiment, and its data.",
        lambda run, name: python_files(run.as_trained, name, run.departures),
        "train.py",
    ),
    "csv": Format(
        "The curves, a row for each step.", lambda run, name: {name: curves_csv(run)}, "curves.csv"
    ),
}


def zipped(files: Files) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, each in files.items():
            archive.writestr(name, each)
    return content.getvalue()
