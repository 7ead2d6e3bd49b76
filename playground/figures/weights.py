"""A layer's weights, as pictures of what it looks for."""

import numpy as np

from playground.experiment import Stage
from playground.experiment.layers import Conv
from playground.figures import colours, pictures
from playground.figures.charts import Figure, axis, figure

MOST_MAPS = 256


def has_maps(stage: Stage) -> bool:
    return "kernel" in stage.weight_shapes and len(stage.input_shape) == 3


def as_maps(stage: Stage, kernel: np.ndarray, channel: int = -1) -> np.ndarray:
    """One map for each filter or unit, over one input channel; for -1, in colour if it can be."""
    maps = _by_unit(stage, kernel)
    return maps if channel < 0 and maps.shape[-1] == 3 else maps[..., max(channel, 0)]


def pictured(stage: Stage, kernel: np.ndarray, unit: int, channel: int) -> str:
    word, channels = "Filter" if isinstance(stage.layer, Conv) else "Unit", stage.input_shape[-1]
    side, html = 36 if word == "Filter" or channels > 3 else 56, ""
    if channels > 1:
        planes = np.moveaxis(_by_unit(stage, kernel)[unit], -1, 0)
        title = f"{word} {unit + 1}: its weights on each of the {channels} input channels"
        html = pictures.heading(title) + pictures.tiles(planes, side, title)
    maps = as_maps(stage, kernel, channel)
    title = (
        f"Every {word.lower()}"
        if len(maps) <= MOST_MAPS
        else f"The first {MOST_MAPS} {word.lower()}s"
    )
    title += f", on input channel {channel + 1}" if channels > 1 and channel >= 0 else ""
    return (
        html
        + pictures.heading(title)
        + pictures.tiles(maps[:MOST_MAPS], side, title, marks={unit: "chosen"})
    )


def histogram(values: np.ndarray) -> Figure:
    limit = pictures.limit_of(values)
    counts, edges = np.histogram(values, 60, (-limit, limit))
    middles = (edges[:-1] + edges[1:]) / 2
    shades = [colours.ORANGE if middle > 0 else colours.BLUE for middle in middles]
    bars = {"type": "bar", "x": middles.tolist(), "y": counts.tolist(), "marker": {"color": shades}}
    return figure([bars], 210, xaxis=axis("Weight"), yaxis=axis("How many"), bargap=0)


def _by_unit(stage: Stage, kernel: np.ndarray) -> np.ndarray:
    """(units, height, width, channels)"""
    if not isinstance(stage.layer, Conv):
        kernel = kernel.reshape(*stage.input_shape, -1)  # a dense unit has a weight for each pixel
    return np.moveaxis(kernel, -1, 0)
