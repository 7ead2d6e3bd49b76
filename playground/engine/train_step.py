"""One step of gradient descent, and the compiled program that takes many in a single call."""

import math
from functools import cache
from typing import NamedTuple

from playground.engine import jit
from playground.engine.augmentation import augment
from playground.engine.backend import Tensor, keras
from playground.engine.network import Network, Tensors, network_for
from playground.engine.plan import Plan, plan_for
from playground.experiment import Architecture, Augmentation, Training
from playground.experiment.optimizers import OPTIMIZERS, Step, Update
from playground.workers import recycling

ops = keras.ops
LEAST_WEIGHTS_TO_FUSE = 250_000  # fusing an update saves passes over memory, but must be compiled

# The settings that are compiled into a step. The others can change without compiling again.
COMPILED_IN = (
    "optimizer",
    "momentum",
    "beta_2",
    "weight_decay",
    "loss",
    "label_smoothing",
    "l1",
    "l2",
)


class Carry(NamedTuple):
    """What each step hands to the next."""

    weights: Tensors
    memory: dict[str, list[Tensor]]
    gradients: Tensors  # the latest, kept only to be measured
    scores: Tensor  # a row for each step of this call: loss, accuracy


class TrainStep:
    def __init__(
        self, architecture: Architecture, training: Training, warp: Augmentation, plan: Plan
    ) -> None:
        self.network = network_for(architecture)
        is_mixed = plan.precision != "float32"  # for steps only: scores are always in float32
        self._learner = Network(architecture, plan.precision) if is_mixed else self.network
        self.training, self.plan = training, plan
        self.augment = None
        if warp.warps and len(architecture.input_shape) == 3:
            self.augment = jit.fused(lambda images, seed: augment(images, warp, seed))
        # XLA would compile again for an epoch's short last batch, so that is filled up with blanks.
        # But batch normalisation would count the blanks in.
        self.fills_batches = plan.xla and len(self.network.trainable) == len(self.network.variables)
        self.take_steps = jit.repeated(self.step, plan.xla)
        # Validation comes in batches of many lengths, and XLA would compile anew for each.
        self.assess = jit.compiled(self._assess, xla=False)

    def step(
        self,
        carry: Carry,
        index: Tensor,
        inputs: Tensor,
        labels: Tensor,
        batches: Tensor,
        rates: Tensor,
        seeds: Tensor,
        numbers: Tensor,
    ) -> Carry:
        """Learn from the samples whose rows are in column `index` of `batches`; -1 is for none."""
        rows, seed = batches[:, index], seeds[index]
        counts = ops.cast(rows >= 0, "float32")
        inputs, labels = ops.take(inputs, rows, axis=0), ops.take(labels, rows, axis=0)
        if self.augment:
            inputs = self.augment(inputs, seed)

        def objective(trainable: Tensors) -> tuple[Tensor, tuple[Tensor, Tensors]]:
            weights = carry.weights | trainable
            logits, averages = self._learner.training_pass(weights, inputs, seed, self.plan.pooled)
            is_right = ops.cast(ops.argmax(logits, axis=1) == labels, "float32")
            loss, accuracy = (
                ops.sum(each * counts) / ops.sum(counts)
                for each in (self._losses(logits, labels), is_right)
            )
            return loss + self._penalty(trainable), (ops.stack([loss, accuracy]), averages)

        trainable = {path: carry.weights[path] for path in self.network.trainable}
        gradients, (score, averages) = jit.gradients(objective, trainable)

        rate, number = rates[index], numbers[index]
        weights, memory = carry.weights | averages, {}
        for path, gradient in gradients.items():
            fuses = math.prod(weights[path].shape) >= LEAST_WEIGHTS_TO_FUSE and not self.plan.xla
            update = jit.fused(self._update) if fuses else self._update
            weights[path], memory[path] = update(
                weights[path], gradient, carry.memory[path], rate, number
            )
        scores = ops.scatter_update(carry.scores, ops.reshape(index, (1, 1)), score[None])
        return Carry(weights, memory, gradients, scores)

    def _update(
        self, weight: Tensor, gradient: Tensor, memory: list[Tensor], rate: Tensor, number: Tensor
    ) -> Update:
        t = self.training
        now = Step(rate, number, t.momentum, t.beta_2, t.weight_decay, ops.sqrt)
        return OPTIMIZERS[t.optimizer].update(weight, gradient, memory, now)

    def _losses(self, logits: Tensor, labels: Tensor) -> Tensor:
        classes, smoothing = logits.shape[1], self.training.label_smoothing
        targets = ops.one_hot(labels, classes) * (1 - smoothing) + smoothing / classes
        if self.training.loss == "mean_squared_error":
            return ops.mean(ops.square(ops.softmax(logits) - targets), axis=1)
        return -ops.sum(targets * ops.log_softmax(logits), axis=1)

    def _penalty(self, weights: Tensors) -> Tensor:
        kernels = [weight for path, weight in weights.items() if path.endswith("/kernel")]
        return sum(
            strength * ops.sum(size(kernel))
            for strength, size in ((self.training.l1, ops.abs), (self.training.l2, ops.square))
            for kernel in kernels
            if strength
        )

    def _assess(
        self, weights: Tensors, inputs: Tensor, labels: Tensor
    ) -> tuple[Tensor, Tensor, Tensors]:
        """Each sample's loss and probabilities, and each ReLU unit's strongest response."""
        outputs = self.network.outputs(weights, inputs)
        peaks = {
            stage.name: ops.max(outputs[stage.name], axis=0)
            for stage in self.network.architecture.stages
            if stage.activation == "relu"
        }
        return self._losses(outputs["output"], labels), ops.softmax(outputs["output"]), peaks


_cached_program = cache(TrainStep)  # bounded by replacing the worker; see recycling.py


def train_step_for(
    architecture: Architecture, training: Training, warp: Augmentation, steps: int, device: str
) -> TrainStep:
    compiled_in = Training(**{name: getattr(training, name) for name in COMPILED_IN})
    plan = plan_for(architecture, steps, device)
    program = _cached_program(architecture, compiled_in, warp.changed(styles=0), plan)
    recycling.note_use(program)
    return program
