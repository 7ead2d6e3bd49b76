"""How each optimizer turns a gradient into a change of weight.

The rules are plain arithmetic, so they run on any backend's tensors. They give the same numbers
as their namesakes in keras.optimizers, which cannot run without state on TensorFlow.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from playground.locale import Message, Text

Tensor = Any
Update = tuple[Tensor, list[Tensor]]  # the new weight, and the optimizer's new memory of it
EPSILON = 1e-7  # keeps a division away from zero
MUON_RATE = 20  # times the learning rate, which then means the same as it does for Adam
NEWTON_SCHULZ = 3.4445, -4.775, 2.0315  # Keller Jordan's polynomial
NEWTON_SCHULZ_ROUNDS = 3
VELOCITY, MEAN, MEAN_SQUARE = Message("Velocity"), Message("Mean gradient"), Message("Mean square")


@dataclass(frozen=True)
class Step:
    """What a rule may use, besides a weight's own gradient and memory."""

    rate: Tensor
    number: Tensor  # 1 for the first step
    momentum: float
    beta_2: float
    weight_decay: float
    ops: Any  # keras.ops
    is_matrix: bool  # a hidden layer's kernel, in its own shape; others may come joined together
    dtype: str  # that the network multiplies in


Rule = Callable[[Tensor, Tensor, list[Tensor], Step], Update]


@dataclass(frozen=True)
class Optimizer:
    label: Message
    update: Rule
    in_keras: str  # the call that makes the same optimizer, for exported scripts
    remembers: tuple[Message, ...] = ()  # for each weight
    explanation: Text = ""  # of how its step differs from plain gradient descent
    usual_rate: float = 0.01  # at which nearly every small network learns
    has_matrices: bool = False  # its rule for a kernel is not one for each weight alone

    @property
    def slots(self) -> int:
        return len(self.remembers)

    @property
    def settings(self) -> list[str]:
        """The training settings that it uses, besides the rate."""
        return [name for name in re.findall(r"{(\w+)}", self.in_keras) if name != "rate"]


OPTIMIZERS: dict[str, Optimizer] = {}


def optimizer(label: Message, **facts: Any) -> Callable[[Rule], Rule]:
    """Lists a rule as an optimizer, under its function's name."""

    def listed(rule: Rule) -> Rule:
        OPTIMIZERS[rule.__name__] = Optimizer(label, rule, **facts)
        return rule

    return listed


@optimizer(Message("SGD"), in_keras="SGD({rate})", usual_rate=0.1)
def sgd(weight: Tensor, gradient: Tensor, memory: list[Tensor], step: Step) -> Update:
    return weight - step.rate * gradient, []


@optimizer(
    Message("Momentum"),
    remembers=(VELOCITY,),
    explanation=Message("It adds most of its last move to this one."),
    in_keras="SGD({rate}, momentum={momentum})",
)
def momentum(weight: Tensor, gradient: Tensor, memory: list[Tensor], step: Step) -> Update:
    velocity = step.momentum * memory[0] - step.rate * gradient
    return weight + velocity, [velocity]


@optimizer(
    Message("Nesterov"),
    remembers=(VELOCITY,),
    explanation=Message("It adds most of its new velocity to the plain move."),
    in_keras="SGD({rate}, momentum={momentum}, nesterov=True)",
)
def nesterov(weight: Tensor, gradient: Tensor, memory: list[Tensor], step: Step) -> Update:
    velocity = step.momentum * memory[0] - step.rate * gradient
    return weight + step.momentum * velocity - step.rate * gradient, [velocity]


@optimizer(
    Message("RMSprop"),
    remembers=(MEAN_SQUARE,),
    explanation=Message("It divides the gradient by the root of its mean square."),
    in_keras="RMSprop({rate})",
)
def rmsprop(weight: Tensor, gradient: Tensor, memory: list[Tensor], step: Step) -> Update:
    square = 0.9 * memory[0] + 0.1 * gradient * gradient
    return weight - step.rate * gradient / step.ops.sqrt(square + EPSILON), [square]


@optimizer(
    Message("Adam"),
    remembers=(MEAN, MEAN_SQUARE),
    explanation=Message("It goes by the mean gradient, divided by the root of the mean square."),
    in_keras="Adam({rate}, beta_1={momentum}, beta_2={beta_2})",
)
def adam(weight: Tensor, gradient: Tensor, memory: list[Tensor], step: Step) -> Update:
    mean, square = memory
    mean = mean + (gradient - mean) * (1 - step.momentum)
    square = square + (gradient * gradient - square) * (1 - step.beta_2)
    # Both averages start at zero, so early on they are too small by these factors.
    of_mean, of_square = 1 - step.momentum**step.number, 1 - step.beta_2**step.number
    rate = step.rate * step.ops.sqrt(of_square) / of_mean
    return weight - rate * mean / (step.ops.sqrt(square) + EPSILON), [mean, square]


@optimizer(
    Message("AdamW"),
    remembers=(MEAN, MEAN_SQUARE),
    explanation=Message("It moves as Adam does, and also shrinks the weight a little."),
    in_keras="AdamW({rate}, beta_1={momentum}, beta_2={beta_2}, weight_decay={weight_decay})",
)
def adamw(weight: Tensor, gradient: Tensor, memory: list[Tensor], step: Step) -> Update:
    return adam(_decayed(weight, step), gradient, memory, step)


@optimizer(
    Message("Muon"),
    remembers=(Message("Velocity, or mean gradient"), MEAN_SQUARE),
    explanation=Message("It evens out a hidden kernel's whole move, and is AdamW elsewhere."),
    in_keras="Muon({rate}, momentum={momentum}, beta_2={beta_2}, weight_decay={weight_decay})",
    usual_rate=0.003,
    has_matrices=True,
)
def muon(weight: Tensor, gradient: Tensor, memory: list[Tensor], step: Step) -> Update:
    """Moves a kernel about equally far in each of its gradient's directions. AdamW otherwise."""
    if not step.is_matrix:
        return adamw(weight, gradient, memory, step)
    velocity = step.momentum * memory[0] + gradient
    direction = _orthogonalised(gradient + step.momentum * velocity, step.ops, step.dtype)
    return _decayed(weight, step) - (MUON_RATE * step.rate) * direction, [velocity, memory[1]]


def _decayed(weight: Tensor, step: Step) -> Tensor:
    return weight * (1 - step.rate * step.weight_decay) if step.weight_decay else weight


def _orthogonalised(kernel: Tensor, ops: Any, dtype: str) -> Tensor:
    """As a matrix of inputs by outputs, with its singular values brought near to 1."""
    x = ops.reshape(kernel, (-1, kernel.shape[-1]))
    x = ops.cast(x / (ops.sqrt(ops.sum(x * x)) + EPSILON), dtype)
    is_tall = x.shape[0] > x.shape[1]  # the smaller of the two square matrices will do
    (a, b, c), one = NEWTON_SCHULZ, np.eye(min(x.shape), dtype="float32")
    a, b, c = (ops.convert_to_tensor(each, dtype) for each in (a * one, b * one, c))
    for _ in range(NEWTON_SCHULZ_ROUNDS):
        square = ops.transpose(x) @ x if is_tall else x @ ops.transpose(x)
        factor = a + square @ (b + c * square)
        x = x @ factor if is_tall else factor @ x
    return ops.reshape(ops.cast(x, "float32"), kernel.shape)
