"""The pictures of a network on points in a plane, which several pages show."""

from functools import lru_cache

from playground.data.catalog import data_set
from playground.data.splits import split
from playground.engine import tasks
from playground.engine.records import Model
from playground.experiment import Data, Experiment
from playground.figures.pictures import heading
from playground.figures.plane import Plane
from playground.ui.workspace import lab


@lru_cache(maxsize=4)
def plane_and_dots(data: Data, seed: int) -> tuple[Plane, str]:
    splits = split(data, seed)
    plane = Plane(splits.training[:], data_set(data))
    return plane, plane.dots(splits.training[:]) + plane.dots(splits.validation[:150], ringed=True)


def boundary_and_units(experiment: Experiment, model: Model | None) -> tuple[str, str]:
    plane, dots = plane_and_dots(experiment.data, experiment.training.seed)
    if model is None:
        return plane.figure(dots), ""
    outputs = lab().ask(tasks.activations, model, plane.grid)
    title = heading(
        "What each unit responds to. Orange is positive and blue negative, "
        "in the maps and in the weights between them."
    )
    return plane.figure(dots, outputs["probabilities"]), title + plane.units(model, outputs)
