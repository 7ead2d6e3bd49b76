"""Applying an optimizer's rule to all of a network's weights, in few operations."""

import math
from functools import partial

import numpy as np

from playground.engine import jit
from playground.engine.backend import Function, Tensor, keras
from playground.engine.network import Network, Tensors
from playground.engine.plan import Plan
from playground.experiment import Training
from playground.experiment.optimizers import OPTIMIZERS, Step, Update
from playground.model.train_state import Memory

ops = keras.ops
MOST_WEIGHTS_TO_JOIN = 30_000  # for more, copying costs as much as joining saves
LEAST_WEIGHTS_TO_FUSE = 250_000  # fusing an update saves passes over memory, but must be compiled


class Updater:
    """Small arrays are joined into one vector, since each operation has a cost of its own."""

    def __init__(self, network: Network, training: Training, plan: Plan) -> None:
        self._training, self._plan = training, plan
        self._optimizer = OPTIMIZERS[training.optimizer]
        self._shapes = {path: tuple(network.variables[path].shape) for path in network.trainable}
        self._matrices = [
            path
            for path in self._shapes
            if self._optimizer.has_matrices and path.endswith("/kernel") and path != "output/kernel"
        ]
        small = [
            path
            for path in self._shapes
            if self._size(path) <= MOST_WEIGHTS_TO_JOIN and path not in self._matrices
        ]
        joined = [] if plan.xla else small
        self._groups = [[path] for path in self._shapes if path not in joined]
        self._groups += [joined] if joined else []

    def __call__(
        self, weights: Tensors, gradients: Tensors, memory: list, rate: Tensor, number: Tensor
    ) -> tuple[Tensors, list]:
        """The new weights, and the new memory of each group."""
        new_weights: Tensors = {}
        new_memory = []
        for group, slots in zip(self._groups, memory, strict=True):
            is_matrix = group[0] in self._matrices
            update: Function = partial(self._update, is_matrix)
            if self._size(group[0]) >= LEAST_WEIGHTS_TO_FUSE and not (self._plan.xla or is_matrix):
                update = jit.fused(update)
            weight, gradient = (_joined([each[p] for p in group]) for each in (weights, gradients))
            weight, slots = update(weight, gradient, slots, rate, number)
            new_weights |= self._parted(group, weight, ops)
            new_memory.append(slots)
        return new_weights, new_memory

    def grouped(self, memory: Memory) -> list[list[np.ndarray]]:
        """An empty memory is all zeros."""

        def slot(path: str, index: int) -> np.ndarray:
            return memory[path][index] if memory else np.zeros(self._shapes[path], np.float32)

        return [
            [_joined([slot(path, i) for path in group], np) for i in range(self._optimizer.slots)]
            for group in self._groups
        ]

    def by_path(self, memory: list[list[np.ndarray]]) -> Memory:
        result: Memory = {path: [] for path in self._shapes}
        for group, slots in zip(self._groups, memory, strict=True):
            for slot in slots:
                for path, part in self._parted(group, slot, np).items():
                    result[path].append(part)
        return result

    def _update(
        self,
        is_matrix: bool,
        weight: Tensor,
        gradient: Tensor,
        memory: list[Tensor],
        rate: Tensor,
        number: Tensor,
    ) -> Update:
        t, dtype = self._training, self._plan.precision.removeprefix("mixed_")
        now = Step(rate, number, t.momentum, t.beta_2, t.weight_decay, ops, is_matrix, dtype)
        return self._optimizer.update(weight, gradient, memory, now)

    def _size(self, path: str) -> int:
        return math.prod(self._shapes[path])

    def _parted(self, group: list[str], whole: Tensor, library: Tensor) -> Tensors:
        if len(group) == 1:
            return {group[0]: whole}
        parts = library.split(whole, np.cumsum([self._size(path) for path in group[:-1]]).tolist())
        return {
            p: _shaped(part, self._shapes[p], library) for p, part in zip(group, parts, strict=True)
        }


def _joined(arrays: list[Tensor], library: Tensor = ops) -> Tensor:
    if len(arrays) == 1:
        return arrays[0]
    return library.concatenate(
        [_shaped(each, (math.prod(each.shape),), library) for each in arrays]
    )


def _shaped(array: Tensor, shape: tuple[int, ...], library: Tensor) -> Tensor:
    return array if tuple(array.shape) == shape else library.reshape(array, shape)
