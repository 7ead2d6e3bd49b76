"""Training as a chain of slices. The result does not depend on where the slices are cut."""

import importlib
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from playground.data.samples import Samples
from playground.data.scaling import learned_scaling
from playground.data.sizing import (
    architecture_of,
    generated_count,
    steps_per_epoch,
    total_steps,
)
from playground.data.splits import training_samples
from playground.engine import backend, jit
from playground.engine.backbones.running import backbone
from playground.engine.backend import Tensor, to_device, to_numpy
from playground.engine.features import network_splits
from playground.engine.inference import in_batches
from playground.engine.network import Tensors, network_for
from playground.engine.plan import Plan, plan_for
from playground.engine.train_step import Batches, Carry, TrainStep, train_step_for
from playground.experiment import Experiment, Training
from playground.model import calibration
from playground.model.history import History, LayerStats, Score, check_size
from playground.model.model import Model
from playground.model.train_state import (
    SNAPSHOT_STEPS,
    BestEpoch,
    DivergedError,
    Phase,
    SliceResult,
    TrainState,
)

STEPS_PER_CALL = 256  # at most; arrays keep this length, so that XLA compiles them once
PREVIEW_SIZE = 12


def initial_state(experiment: Experiment) -> TrainState:
    training = experiment.training
    with backend.on("CPU"):  # the same start, whichever device trains
        network = network_for(architecture_of(experiment))
        weights = network.initial_weights(training.initializer, training.seed)

    return TrainState(weights | learned_scaling(experiment, network_splits(experiment).training))


def advance(
    experiment: Experiment, state: TrainState, phase: Phase, steps: int, device: str
) -> SliceResult:
    """Take `steps` steps, or fewer if training stops early or is about to diverge."""
    device = backend.nearest(device)
    with backend.on(device):
        while True:
            result = _take_steps(experiment, state, phase, steps, device)
            if _is_finite(result):
                return result
            if steps <= 1:
                raise DivergedError("The loss stopped being a number.")
            steps //= 2  # close in on the last good step


def score_test(model: Model, device: str) -> np.ndarray:
    """Predictions for the test split."""
    return _predictions(model, network_splits(model.experiment).test, device)


def temperature(model: Model, device: str) -> float:
    """That calibrates the model on the validation split."""
    samples = network_splits(model.experiment).validation[: calibration.MOST_SAMPLES]
    return calibration.fitted_temperature(_predictions(model, samples, device), samples.labels)


def load_data(experiment: Experiment, device: str) -> None:
    """And the machine code that its steps will call, if any."""
    device = backend.nearest(device)
    _training_tensors(experiment, device)
    if plan_for(architecture_of(experiment), total_steps(experiment), device).pooled:
        importlib.import_module("playground.engine.kernels.conv_pool")


def warm_up(experiment: Experiment) -> None:
    """Load and compile what the experiment needs, by taking one step and throwing it away."""
    if networks := architecture_of(experiment).pretrained:  # all its features would take too long
        for name in networks:
            backbone(name)
        return
    phase = Phase(0, 1, experiment.training.learning_rate, "constant")
    advance(experiment, initial_state(experiment), phase, 1, backend.devices()[0])


