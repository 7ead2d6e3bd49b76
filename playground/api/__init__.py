"""The way in from Python. The command line is a thin layer over it."""

from playground.api.data import load_data
from playground.api.evaluation import Evaluation
from playground.api.loading import load
from playground.api.trained_model import TrainedModel
from playground.api.training import (
    TrainingRun,
    download_backbones,
    list_recipes,
    list_runs,
    open_run,
    train,
)
from playground.errors import PlaygroundError
from playground.experiment import Experiment

__all__ = [
    "Evaluation",
    "Experiment",
    "PlaygroundError",
    "TrainedModel",
    "TrainingRun",
    "download_backbones",
    "list_recipes",
    "list_runs",
    "load",
    "load_data",
    "open_run",
    "train",
]
