"""One input's way through a network."""

import numpy as np

from playground.engine.records import Model
from playground.figures import pictures


def response_maps(values: np.ndarray) -> np.ndarray:
    """One sample's output from a layer, as (count, height, width). A dense unit is one pixel."""
    return np.moveaxis(values, -1, 0) if values.ndim == 3 else values[:, None, None]


def path_through(model: Model, outputs: dict[str, np.ndarray]) -> str:
    """A glimpse of each layer that has weights or pools."""
    rows = []
    for stage in model.architecture.stages[:-1]:
        if stage.layer.window() == (1, 1) and stage.output_shape == stage.input_shape:
            continue
        maps = response_maps(outputs[stage.name][0])
        count, side = (8, 44) if len(stage.output_shape) == 3 else (64, 9)
        more = f" ({count} of {len(maps)})" if len(maps) > count else ""
        rows.append(pictures.heading(stage.title + more) + pictures.tiles(maps[:count], side, stage.title))
    return "".join(rows) or "This network has no hidden layers."
