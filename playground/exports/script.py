"""An experiment as a script in plain Keras. Users' text goes only in its data file."""

import io
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from playground.data.catalog import data_set
from playground.data.sizing import architecture_of, generated_count, steps_per_epoch
from playground.data.splits import splits_of, training_samples
from playground.experiment import Experiment
from playground.experiment.optimizers import OPTIMIZERS
from playground.experiment.schedules import SCHEDULES
from playground.exports.script_classes import CLASSES, definitions_for
from playground.locale import Text, in_english

SCRIPT = Template('''\
"""Trains the experiment with plain Keras. It needs its -data.npz file beside it."""

from pathlib import Path

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed($seed)

data = np.load(Path(__file__).with_suffix("").as_posix() + "-data.npz")
print("Classes:", ascii(data["classes"].tolist()))


def split(name):
    targets = keras.utils.to_categorical(data[f"y_{name}"], $classes)$smoothing
    return data[f"x_{name}"].astype("float32"), targets


x_train, y_train = split("train")
by_channel = x_train[:2000].reshape(-1, x_train.shape[-1]).astype("float64")
mean, spread = by_channel.mean(axis=0), by_channel.std(axis=0)
spread[spread == 0] = 1

weights = $weights
model = keras.Sequential(
    [
        keras.Input($shape),
        layers.Rescaling((1 / spread).tolist(), (-mean / spread).tolist()),
$layers
    ]
)
$definitions
rate, steps = $rate, $steps
model.compile(
    optimizer=$optimizer,
    loss=$loss,
    metrics=["accuracy"],
)
model.fit(
    x_train,
    y_train,
    batch_size=$batch_size,
    epochs=$epochs,
    validation_data=split("validation"),
${callbacks}\
    verbose=2,
)
print("Test accuracy:", model.evaluate(*split("test"), verbose=0)[1])
''')


def python_files(experiment: Experiment, name: str, departures: Text) -> dict[str, bytes]:
    splits, content = splits_of(experiment), io.BytesIO()
    train = training_samples(
        experiment.data, experiment.training.seed, generated_count(experiment)
    )[:]
    arrays: dict[str, Any] = {"classes": np.array(data_set(experiment.data).classes)}
    for part, samples in (
        ("train", train),
        ("validation", splits.validation),
        ("test", splits.test),
    ):
        arrays |= {f"x_{part}": samples.inputs, f"y_{part}": samples.labels}
    np.savez_compressed(content, **arrays)
    history = in_english(departures)
    caveat = f"# Not repeated here: the run's own history ({history}).\n" if history else ""
    if experiment.training.label_smoothing:
        caveat += "# The app ends by calibrating the confidence. That changes no answer.\n"
    return {
        name: (caveat + script(experiment)).encode(),
        f"{Path(name).stem}-data.npz": content.getvalue(),
    }


def script(experiment: Experiment) -> str:
    t, architecture = experiment.training, architecture_of(experiment)
    weights = f'"kernel_initializer": "{t.initializer}"'
    if t.l1 or t.l2:
        weights += f', "kernel_regularizer": keras.regularizers.L1L2({t.l1}, {t.l2})'
    optimizer = OPTIMIZERS[t.optimizer].in_keras.format(
        rate=SCHEDULES[t.schedule].in_keras, **dict(t)
    )
    stopping = f"keras.callbacks.EarlyStopping(patience={t.patience}, restore_best_weights=True)"
    smoothed = f" * {1 - t.label_smoothing:g} + {t.label_smoothing} / {architecture.class_count}"
    return SCRIPT.substitute(
        dict(t),
        classes=architecture.class_count,
        shape=architecture.input_shape,
        weights=f"{{{weights}}}",
        layers="\n".join(
            f"        layers.{line}," for line in _augmentation(experiment) + _layers(experiment)
        ),
        rate=t.learning_rate,
        steps=steps_per_epoch(experiment) * t.epochs,
        optimizer=optimizer
        if optimizer.partition("(")[0] in CLASSES
        else f"keras.optimizers.{optimizer}",
        definitions=definitions_for(optimizer),
        loss='"categorical_crossentropy"' if t.loss == "cross_entropy" else f'"{t.loss}"',
        smoothing=smoothed if t.label_smoothing else "",
        callbacks=f"    callbacks=[{stopping}],\n" if t.patience else "",
    )


def _layers(experiment: Experiment) -> list[str]:
    lines: list[str] = []
    for stage in architecture_of(experiment).stages:
        for kind, arguments in stage.in_keras().values():
            words = [f"{key}={value!r}".replace("'", '"') for key, value in arguments.items()]
            is_output = kind == "Dense" and stage.name == "output"
            words += ['activation="softmax"', 'name="output"'] * is_output
            if kind == "Activation" and "kernel" in stage.weight_shapes:
                lines[-1] = lines[-1].replace("**weights", f"{words[0]}, **weights")
                continue
            words += ["**weights"] * (kind in ("Conv2D", "Dense"))
            lines.append(f"{kind}({', '.join(words)})")
    return lines


def _augmentation(experiment: Experiment) -> list[str]:
    warp, edge = experiment.augmentation, 'fill_mode="nearest"'
    if not data_set(experiment.data).is_image:
        return []
    lines = (
        (warp.flip, 'RandomFlip("horizontal")'),
        (warp.rotation, f"RandomRotation({warp.rotation} / 360, {edge})"),
        (warp.shear, f"RandomShear({warp.shear}, {edge})"),
        (warp.zoom, f"RandomZoom({warp.zoom}, {warp.zoom}, {edge})"),
        (warp.shift, f"RandomTranslation({warp.shift}, {warp.shift}, {edge})"),
    )
    return [line for amount, line in lines if amount]
