"""What follows from an experiment once its data set is known, still without loading anything."""

import math

from playground.data.catalog import data_set
from playground.data.splits import split_sizes
from playground.errors import PlaygroundError
from playground.experiment import Architecture, Augmentation, Experiment
from playground.limits import limits

MAX_STEPS = 2_000_000


def architecture_of(experiment: Experiment) -> Architecture:
    return data_set(experiment.data).architecture(experiment)


def suited(experiment: Experiment) -> Experiment:
    """With a loss that its task has, and no setting that it has no use for."""
    changes: dict[str, object] = {
        "training": data_set(experiment.data).task.suited(experiment.training)
    }
    if architecture_of(experiment).backbone:  # each picture's features are worked out only once
        changes["augmentation"] = Augmentation()
    elif data_set(experiment.data).task.picture_shape:  # a warped picture would not be its target
        changes["augmentation"] = Augmentation(input_noise=experiment.augmentation.input_noise)
    is_same = all(getattr(experiment, name) == value for name, value in changes.items())
    return experiment if is_same else experiment.changed(**changes)


def generated_count(experiment: Experiment) -> int:
    return experiment.augmentation.styles if data_set(experiment.data).has_digits else 0


def samples_per_epoch(experiment: Experiment) -> int:
    return split_sizes(experiment.data)[0] + generated_count(experiment)


def steps_per_epoch(experiment: Experiment) -> int:
    """The last batch counts even if it is not full."""
    return math.ceil(samples_per_epoch(experiment) / experiment.training.batch_size)


def total_steps(experiment: Experiment) -> int:
    return steps_per_epoch(experiment) * experiment.training.epochs


def check_photo_count(count: int) -> None:
    if count > limits().photos:
        raise PlaygroundError(
            "That is {count:,} photos, and the limit is {most:,}. Use fewer.",
            count=count,
            most=limits().photos,
        )


def check(experiment: Experiment) -> None:
    """Refuse an experiment that cannot be trained, before anything is allocated for it."""
    largest_batch = min(experiment.training.batch_size, samples_per_epoch(experiment))
    architecture_of(experiment).check(largest_batch)
    if architecture_of(experiment).backbone:
        check_photo_count(sum(split_sizes(experiment.data)))
    if generated_count(experiment) > limits().generated_digits:
        raise PlaygroundError(
            "In a class, a run can have {most:,} generated digits. Choose fewer, under "
            "Augmentation.",
            most=limits().generated_digits,
        )
    if (steps := total_steps(experiment)) > MAX_STEPS:
        raise PlaygroundError(
            "training.epochs: this run would take {steps:,} steps, and the limit is {most:,}. Use "
            "fewer epochs or a larger batch.",
            steps=steps,
            most=MAX_STEPS,
        )
