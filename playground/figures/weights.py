"""A layer's weights, as pictures of what it looks for."""

import numpy as np
from markupsafe import Markup

from playground.experiment import Stage
from playground.experiment.layers import Conv
from playground.experiment.task import Task
from playground.figures import colours, pictures
from playground.figures.charts import Figure, axis, figure
from playground.locale import _

MOST_MAPS = 256


def has_maps(stage: Stage) -> bool:
    return "kernel" in stage.weight_shapes and len(stage.input_shape) == 3


def as_maps(stage: Stage, kernel: np.ndarray, channel: int = -1) -> np.ndarray:
    """One map for each filter or unit, over one input channel; for -1, in colour if it can be."""
    maps = _by_unit(stage, kernel)
    return maps if channel < 0 and maps.shape[-1] == 3 else maps[..., max(channel, 0)]


def unit_name(stage: Stage, unit: int, task: Task | None = None) -> str:
    """People count units from 1, so an output unit's number would name the wrong digit."""
    if stage.name == "output" and task:
        return task.output_title(unit)
    if isinstance(stage.layer, Conv):
        return _("Filter {number}", number=unit + 1)
    return _("Unit {number}", number=unit + 1)


def pictured(
    stage: Stage, kernel: np.ndarray, unit: int, channel: int, task: Task | None = None
) -> Markup:
    is_conv, channels = isinstance(stage.layer, Conv), stage.input_shape[-1]
    side, html = 36 if is_conv or channels > 3 else 56, Markup()
    if channels > 1:
        planes = np.moveaxis(_by_unit(stage, kernel)[unit], -1, 0)
        title = _(
            "{unit}: its weights on each of the {channels} input channels",
            unit=unit_name(stage, unit, task),
            channels=channels,
        )
        html = pictures.heading(title) + pictures.tiles(planes, side, title)
    maps = as_maps(stage, kernel, channel)
    shown = maps[:MOST_MAPS]
    title = _all_title(is_conv, len(shown), len(maps))
    if channels > 1 and channel >= 0:
        title = _("{units}, on input channel {channel}", units=title, channel=channel + 1)
    names = task.outputs[:MOST_MAPS] if task and stage.name == "output" else ()
    tiles = pictures.tiles(shown, side, title, marks={unit: "chosen"}, names=names)
    return html + pictures.heading(title) + tiles


def _all_title(is_conv: bool, shown: int, total: int) -> str:
    if shown == total:
        return _("Every filter") if is_conv else _("Every unit")
    if is_conv:
        return _("The first {shown} filters", shown=shown)
    return _("The first {shown} units", shown=shown)


def histogram(values: np.ndarray, title: str) -> Figure:
    limit = pictures.limit_of(values)
    counts, edges = np.histogram(values, 60, (-limit * (values.min() <= 0), limit))
    middles = (edges[:-1] + edges[1:]) / 2
    shades = [colours.ORANGE if middle > 0 else colours.BLUE for middle in middles]
    bars = {"type": "bar", "x": middles.tolist(), "y": counts.tolist(), "marker": {"color": shades}}
    return figure([bars], 210, xaxis=axis(title), yaxis=axis(_("How many")), bargap=0)


def _by_unit(stage: Stage, kernel: np.ndarray) -> np.ndarray:
    """(units, height, width, channels)"""
    if not isinstance(stage.layer, Conv):
        kernel = kernel.reshape(*stage.input_shape, -1)  # a dense unit has a weight for each pixel
    return np.moveaxis(kernel, -1, 0)
