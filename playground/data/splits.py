"""Three splits that never share a sample: to learn from, to check on, and for the final score."""

import tarfile
import zipfile
import zlib
from dataclasses import dataclass

import numpy as np

from playground.data.caches import cached
from playground.data.catalog import data_set
from playground.data.samples import Samples, Selection
from playground.data.stratification import stratified_order
from playground.errors import PlaygroundError
from playground.experiment import Data, Experiment

DAMAGE = (OSError, EOFError, KeyError, ValueError, tarfile.TarError, zlib.error, zipfile.BadZipFile)


@dataclass(frozen=True, eq=False)
class Splits:
    training: Selection
    validation: Samples
    test: Samples


def split_sizes(data: Data) -> tuple[int, int]:
    """How many samples are for training and how many for validation."""
    size, own = (source := data_set(data)).size, source.validation_size
    validation = own or max(1, round(size * data.validation_share))
    return min(size - validation, data.training_size or size), validation


def splits_of(experiment: Experiment) -> Splits:
    return split(experiment.data, experiment.training.seed)


def training_samples(data: Data, seed: int, generated: int) -> Selection:
    """The training split, and so many generated digits after it."""
    training = split(data, seed).training
    return _with_generated(data, seed, generated) if generated else training


@cached(2)
def _with_generated(data: Data, seed: int, count: int) -> Selection:
    from playground.data.builtin.generated_digits import generated_digits  # SciPy is slow to import

    source = data_set(data)
    made_up = generated_digits(count, source.shape[0], source.brightest, seed)
    both = split(data, seed).training[:] + made_up
    return Selection(both, np.arange(len(both)), both.labels)


def split(data: Data, seed: int) -> Splits:
    source = data_set(data)  # asked every time, as another process may have deleted the data
    if source.missing_files:
        raise PlaygroundError(
            "{title} is not on this computer yet. Download it first.", title=source.title
        )
    if not source.is_here:
        raise PlaygroundError(
            "{title} is not on this computer. Add it on the Data page.", title=source.title
        )
    try:
        return _split(data, seed)
    except DAMAGE:
        if source.stored_at:
            raise PlaygroundError(
                "The stored copy of {title} is damaged. Add the same file again on the Data page.",
                title=source.title,
            ) from None
        if not source.files:
            raise
        raise PlaygroundError(
            "The copy of {title} is damaged. Delete {folder}, and download it again.",
            title=source.title,
            folder=str(source.files[0].path.parent),
        ) from None


@cached(4)
def _split(data: Data, seed: int) -> Splits:
    source = data_set(data)
    pool, test = source.load(data, seed)
    training_size, validation_size = split_sizes(data)
    rng = np.random.default_rng(seed)
    if own := source.validation_size:
        order = np.append(np.arange(own), own + rng.permutation(len(pool) - own))
    elif source.stored_at or source.kind == "table":  # these may be small, and have rare classes
        order = stratified_order(source.task.strata(pool.labels), rng)
    else:
        order = rng.permutation(len(pool))
    rows = order[validation_size:][:training_size]
    labels = pool.labels[rows]
    wrong = rng.choice(len(labels), round(data.label_noise * len(labels)), replace=False)
    labels[wrong] = source.task.wrong_labels(labels[wrong], rng)
    return Splits(Selection(pool, rows, labels), pool[order[:validation_size]], test)
