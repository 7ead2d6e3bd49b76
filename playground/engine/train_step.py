"""One step of gradient descent, and the compiled program that takes many in a single call."""

from functools import cache, partial
from typing import NamedTuple

from playground.engine import jit
from playground.engine.augmentation import warped_and_noisy
from playground.engine.backend import Tensor, keras
from playground.engine.network import Network, Tensors, network_for
from playground.engine.objectives import objective_for
from playground.engine.plan import Plan, plan_for
from playground.engine.training_pass import training_pass
from playground.engine.updates import Updater
from playground.experiment import Architecture, Augmentation, Training
from playground.model.surface import is_line
from playground.workers import recycling

ops = keras.ops

# The settings that are compiled into a step. The others can change without compiling again.
COMPILED_IN = (
    "batch_size",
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
    memory: list[list[Tensor]]  # in the Updater's groups
    gradients: Tensors  # the latest, kept only to be measured
    scores: Tensor  # a row for each step of this call: loss, metric, and any traced weights


class Batches(NamedTuple):
    """The coming steps, with an entry for each."""

    rows: Tensor  # of its samples
    shares: Tensor  # that each of them has in the loss; 0 for a blank
    rates: Tensor
    seeds: Tensor
    numbers: Tensor  # counted from 1


class TrainStep:
    def __init__(
        self, architecture: Architecture, training: Training, warp: Augmentation, plan: Plan
    ) -> None:
        self.network = network_for(architecture)
        is_mixed = plan.precision != "float32"  # for steps only: scores are always in float32
        self._learner = Network(architecture, plan.precision) if is_mixed else self.network
        self.training, self.plan = training, plan
        self.objective = objective_for(architecture.task)
        self.augment = None
        if (warp.warps or warp.input_noise) and len(architecture.scaled_shape) == 3:
            self.augment = jit.fused(partial(warped_and_noisy, warp))
        self.updater = Updater(self.network, training, plan)
        # An epoch's short last batch would need compiling again, so it is filled up with blanks.
        # But batch normalisation would count the blanks in.
        self.fills_batches = len(self.network.trainable) == len(self.network.variables)
        self.traced = ("output/kernel", "output/bias") if is_line(architecture) else ()
        self.take_steps = jit.repeated(self.step, plan.xla)
        # Validation comes in batches of many lengths, and XLA would compile anew for each.
        self.assess = jit.compiled(self._assess, xla=False)

    def step(
        self, carry: Carry, index: Tensor, batches: Batches, inputs: Tensor, labels: Tensor
    ) -> Carry:
        """Learn from the batch at `index`."""
        batch = Batches(*(jit.take(each, index) for each in batches))
        inputs, labels = jit.take(inputs, batch.rows), jit.take(labels, batch.rows)
        labels = self.objective.targets(inputs, labels)
        if self.augment:
            inputs = self.augment(inputs, batch.seeds, carry.weights["input/scale"])

        def total_loss(trainable: Tensors) -> tuple[Tensor, tuple[Tensor, Tensor, Tensors]]:
            weights = carry.weights | trainable
            sums, averages = training_pass(self._learner, self.plan, weights, inputs, batch.seeds)
            loss = ops.sum(
                self.objective.losses(sums, labels, weights, self.training) * batch.shares
            )
            return sum(self._penalties(trainable), loss), (loss, sums, averages)

        trainable = {path: carry.weights[path] for path in self.network.trainable}
        gradients, (loss, sums, averages) = jit.gradients(total_loss, trainable)
        learned, memory = self.updater(
            trainable, gradients, carry.memory, batch.rates, batch.numbers
        )

        metric = self.objective.score(sums, labels, carry.weights, batch.shares)
        score = ops.stack([loss, metric, *(ops.sum(carry.weights[path]) for path in self.traced)])
        scores = ops.scatter_update(
            carry.scores, ops.reshape(index, (1, 1)), ops.reshape(score, (1, -1))
        )
        return Carry(carry.weights | averages | learned, memory, gradients, scores)

    def _penalties(self, weights: Tensors) -> list[Tensor]:
        kernels = [weight for path, weight in weights.items() if path.endswith("/kernel")]
        return [
            strength * ops.sum(size(kernel))
            for strength, size in ((self.training.l1, ops.abs), (self.training.l2, ops.square))
            for kernel in kernels
            if strength
        ]

    def _assess(
        self, weights: Tensors, inputs: Tensor, labels: Tensor
    ) -> tuple[Tensor, Tensor, Tensors]:
        """Each sample's loss and prediction, and each ReLU unit's strongest response."""
        outputs = self.network.outputs(weights, inputs)
        peaks = {
            stage.name: ops.max(outputs[stage.name], axis=0)
            for stage in self.network.architecture.stages
            if stage.activation == "relu"
        }
        losses = self.objective.losses(
            outputs["output"], self.objective.targets(inputs, labels), weights, self.training
        )
        return losses, self.objective.prediction(outputs["output"], weights), peaks


_cached_program = cache(TrainStep)  # bounded by replacing the worker; see recycling.py


def train_step_for(
    architecture: Architecture, training: Training, warp: Augmentation, steps: int, device: str
) -> TrainStep:
    compiled_in = Training(**{name: getattr(training, name) for name in COMPILED_IN})
    plan = plan_for(architecture, steps, device)
    program = _cached_program(architecture, compiled_in, warp.changed(styles=0), plan)
    recycling.note_use(program)
    return program
