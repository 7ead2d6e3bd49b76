"""An experiment as a script in plain Keras. Users' text goes only in its data file."""

import io
import json
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from playground.data.catalog import data_set
from playground.data.sizing import architecture_of, generated_count, steps_per_epoch
from playground.data.splits import splits_of, training_samples
from playground.experiment import Experiment, Training
from playground.experiment.encoding import LOGARITHM, PRODUCT, SINE, Encoding
from playground.experiment.optimizers import OPTIMIZERS
from playground.experiment.schedules import SCHEDULES
from playground.experiment.task import Classification, Reconstruction, Regression, Task
from playground.exports.script_classes import CLASSES, definitions_for
from playground.exports.script_model import model_text
from playground.model.model import Weights

IMPORTS = """\
import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed($seed)
"""
DATA = """\
${backbone}\
print("Outputs:", ascii(data["classes"].tolist()))


def split(name):
    inputs, labels = data[f"x_{name}"].astype("float32"), data[f"y_{name}"]
    return $inputs, $targets


x_train, y_train = split("train")
${encoder}\
$definitions"""
MODEL = "weights = $weights\n$model"
TRAINING = """\
# The loss says how wrong it is, and the optimizer moves the weights against its gradient.
rate, steps = $rate, $steps
model.compile(optimizer=$optimizer, loss=$loss, metrics=[$metric])
# Each epoch goes through the training split once, with a step for each batch.
history = model.fit(
    x_train, y_train, batch_size=$batch_size, epochs=$epochs,
    validation_data=split("validation"), verbose=2,
${callbacks}\
)
"""
SECTIONS = IMPORTS, DATA, MODEL, TRAINING, "$ending\n$whole"
OPENING = '''\
"""Trains the experiment with plain Keras. It needs its -data.npz file beside it."""

from pathlib import Path
'''
LOADING = """\
stem = Path(__file__).with_suffix("").as_posix()
data = np.load(stem + "-data.npz")
"""
ENCODER = """\
# A row has a number for each column: a value, a category's place in its list, or NaN for a gap.
# Each input is made from one column. Its kind is a category's number, or says what to do.
ops, kind, rows = keras.ops, data["kind"], keras.Input(x_train.shape[1:])
x = ops.take(rows, data["column"], axis=-1)
{derived}\
matches = ops.cast(ops.equal(x, kind), "float32") * (kind >= 0).astype("float32")
encoded = ops.where(kind < -1, x, matches)
encode = keras.Model(rows, ops.where(ops.isnan(x), data["for_gaps"], encoded))
"""
BACKBONE = """\
# It is pretrained and frozen, so each picture goes through it only once.
backbone = keras.saving.load_model(stem + "-backbone.keras")
"""
WITH_BACKBONE = """\
model = keras.Sequential([keras.Input(backbone.input_shape[1:]), backbone, model])
"""
DERIVED = {
    PRODUCT: 'x * ops.take(rows, data["other"], axis=-1)',
    SINE: "ops.sin(x)",
    LOGARITHM: 'ops.log(1 + ops.where(x < 0, 0.0, x) / data["unit"])',
}


def _encoder(encoding: Encoding | None) -> str:
    if encoding is None or encoding.is_plain:
        return ""
    used = (kind for kind in DERIVED if kind in encoding.kinds)
    lines = (f"x = ops.where(kind == {kind}, {DERIVED[kind]}, x)\n" for kind in used)
    return ENCODER.format(derived="".join(lines))


def _classifying(task: Task, training: Training) -> dict[str, str]:
    count, smoothing = len(task.classes), training.label_smoothing
    smoothed = f" * {1 - smoothing:g} + {smoothing} / {count}" if smoothing else ""
    return {
        "targets": f"keras.utils.to_categorical(labels, {count}){smoothed}",
        "metric": '"accuracy"',
        "output": 'activation="softmax", name="output"',
        "ending": 'print("Test accuracy:", model.evaluate(*split("test"), verbose=0)[1])',
    }


def _regressing(task: Task, training: Training) -> dict[str, str]:
    return {
        "targets": '(labels - data["target_offset"]) / data["target_scale"]',
        "metric": "keras.metrics.RootMeanSquaredError()",
        "output": 'name="output"',
        "ending": (
            "# It has learned standardised values. One more layer gives them their own units.\n"
            'units = layers.Rescaling(data["target_scale"].item(), data["target_offset"].item())\n'
            "model = keras.Sequential([keras.Input(x_train.shape[1:]), model, units])\n"
            'errors = model.predict(split("test")[0], verbose=0)[:, 0] - data["y_test"]\n'
            'print("Test RMSE:", np.sqrt(np.mean(errors**2)))'
        ),
    }


