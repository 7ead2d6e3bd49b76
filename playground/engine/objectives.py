"""Each task's arithmetic on the device: its prediction, its loss and its score."""

import math

import numpy as np

from playground.engine import jit
from playground.engine.backend import Tensor, keras
from playground.engine.network import Tensors
from playground.experiment import Training
from playground.experiment.task import Classification, Reconstruction, Regression, Task

ops = keras.ops


class Objective:
    """`sums` are the output layer's, and `shares` say how much each sample counts."""

    def targets(self, inputs: Tensor, labels: Tensor) -> Tensor:
        return labels

    def prediction(self, sums: Tensor, weights: Tensors) -> Tensor:
        raise NotImplementedError

    def losses(self, sums: Tensor, labels: Tensor, weights: Tensors, training: Training) -> Tensor:
        raise NotImplementedError

    def score(self, sums: Tensor, labels: Tensor, weights: Tensors, shares: Tensor) -> Tensor:
        raise NotImplementedError


class Classifying(Objective):
    def prediction(self, sums: Tensor, weights: Tensors) -> Tensor:
        return ops.softmax(sums)

    def losses(self, sums: Tensor, labels: Tensor, weights: Tensors, training: Training) -> Tensor:
        classes, smoothing = sums.shape[1], training.label_smoothing
        by_label = np.eye(classes, dtype="float32") * (1 - smoothing) + smoothing / classes
        targets = jit.take(ops.convert_to_tensor(by_label), labels)
        if training.loss == "mean_squared_error":
            return ops.mean(ops.square(ops.softmax(sums) - targets), axis=1)
        return jit.cross_entropy(sums, targets)

    def score(self, sums: Tensor, labels: Tensor, weights: Tensors, shares: Tensor) -> Tensor:
        return ops.sum(ops.cast(ops.argmax(sums, axis=1) == labels, "float32") * shares)


class Regressing(Objective):
    def prediction(self, sums: Tensor, weights: Tensors) -> Tensor:
        return sums * weights["target/scale"] + weights["target/offset"]

    def losses(self, sums: Tensor, labels: Tensor, weights: Tensors, training: Training) -> Tensor:
        size = ops.abs if training.loss == "mean_absolute_error" else ops.square
        return size(self._errors(sums, labels, weights))

    def score(self, sums: Tensor, labels: Tensor, weights: Tensors, shares: Tensor) -> Tensor:
        squares = ops.square(self._errors(sums, labels, weights))
        return ops.sqrt(ops.sum(squares * shares)) * ops.sum(weights["target/scale"])

    def _errors(self, sums: Tensor, labels: Tensor, weights: Tensors) -> Tensor:
        return sums[:, 0] - (labels - weights["target/offset"]) / weights["target/scale"]


class Reconstructing(Objective):
    """The output layer's sigmoid gives each pixel as a share of the brightest value."""

    def targets(self, inputs: Tensor, labels: Tensor) -> Tensor:
        return _flat(ops.cast(inputs, "float32"))

    def prediction(self, sums: Tensor, weights: Tensors) -> Tensor:
        return _flat(sums) * weights["target/scale"]

    def losses(self, sums: Tensor, labels: Tensor, weights: Tensors, training: Training) -> Tensor:
        size = ops.abs if training.loss == "mean_absolute_error" else ops.square
        return ops.mean(size(_flat(sums) - labels / weights["target/scale"]), axis=1)

    def score(self, sums: Tensor, labels: Tensor, weights: Tensors, shares: Tensor) -> Tensor:
        squares = ops.mean(ops.square(self.prediction(sums, weights) - labels), axis=1)
        return ops.sqrt(ops.sum(squares * shares))


def _flat(pictures: Tensor) -> Tensor:
    return ops.reshape(pictures, (-1, math.prod(pictures.shape[1:])))


OBJECTIVES = {
    Classification: Classifying(),
    Regression: Regressing(),
    Reconstruction: Reconstructing(),
}


def objective_for(task: Task) -> Objective:
    return OBJECTIVES[type(task)]
