"""Small pictures of what a network has learned, which several pages show."""

import numpy as np
from markupsafe import Markup

from playground.data.caches import cached
from playground.data.catalog import data_set
from playground.data.splits import split
from playground.experiment import Data, Experiment
from playground.figures import neurons
from playground.figures.pictures import tiles
from playground.figures.plane import Plane, plane_for
from playground.figures.weights import as_maps
from playground.locale import _
from playground.model.model import Model
from playground.model.surface import is_line
from playground.runs.run import Run
from playground.runs.worker_pool import WorkerPool
from playground.ui.widgets.components import html
from playground.workers import rpc


@cached(32)
def _plane_and_dots(data: Data, seed: int) -> tuple[Plane, Markup]:
    splits = split(data, seed)
    plane = plane_for(splits.training[:] + splits.validation[:150], data_set(data))
    return plane, plane.dots(splits.validation[:150], ringed=True) + plane.dots(splits.training[:])


def plane_and_dots(experiment: Experiment) -> tuple[Plane, Markup]:
    return _plane_and_dots(experiment.data, experiment.training.seed)


def points(experiment: Experiment) -> Markup:
    plane, dots = plane_and_dots(experiment)
    return plane.figure(dots)


@cached(32)
def on_grid(workers: WorkerPool, model: Model) -> np.ndarray:
    return workers.call(rpc.predict, model, plane_and_dots(model.experiment)[0].grid)


def units(workers: WorkerPool, model: Model, stage: str, unit: int) -> Markup:
    plane = plane_and_dots(model.experiment)[0]
    outputs = workers.call(rpc.activations, model, plane.grid)
    figure = neurons.diagram(
        plane, model, outputs, neurons.Chosen(stage, unit, -1), is_editable=False
    )
    return html.narrow(figure, 350 if is_line(model.architecture) else 700)


def first_weights(model: Model, most_filters: int = 24) -> Markup:
    """Nothing, unless the first layer with weights looks at an image."""
    stages = model.architecture.stages
    first = next(stage for stage in stages if f"{stage.name}/kernel" in model.weights)
    if len(first.input_shape) != 3:
        return Markup()
    maps = as_maps(first, model.weights[f"{first.name}/kernel"])
    is_conv = len(first.output_shape) == 3
    shown = maps[: most_filters if is_conv else 10]
    title = _("First filters") if is_conv else _("First layer's weights")
    if len(shown) < len(maps):
        title = _("{title} ({shown} of {total})", title=title, shown=len(shown), total=len(maps))
    return html.caption(title) + tiles(shown, 34 if is_conv else 56, title)


def thumbnail(workers: WorkerPool, run: Run) -> Markup:
    """The boundary or the fit, or the first weights for images."""
    model = run.model
    if not data_set(run.experiment.data).can_be_plotted:
        return first_weights(model, 12) if model else Markup()
    plane, dots = plane_and_dots(run.experiment)
    return html.narrow(plane.figure(dots, on_grid(workers, model) if model else None), 200)
