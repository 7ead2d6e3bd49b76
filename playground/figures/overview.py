"""One input's way through a network."""

import numpy as np

from playground.experiment.layers import Dropout
from playground.figures import pictures
from playground.figures.diagram import shape_text
from playground.model.model import Model, Weights

Unit = tuple[str, int]  # a stage's name, and the number of a map or unit in it


def response_maps(values: np.ndarray) -> np.ndarray:
    """One sample's output from a layer, as (count, height, width). A dense unit is one pixel."""
    return np.moveaxis(values, -1, 0) if values.ndim == 3 else values[:, None, None]


def path_through(model: Model, outputs: Weights) -> str:
    """A glimpse of each hidden layer."""
    rows = []
    for stage in model.architecture.stages[:-1]:
        if stage.layer.window() == (1, 1) and stage.output_shape == stage.input_shape:
            continue  # it would look like the layer before
        maps = response_maps(outputs[stage.name][0])
        count, side = (8, 44) if len(stage.output_shape) == 3 else (64, 9)
        more = f" ({count} of {len(maps)})" if len(maps) > count else ""
        rows.append(
            pictures.heading(stage.title + more) + pictures.tiles(maps[:count], side, stage.title)
        )
    return "".join(rows) or "This network has no hidden layers."


def overview(model: Model, outputs: Weights, chosen: Unit, dead: dict[str, np.ndarray]) -> str:
    """Every map and unit, each a button that reports "stage:number"."""
    rows = []
    for stage in model.architecture.stages:
        maps = response_maps(outputs[stage.name][0])
        marks = dict.fromkeys(np.flatnonzero(dead[stage.name]).tolist(), "dead")
        count = f", {len(marks)} dead" if marks else ""
        marks |= dict.fromkeys(model.switched_off(stage.name), "off")
        if chosen[0] == stage.name:
            marks[chosen[1]] = f"{marks.get(chosen[1], '')} chosen".strip()
        if len(stage.output_shape) == 3:
            side = 48 if len(maps) <= 64 else 36
        else:
            side = 28 if len(maps) <= 32 else 16 if len(maps) <= 256 else 10
        title = pictures.heading(f"{stage.title} → {shape_text(stage.output_shape)}{count}")
        body = pictures.tiles(maps, side, stage.title, pick=stage.name, marks=marks)
        if isinstance(stage.layer, Dropout):
            body = (
                "<div><small>It acts only in training. Here it passes everything on.</small></div>"
            )
        look = "np-layer np-chosen" if chosen[0] == stage.name else "np-layer"
        rows.append(
            f'<div class="{look}"><button data-pick="{stage.name}:0">{title}</button>{body}</div>'
        )
    bars = pictures.bars(outputs["probabilities"][0], model.data_set.classes)
    return f'{"".join(rows)}<div class="np-layer">{pictures.heading("Probabilities")}{bars}</div>'