def _take_steps(
    experiment: Experiment, state: TrainState, phase: Phase, steps: int, device: str
) -> SliceResult:
    program, splits = _program(experiment, device), network_splits(experiment)
    training, per_epoch = experiment.training, steps_per_epoch(experiment)
    carry = initial_carry(program, state)
    step, end, best = state.step, state.step + steps, state.best
    batches, epochs, snapshots, stopped_early = [History().batches], [], {}, False

    samples, pool_rows = _training_tensors(experiment, device)
    path = [History().path]
    while step < end and not stopped_early:
        snapshot = next(each for each in SNAPSHOT_STEPS if each > step)
        rows = _next_batches(pool_rows, training, step, min(end, snapshot), program.fills_batches)
        carry = run_batches(program, carry, samples, rows, phase, training.seed, step)
        sizes = np.sum(rows >= 0, axis=1, dtype=np.float32)
        scores = to_numpy(carry.scores)[: len(rows)]
        batches.append(np.column_stack([scores[:, :2], sizes]))
        path.append(scores[:, 2:].reshape(-1, 2))
        step += len(rows)
        if step == snapshot:
            snapshots[step] = to_numpy(carry.weights)
        if step % per_epoch == 0:
            epochs.append(_assess(program, carry.weights, splits.validation).score(step))
            if training.patience:
                if best is None or epochs[-1].loss < best.loss:
                    best = BestEpoch(step // per_epoch, epochs[-1].loss, to_numpy(carry.weights))
                stopped_early = step // per_epoch - best.epoch >= training.patience

    check = _assess(
        program, carry.weights, splits.validation[: check_size(program.network.architecture)]
    )
    memory = program.updater.by_path(to_numpy(carry.memory))
    state = TrainState(to_numpy(carry.weights), memory, step, best)
    layer_stats = LayerStats(
        step,
        _kernel_rms(state.weights),
        _kernel_rms(to_numpy(carry.gradients)) if steps else {},
        check.dead_share,
    )
    history = History(
        np.concatenate(batches),
        tuple(epochs),
        (check.score(step),),
        (layer_stats,),
        path=np.concatenate(path),
    )
    return SliceResult(state, history, check.predictions[:PREVIEW_SIZE], stopped_early, snapshots)


def _next_batches(
    rows: np.ndarray, training: Training, step: int, end: int, fill: bool
) -> np.ndarray:
    """The samples of the coming steps, a row for each. A short batch is filled, or comes alone."""
    size = min(training.batch_size, len(rows))
    epoch, done = divmod(step, -(-len(rows) // size))
    order = _epoch_order(len(rows), training.seed, epoch)
    waiting = rows[order[done * size :][: min(end - step, STEPS_PER_CALL) * size]]
    if fill:
        waiting = np.append(waiting, np.full(-len(waiting) % size, -1))
    count = len(waiting) // size
    return waiting[: count * size].reshape(count, -1) if count else waiting[None]


@lru_cache(maxsize=8)
def _epoch_order(size: int, seed: int, epoch: int) -> np.ndarray:
    return np.random.default_rng([seed, epoch, 3]).permutation(size).astype(np.int32)


def initial_carry(program: TrainStep, state: TrainState) -> Carry:
    weights = to_device(state.weights)
    unset = {path: weights[path] for path in program.network.trainable}  # until the first step
    return Carry(weights, to_device(program.updater.grouped(state.memory)), unset, None)


def run_batches(
    program: TrainStep,
    carry: Carry,
    samples: tuple[Tensor, Tensor],
    rows: np.ndarray,
    phase: Phase,
    seed: int,
    step: int,
) -> Carry:
    steps = step + np.arange(STEPS_PER_CALL)
    counts = (rows >= 0).astype(np.float32)
    to_length = [(0, STEPS_PER_CALL - len(rows)), (0, 0)]
    batches = Batches(
        np.pad(np.maximum(rows, 0).astype(np.int32), to_length),
        np.pad(counts / counts.sum(axis=1, keepdims=True), to_length),
        phase.rates(steps).astype(np.float32),
        _seeds(seed, steps),
        (steps + 1).astype(np.float32),
    )
    carry = carry._replace(
        scores=to_device(np.zeros((STEPS_PER_CALL, 2 + len(program.traced)), np.float32))
    )
    return program.take_steps(carry, len(rows), to_device(batches), *samples)


def _seeds(seed: int, steps: np.ndarray) -> np.ndarray:
    """Each step owns 64: the first for augmentation, the others for dropout layers."""
    return np.stack([np.full_like(steps, seed), steps * 64], axis=1).astype(np.int32)


class Batch(NamedTuple):
    inputs: Tensor  # warped already
    labels: Tensor
    size: int  # without the blanks that fill it
    seed: Tensor
    plan: Plan


def next_batch(experiment: Experiment, step: int, scale: np.ndarray, device: str) -> Batch:
    program, (pool, pool_rows) = _program(experiment, device), _training_tensors(experiment, device)
    (rows,) = _next_batches(pool_rows, experiment.training, step, step + 1, program.fills_batches)
    inputs, labels = (jit.take(each, to_device(rows.clip(0).astype(np.int32))) for each in pool)
    seed = to_device(_seeds(experiment.training.seed, np.array([step]))[0])
    labels = program.objective.targets(inputs, labels)
    inputs = program.augment(inputs, seed, to_device(scale)) if program.augment else inputs
    return Batch(inputs, labels, int(np.sum(rows >= 0)), seed, program.plan)


class _Assessment(NamedTuple):
    loss: float
    metric: float
    predictions: np.ndarray
    dead_share: dict[str, float]

    def score(self, step: int) -> Score:
        return Score(step, self.loss, self.metric)


def _assess(program: TrainStep, weights: Tensors, samples: Samples) -> _Assessment:
    parts = [
        to_numpy(program.assess(weights, *to_device((samples.inputs[rows], samples.labels[rows]))))
        for rows in in_batches(len(samples), program.network.architecture)
    ]
    losses, answers, peaks = zip(*parts, strict=True)
    predictions = np.concatenate(answers)
    dead_share = {}
    for name in peaks[0]:
        stacked = np.stack([part[name] for part in peaks])
        dead_share[name] = float((stacked.reshape(-1, stacked.shape[-1]).max(axis=0) <= 0).mean())
    loss = np.concatenate(losses).mean(dtype=float)
    task = program.network.architecture.task
    metric = task.score(predictions, task.targets(samples))
    return _Assessment(float(loss), metric, predictions, dead_share)


def _predictions(model: Model, samples: Samples, device: str) -> np.ndarray:
    device = backend.nearest(device)
    with backend.on(device):
        program = _program(model.experiment, device)
        return _assess(program, to_device(model.weights), samples).predictions


def _kernel_rms(arrays: dict[str, np.ndarray]) -> dict[str, float]:
    return {
        path.removesuffix("/kernel"): float(np.sqrt(np.square(array, dtype=float).mean()))
        for path, array in arrays.items()
        if path.endswith("/kernel")
    }


def _is_finite(result: SliceResult) -> bool:
    losses = [score.loss for score in result.history.checks + result.history.epochs]
    arrays = [np.array(losses), result.history.batches, *result.state.weights.values()]
    return all(np.isfinite(array).all() for array in arrays)


def _program(experiment: Experiment, device: str) -> TrainStep:
    architecture, steps = architecture_of(experiment), total_steps(experiment)
    return train_step_for(architecture, experiment.training, experiment.augmentation, steps, device)


def _training_tensors(
    experiment: Experiment, device: str
) -> tuple[tuple[Tensor, Tensor], np.ndarray]:
    """A whole pool of inputs and labels, and which of its rows are for training."""
    seed, extra = experiment.training.seed, generated_count(experiment)
    chosen = (
        training_samples(experiment.data, seed, extra)
        if extra
        else network_splits(experiment).training
    )
    labels = np.zeros_like(chosen.pool.labels)
    labels[chosen.rows] = chosen.labels
    with backend.on(device):
        # Small pools come and go with each seed, and should not push a large one off the device.
        is_small = chosen.pool.inputs.nbytes < 1_000_000
        inputs = to_device(chosen.pool.inputs) if is_small else _kept_on(device, chosen.pool)
        return (inputs, to_device(labels)), chosen.rows


@lru_cache(maxsize=3)
def _kept_on(device: str, pool: Samples) -> Tensor:
    return to_device(pool.inputs)
