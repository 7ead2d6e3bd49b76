"""Small pictures of what a network has learned, which several pages show."""

from functools import lru_cache

from playground.data.catalog import data_set
from playground.data.splits import split
from playground.experiment import Data, Experiment
from playground.figures.pictures import heading, tiles
from playground.figures.plane import Plane
from playground.figures.weights import as_maps
from playground.model.model import Model
from playground.runs.run import Run
from playground.ui.state.user_state import lab
from playground.workers import rpc


@lru_cache(maxsize=32)
def plane_and_dots(data: Data, seed: int) -> tuple[Plane, str]:
    splits = split(data, seed)
    plane = Plane(splits.training[:], data_set(data))
    return plane, plane.dots(splits.training[:]) + plane.dots(splits.validation[:150], ringed=True)


def boundary_and_units(experiment: Experiment, model: Model | None) -> tuple[str, str]:
    plane, dots = plane_and_dots(experiment.data, experiment.training.seed)
    if model is None:
        return plane.figure(dots), ""
    outputs = lab().call(rpc.activations, model, plane.grid)
    title = heading(
        "What each unit responds to. Orange is positive and blue negative, "
        "in the maps and in the weights between them."
    )
    return plane.figure(dots, outputs["probabilities"]), title + plane.units(model, outputs)


def first_weights(model: Model, most_filters: int = 24) -> str:
    """Nothing, unless the first layer with weights looks at an image."""
    stages = model.architecture.stages
    first = next(stage for stage in stages if f"{stage.name}/kernel" in model.weights)
    if len(first.input_shape) != 3:
        return ""
    maps = as_maps(first, model.weights[f"{first.name}/kernel"])
    is_conv = len(first.output_shape) == 3
    shown = maps[: most_filters if is_conv else 10]
    title = "First filters" if is_conv else "First layer's weights"
    title += f" ({len(shown)} of {len(maps)})" if len(shown) < len(maps) else ""
    return f'<div class="np-caption">{title}</div>' + tiles(shown, 34 if is_conv else 56, title)


def brief(run: Run) -> str:
    """The boundary for points, or the first weights for images."""
    if data_set(run.experiment.data).kind != "points":
        return first_weights(run.model, 12) if run.model else ""
    plane, dots = plane_and_dots(run.experiment.data, run.experiment.training.seed)
    answers = lab().call(rpc.probabilities, run.model, plane.grid) if run.model else None
    return f'<div style="width:200px">{plane.figure(dots, answers)}</div>'
