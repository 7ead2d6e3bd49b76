"""Every layer's filters and its response to one input."""

import numpy as np

from playground.engine import tasks
from playground.engine.records import Model
from playground.figures import pictures
from playground.figures.diagram import shape_text
from playground.figures.weights import as_maps
from playground.ui.workspace import lab


def overview(model: Model, pixels: np.ndarray) -> str:
    source = model.data_set
    outputs = lab().ask(tasks.activations, model, pixels[None])
    rows = [
        pictures.heading("Input")
        + pictures.picture(pictures.raw(pixels, source.brightest), 112, "Input")
    ]
    for stage in model.architecture.stages:
        values, html = (
            outputs[stage.name][0],
            pictures.heading(f"{stage.title} → {shape_text(stage.output_shape)}"),
        )
        kernel = model.weights.get(f"{stage.name}/kernel")
        if kernel is not None and (values.ndim == 3 or stage.input_shape == source.shape):
            html += "<small>Filters, on the first channel</small>" + pictures.tiles(
                as_maps(stage, kernel), 48, "Filters"
            )
        if stage.name == "output":
            html += pictures.bars(outputs["probabilities"][0], source.classes)
        else:
            maps = np.moveaxis(values, -1, 0) if values.ndim == 3 else values[:, None, None]
            html += "<small>Response</small>" + pictures.tiles(
                maps, 48 if values.ndim == 3 else 12, "Response"
            )
        rows.append(html)
    return "".join(rows)