def _reconstructing(task: Task, training: Training) -> dict[str, str]:
    return {
        "targets": 'inputs / data["target_scale"]',
        "metric": "keras.metrics.RootMeanSquaredError()",
        "output": 'name="output"',
        "ending": (
            'error = model.evaluate(*split("test"), verbose=0)[1]\n'
            'print("Test RMSE:", error * data["target_scale"].item())'
        ),
    }


BY_TASK = {Classification: _classifying, Regression: _regressing, Reconstruction: _reconstructing}


def python_files(
    experiment: Experiment, weights: Weights, name: str, caveat: str
) -> dict[str, bytes]:
    return {
        name: (caveat + script(experiment)).encode(),
        f"{Path(name).stem}-data.npz": data_file(experiment, weights),
    }


def data_file(experiment: Experiment, weights: Weights) -> bytes:
    splits, content = splits_of(experiment), io.BytesIO()
    train = training_samples(
        experiment.data, experiment.training.seed, generated_count(experiment)
    )[:]
    source = data_set(experiment.data)
    scaling = {path: each for path, each in weights.items() if path.endswith(("/scale", "/offset"))}
    arrays: dict[str, Any] = {path.replace("/", "_"): each for path, each in scaling.items()}
    arrays["classes"] = np.array(source.task.outputs)
    if encoding := architecture_of(experiment).encoding:
        arrays["features"] = json.dumps([[f.name, f.categories] for f in source.features])
        arrays |= encoding.arrays
        arrays["for_gaps"] = encoding.for_gaps(scaling["input/scale"], scaling["input/offset"])
    for part, samples in (
        ("train", train),
        ("validation", splits.validation),
        ("test", splits.test),
    ):
        arrays |= {f"x_{part}": samples.inputs, f"y_{part}": samples.labels}
    np.savez_compressed(content, **arrays)
    return content.getvalue()


def caveat_for(experiment: Experiment, history: str) -> str:
    caveat = f"# Not repeated here: the run's own history ({history}).\n" if history else ""
    if experiment.training.label_smoothing:
        caveat += "# The app ends by calibrating the confidence. That changes no answer.\n"
    return caveat


def script(experiment: Experiment) -> str:
    imports, *others = sections(experiment)
    return "\n".join([OPENING, imports, LOADING, *others])


def model_code(experiment: Experiment) -> str:
    """The script's middle. The lines of each layer end in a comment with its number."""
    return "".join(sections(experiment)[2:4])


def sections(experiment: Experiment) -> list[str]:
    t, architecture = experiment.training, architecture_of(experiment)
    weights = f'"kernel_initializer": "{t.initializer}"'
    if t.l1 or t.l2:
        weights += f', "kernel_regularizer": keras.regularizers.L1L2({t.l1}, {t.l2})'
    optimizer = OPTIMIZERS[t.optimizer].in_keras.format(
        rate=SCHEDULES[t.schedule].in_keras, **dict(t)
    )
    stopping = f"keras.callbacks.EarlyStopping(patience={t.patience}, restore_best_weights=True)"
    by_task = BY_TASK[type(architecture.task)](architecture.task, t)
    is_frozen = architecture.backbone is not None
    encoder = _encoder(architecture.encoding)
    model = model_text(experiment, bool(encoder), by_task["output"])
    values = dict(
        dict(t) | by_task,
        encoder=encoder,
        model=model,
        backbone=BACKBONE * is_frozen,
        inputs="backbone.predict(inputs, verbose=0)" if is_frozen else "inputs",
        whole=WITH_BACKBONE * is_frozen,
        weights=f"{{{weights}}}",
        rate=t.learning_rate,
        steps=steps_per_epoch(experiment) * t.epochs,
        optimizer=optimizer
        if optimizer.partition("(")[0] in CLASSES
        else f"keras.optimizers.{optimizer}",
        definitions=definitions_for(optimizer + model),
        loss='"categorical_crossentropy"' if t.loss == "cross_entropy" else f'"{t.loss}"',
        callbacks=f"    callbacks=[{stopping}],\n" if t.patience else "",
    )
    return [Template(each).substitute(values) for each in SECTIONS]
