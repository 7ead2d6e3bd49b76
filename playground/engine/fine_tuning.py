"""Teaching a trained model a few new samples, without making it forget the old ones."""

import numpy as np

from playground.data.samples import Samples
from playground.engine import backend
from playground.engine.backend import to_device, to_numpy
from playground.engine.features import network_inputs, network_splits
from playground.engine.train_step import train_step_for
from playground.engine.training import initial_carry, run_batches
from playground.experiment import Augmentation, Training
from playground.model.model import Model
from playground.model.train_state import Phase, TrainState

STEPS, NEW_PER_BATCH, OLD_PER_BATCH = 120, 8, 40
LEARNING_RATE = 0.001
VARIETY = Augmentation(shift=0.04, rotation=8, zoom=0.08)


def fine_tune(model: Model, new: Samples) -> Model:
    """A copy that has trained a little more, on batches that mix new samples with old."""
    rng = np.random.default_rng(0)
    known = network_splits(model.experiment).training
    new = Samples(network_inputs(model.experiment, new.inputs), new.labels)
    used, picks = np.unique(
        rng.integers(len(known), size=STEPS * OLD_PER_BATCH), return_inverse=True
    )
    old = known[used]
    rows = np.hstack(
        [
            picks.reshape(STEPS, OLD_PER_BATCH),
            len(old) + rng.integers(len(new), size=(STEPS, NEW_PER_BATCH)),
        ]
    )
    samples = old + new
    phase = Phase(0, STEPS, LEARNING_RATE, "warm_cosine")
    with backend.on("CPU"):  # a GPU would spend longer compiling than this takes
        program = train_step_for(model.architecture, Training(), VARIETY, STEPS, "CPU")
        tensors = to_device((samples.inputs.astype(np.float32), samples.labels))
        carry = initial_carry(program, TrainState(model.weights))
        carry = run_batches(program, carry, tensors, rows, phase, seed=0, step=0)
    return Model(model.experiment, to_numpy(carry.weights))
