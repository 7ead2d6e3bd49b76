"""One input's way through a network."""

from collections.abc import Mapping

import numpy as np
from markupsafe import Markup, escape

from playground.experiment import Stage
from playground.experiment.layers import Dropout
from playground.figures import pictures, predictions
from playground.figures.diagram import shape_text
from playground.figures.html import macros
from playground.locale import _
from playground.model.model import Model, Weights

Unit = tuple[str, int]  # a stage's name, and the number of a map or unit in it


def response_maps(values: np.ndarray) -> np.ndarray:
    """One sample's output from a layer, as (count, height, width). A dense unit is one pixel."""
    return np.moveaxis(values, -1, 0) if values.ndim == 3 else values[:, None, None]


def path_through(model: Model, outputs: Weights) -> Markup:
    """The first few maps or units of each hidden layer."""
    rows = []
    for stage in model.architecture.stages[:-1]:
        if stage.layer.window() == (1, 1) and stage.output_shape == stage.input_shape:
            continue  # it would look like the layer before
        maps = response_maps(outputs[stage.name][0])
        count, side = (8, 44) if len(stage.output_shape) == 3 else (64, 9)
        title = str(stage.title)
        if len(maps) > count:
            title = _("{layer} ({shown} of {total})", layer=title, shown=count, total=len(maps))
        rows.append(pictures.heading(title) + pictures.tiles(maps[:count], side, stage.title))
    return Markup().join(rows) or escape(_("This network has no hidden layers."))


def overview(
    model: Model,
    outputs: Weights,
    chosen: Unit,
    dead: dict[str, np.ndarray],
    backbone: Markup | str = "",
    gradients: Mapping[str, tuple[np.ndarray, str]] | None = None,
) -> Markup:
    """Every map and unit, each a button that reports "stage:number". A backbone shows as given."""
    rows, template, task = [], macros("inside"), model.task
    if gradients:
        text = _(
            "On the right, the loss's gradient. A layer is a seventh paler for each factor of ten."
        )
        rows.append(template.note(text))
    for stage in model.architecture.stages:
        maps = response_maps(outputs[stage.name][0])
        marks = dict.fromkeys(np.flatnonzero(dead[stage.name]).tolist(), "dead")
        title = _title(stage, dead=len(marks))
        marks |= dict.fromkeys(model.switched_off(stage.name), "off")
        if chosen[0] == stage.name:
            marks[chosen[1]] = f"{marks.get(chosen[1], '')} chosen".strip()
        if len(stage.output_shape) == 3:
            side = 48 if len(maps) <= 64 else 36
        else:
            side = 28 if len(maps) <= 32 and not gradients else 16 if len(maps) <= 256 else 10
        if stage.layer.comes_first:
            body = backbone
        elif isinstance(stage.layer, Dropout):
            body = template.note(_("It acts only in training. Here it passes everything on."))
        else:
            names = task.outputs if stage.name == "output" else ()
            body = pictures.tiles(maps, side, stage.title, stage.name, marks, names)
            if gradients:
                strengths, caption = gradients[stage.name]
                faded = pictures.tiles(
                    response_maps(strengths), side, caption, stage.name, names=names, limit=1
                )
                body = macros("backward").beside(body, caption, faded)
        rows.append(template.layer(stage.name, title, body, chosen[0] == stage.name))
    prediction = outputs["prediction"][0]
    if task.classes:
        name, shown = _("Probabilities"), pictures.bars(prediction, task.classes)
    elif task.picture_shape:
        name, shown = _("What comes back"), predictions.details(prediction, task)
    else:
        name, shown = task.outputs[0], escape(task.label_text(*prediction))
    return Markup().join(rows) + template.probabilities(pictures.heading(name), shown)


def _title(stage: Stage, dead: int) -> Markup:
    layer, shape = stage.title, shape_text(stage.output_shape)
    if not dead:
        return pictures.heading(_("{layer} → {shape}", layer=layer, shape=shape))
    return pictures.heading(
        _("{layer} → {shape}, {dead} dead", layer=layer, shape=shape, dead=dead)
    )
