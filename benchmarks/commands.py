"""Each command from a cold start, beside the time that importing Keras alone takes.

python -m benchmarks.commands
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.common import header, row
from playground.data.builtin.images import mnist


def seconds(*arguments):
    started = time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, check=True)
    return time.perf_counter() - started


def commands(folder):
    digits = mnist()[0][:3000]
    Image.fromarray(digits.inputs[0, ..., 0]).save(folder / "digit.png")
    larger = digits.inputs.repeat(2, axis=1).repeat(2, axis=2) // np.uint8([1, 2, 3])
    np.savez(folder / "colour.npz", x_train=larger, y_train=digits.labels)
    ours = {
        "`recipes`": ["recipes"],
        "`predict reader`, one picture": ["predict", "reader", folder / "digit.png"],
        "`evaluate reader mnist`": ["evaluate", "reader", "mnist"],
        **{
            f"`export reader`, {name}": [
                "export",
                "reader",
                "--format",
                name,
                "--out",
                folder / f"m.{name}",
            ]
            for name in ("keras", "onnx", "tflite", "web")
        },
        "`train quick-cnn`": ["train", "quick-cnn"],
        "`train small-cnn`, 3,000 colour pictures of 56×56": [
            *("train", "small-cnn", "--data", folder / "colour.npz")
        ],
    }
    return {name: ["-m", "playground", *words] for name, words in ours.items()} | {
        '`playground.train("quick-cnn")` in a fresh Python': [
            *("-c", "import playground; playground.train('quick-cnn')")
        ]
    }


def main():
    header("Command", "Seconds", "Against `import keras`")
    with tempfile.TemporaryDirectory() as folder:
        for name, words in commands(Path(folder)).items():
            ours = seconds(*words)
            row(name, f"{ours:.1f}", f"{ours / seconds('-c', 'import keras'):.2f}")


if __name__ == "__main__":
    main()
