"""What a network is asked to do. A task owns its targets, its output layer and its score.

The data says which task it is. Each has its loss in engine/objectives.py.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from playground.experiment.config import Training
from playground.experiment.layers import Conv, Dense, KerasLayer, Layer, Shape
from playground.formatting import percent, significant
from playground.locale import Message, _

Arrays = Mapping[str, np.ndarray]
VALUES_IN_A_STRATUM = 10


@dataclass(frozen=True)
class Metric:
    """The one number by which a task's networks are ranked."""

    name: str  # in files and JSON
    label: Message
    noun: Message  # within a sentence
    is_share: bool  # from 0 to 1, and higher is better. Otherwise it is an error.
    power: int = 1  # scores on parts of the samples are averaged in this power

    def written(self, score: float | None, decimals: int = 2) -> str:
        if score is None:
            return "–"
        return percent(score, decimals) if self.is_share else significant(score, decimals + 2)

    def merit(self, score: float) -> float:
        return score if self.is_share else -score

    def mean(self, scores: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """The score on all the parts together, along the last axis."""
        powers = scores.astype(float) ** self.power
        return np.average(powers, axis=-1, weights=sizes) ** (1 / self.power)


ACCURACY = Metric("accuracy", Message("Accuracy"), Message("accuracy"), is_share=True)
RMSE = Metric("rmse", Message("RMSE"), Message("RMSE"), is_share=False, power=2)
METRICS = {each.name: each for each in (ACCURACY, RMSE)}


@dataclass(frozen=True)
class Task:
    """A prediction is a row of numbers, one for each output."""

    name: ClassVar[str]
    title: ClassVar[Message]
    metric: ClassVar[Metric]
    losses: ClassVar[tuple[str, ...]]  # the first is the usual one
    unused_settings: ClassVar[tuple[str, ...]] = ()  # of Training
    activation: ClassVar[Message | str] = ""  # of the output layer

    outputs: tuple[str, ...]  # their names
    output_activation: str = "none"  # a sigmoid keeps a predicted number between 0 and 1

    @property
    def classes(self) -> tuple[str, ...]:
        return ()

    @property
    def labelling(self) -> "Task":
        """What the data's labels are, whether or not they are learned."""
        return self

    @property
    def picture_shape(self) -> Shape | None:
        """If a prediction is a picture."""
        return None

    def targets(self, samples: Any) -> np.ndarray:
        return samples.labels

    def output_layer(self, shape: Shape) -> Layer:
        return Dense(units=len(self.outputs), activation=self.output_activation)

    def suited(self, training: Training) -> Training:
        """Without what makes no sense for this task, so that settings say what really happens."""
        defaults = {name: getattr(Training(), name) for name in self.unused_settings}
        loss = training.loss if training.loss in self.losses else self.losses[0]
        return training.changed(loss=loss, **defaults)

    def output_scaling(self, labels: np.ndarray | None) -> dict[str, np.ndarray]:
        """Weights that are learned from the training labels once, before the first step."""
        return {}

    def final_layer(self, weights: Arrays) -> dict[str, KerasLayer]:
        """What turns the output layer's sums into a prediction."""
        raise NotImplementedError

    def answers(self, predictions: np.ndarray) -> np.ndarray:
        """In the form of labels."""
        raise NotImplementedError

    def score(self, predictions: np.ndarray, labels: np.ndarray) -> float:
        raise NotImplementedError

    def baseline(self, labels: np.ndarray) -> np.ndarray:
        """The best prediction that ignores the input."""
        raise NotImplementedError

    def baseline_text(self, prediction: np.ndarray) -> str:
        raise NotImplementedError

    def beats(self, score: float, baseline: float) -> bool:
        """By enough to show that something has been learned."""
        raise NotImplementedError

    def fits(self, score: float, baseline: float) -> bool:
        """Whether little is left to learn."""
        raise NotImplementedError

    def guessing_loss(self) -> float:
        raise NotImplementedError

    def strata(self, labels: np.ndarray) -> np.ndarray:
        """Groups of samples, of which each split should have its share."""
        raise NotImplementedError

    def wrong_labels(self, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        raise NotImplementedError

    def label_text(self, label: float) -> str:
        raise NotImplementedError

    def prediction_text(self, prediction: np.ndarray) -> str:
        return self.label_text(self.answers(prediction[None])[0])

    def output_title(self, number: int) -> str:
        return self.outputs[number]

    def as_json(self, prediction: np.ndarray) -> dict[str, object]:
        raise NotImplementedError

    def as_columns(self, predictions: np.ndarray) -> dict[str, list]:
        """For a spreadsheet."""
        raise NotImplementedError


class Classification(Task):
    """Labels are the numbers of classes, and a prediction is a probability for each class."""

    name, title, metric = "classify", Message("Classes"), ACCURACY
    losses = ("cross_entropy", "mean_squared_error")
    activation = Message("Softmax")

    @property
    def classes(self) -> tuple[str, ...]:
        return self.outputs

    def final_layer(self, weights: Arrays) -> dict[str, KerasLayer]:
        return {"probabilities": ("Softmax", {})}

    def answers(self, predictions: np.ndarray) -> np.ndarray:
        return predictions.argmax(axis=1)

    def score(self, predictions: np.ndarray, labels: np.ndarray) -> float:
        return float(np.mean(self.answers(predictions) == labels))

    def baseline(self, labels: np.ndarray) -> np.ndarray:
        return np.bincount(labels, minlength=len(self.classes)) / len(labels)

    def baseline_text(self, prediction: np.ndarray) -> str:
        return _("always answering “{name}”", name=self.classes[prediction.argmax()])

    def beats(self, score: float, baseline: float) -> bool:
        return score > baseline + min(0.15, (1 - baseline) / 3)

    def fits(self, score: float, baseline: float) -> bool:
        return score > 0.9

    def guessing_loss(self) -> float:
        return float(np.log(len(self.classes)))

    def strata(self, labels: np.ndarray) -> np.ndarray:
        return labels

    def wrong_labels(self, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return (labels + rng.integers(1, len(self.classes), len(labels))) % len(self.classes)

    def label_text(self, label: float) -> str:
        return self.classes[int(label)]

    def prediction_text(self, prediction: np.ndarray) -> str:
        return f"{self.classes[prediction.argmax()]} ({prediction.max():.1%})"

    def output_title(self, number: int) -> str:
        return _("Class {name}", name=self.classes[number])

    def as_json(self, prediction: np.ndarray) -> dict[str, object]:
        return {"label": self.classes[prediction.argmax()], "probabilities": prediction.tolist()}

    def as_columns(self, predictions: np.ndarray) -> dict[str, list]:
        shares = zip(self.classes, predictions.astype(float).round(5).T.tolist(), strict=True)
        answers = [self.classes[label] for label in self.answers(predictions)]
        return {"prediction": answers, **{f"probability of {name}": each for name, each in shares}}


class Regression(Task):
    """Labels and predictions are in the target's own units. The network learns them standardised,
    so that one learning rate suits both yen and kilograms."""

    name, title, metric = "regress", Message("A number"), RMSE
    losses = ("mean_squared_error", "mean_absolute_error")
    unused_settings = ("label_smoothing",)

    def output_scaling(self, labels: np.ndarray | None) -> dict[str, np.ndarray]:
        values = np.zeros(1) if labels is None else labels.astype(float)
        scaling = {"target/scale": values.std() or 1, "target/offset": values.mean()}
        return {path: np.array([value], np.float32) for path, value in scaling.items()}

    def final_layer(self, weights: Arrays) -> dict[str, KerasLayer]:
        scaling = {name: weights[f"target/{name}"].item() for name in ("scale", "offset")}
        return {"value": ("Rescaling", scaling)}

    def answers(self, predictions: np.ndarray) -> np.ndarray:
        return predictions[:, 0]

    def score(self, predictions: np.ndarray, labels: np.ndarray) -> float:
        return float(np.sqrt(np.mean((predictions[:, 0].astype(float) - labels) ** 2)))

    def baseline(self, labels: np.ndarray) -> np.ndarray:
        return np.array([labels.mean(dtype=float)])

    def baseline_text(self, prediction: np.ndarray) -> str:
        return _("always answering the mean")

    def beats(self, score: float, baseline: float) -> bool:
        return score < 0.85 * baseline

    def fits(self, score: float, baseline: float) -> bool:
        return score < 0.4 * baseline

    def guessing_loss(self) -> float:
        return 1

    def strata(self, labels: np.ndarray) -> np.ndarray:
        ranks = np.argsort(np.argsort(labels, kind="stable"))
        return ranks * min(max(len(labels) // VALUES_IN_A_STRATUM, 1), 20) // max(len(labels), 1)

    def wrong_labels(self, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return np.roll(labels, 1)  # each gets another's

    def label_text(self, label: float) -> str:
        return significant(float(label), max(4, len(f"{abs(label):.0f}")) if label < 1e7 else 7)

    def as_json(self, prediction: np.ndarray) -> dict[str, object]:
        return {"value": prediction.item()}

    def as_columns(self, predictions: np.ndarray) -> dict[str, list]:
        return {"prediction": [float(f"{value:.7g}") for value in predictions[:, 0]]}


@dataclass(frozen=True, kw_only=True)
class Reconstruction(Regression):
    """The target is the picture itself, and a prediction is its pixels in one row."""

    name, title = "reconstruct", Message("The picture itself")

    shape: Shape
    brightest: int
    of_labels: Task

    @property
    def labelling(self) -> Task:
        return self.of_labels

    @property
    def picture_shape(self) -> Shape:
        return self.shape

    def targets(self, samples: Any) -> np.ndarray:
        return samples[:].inputs.reshape(len(samples), -1)

    def output_layer(self, shape: Shape) -> Layer:
        if len(shape) == 3 and shape[:2] == self.shape[:2]:
            return Conv(filters=self.shape[2], padding="same", activation="sigmoid")
        return Dense.model_construct(units=math.prod(self.shape), activation="sigmoid")

    def output_scaling(self, labels: np.ndarray | None) -> dict[str, np.ndarray]:
        return {"target/scale": np.full(1, self.brightest, "f"), "target/offset": np.zeros(1, "f")}

    def final_layer(self, weights: Arrays) -> dict[str, KerasLayer]:
        return {
            "picture": ("Reshape", {"target_shape": self.shape}),
            **super().final_layer(weights),
        }

    def answers(self, predictions: np.ndarray) -> np.ndarray:
        return predictions.reshape(-1, *self.shape)

    def errors(self, predictions: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Each picture's RMSE. In parts, since all at once would take much memory."""
        parts = (np.array_split(each, len(targets) // 2000 + 1) for each in (predictions, targets))
        squares = (np.square(a - b, dtype=float).mean(axis=1) for a, b in zip(*parts, strict=True))
        return np.sqrt(np.concatenate([*squares]))

    def score(self, predictions: np.ndarray, labels: np.ndarray) -> float:
        return float(np.sqrt(np.mean(self.errors(predictions, labels) ** 2)))

    def baseline(self, labels: np.ndarray) -> np.ndarray:
        return labels.mean(axis=0, dtype=float)

    def baseline_text(self, prediction: np.ndarray) -> str:
        return _("always drawing the mean picture")

    def beats(self, score: float, baseline: float) -> bool:
        return score < 0.95 * baseline

    def guessing_loss(self) -> float:
        return 0.25

    def strata(self, labels: np.ndarray) -> np.ndarray:
        return self.of_labels.strata(labels)

    def label_text(self, label: float) -> str:
        return self.of_labels.label_text(label)

    def prediction_text(self, prediction: np.ndarray) -> str:
        return _("a picture")

    def output_title(self, number: int) -> str:
        return _("Output {number}", number=number + 1)

    def as_json(self, prediction: np.ndarray) -> dict[str, object]:
        return {"picture": prediction.reshape(self.shape).astype(float).round(1).tolist()}

    def as_columns(self, predictions: np.ndarray) -> dict[str, list]:
        return {f"reconstructed {n}": each for n, each in enumerate(predictions.T.tolist())}


TASKS: dict[str, type[Task]] = {each.name: each for each in (Classification, Regression)}
