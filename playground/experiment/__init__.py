"""What to train, on what, and how: frozen, validated settings, with no Keras in sight."""

from playground.experiment.architecture import Architecture, Stage
from playground.experiment.config import Augmentation, Data, Experiment, Training

__all__ = ["Architecture", "Augmentation", "Data", "Experiment", "Stage", "Training"]
