"""Gradients as pictures: at each layer's outputs, and at one unit's weights."""

import math
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from playground.experiment import Stage
from playground.figures import pictures
from playground.figures.backward import rows_shape
from playground.figures.html import macros
from playground.formatting import significant
from playground.locale import _
from playground.model.backward import Backward

DECADES = 7  # from the strongest colour to none


def at_outputs(backward: Backward) -> dict[str, tuple[np.ndarray, str]]:
    """For the first sample, by stage: colours' strengths, and a caption.

    Within a layer they are in proportion. Between layers the scale is logarithmic.
    """
    top = max(
        pictures.limit_of(each.back[0]) if each.back[0].any() else 1e-30 for each in backward.traces
    )
    result = {}
    for stage, trace in zip(backward.model.architecture.stages, backward.traces, strict=True):
        back = trace.back[0].astype(float).reshape(stage.output_shape)
        limit = pictures.limit_of(back)
        strength = max(1 + math.log10(limit / top) / DECADES, 0)
        size = significant(float(np.sqrt(np.mean(back**2))), 2)
        result[stage.name] = back / limit * strength, _("Gradient: typically {size}", size=size)
    return result


class Sheet(NamedTuple):
    """One unit's weights laid out flat, channel beside channel, with its bias after them."""

    rows: np.ndarray  # the kernel's row at each cell; -1 in the gaps

    @classmethod
    def of(cls, stage: Stage) -> "Sheet":
        shape = rows_shape(stage)
        count, gap = math.prod(shape), int(len(shape) == 3)
        maps = np.moveaxis(np.arange(count).reshape(shape if gap else (1, 1, -1)), -1, 0)
        maps = np.pad(maps, [(0, 0), (0, gap), (0, gap)], constant_values=-1)
        across = min(len(maps), max(math.ceil(math.sqrt(4 * len(maps))), 24 // maps.shape[2]))
        maps = np.pad(maps, [(0, -len(maps) % across), (0, 0), (0, 0)], constant_values=-1)
        cells = np.vstack([np.hstack([*line]) for line in np.split(maps, len(maps) // across)])
        cells = cells[: len(cells) - gap]
        side = max(len(cells) // 6, 1)  # so that the bias is large enough to point at
        bias = np.full((len(cells), side + 1 - gap), -1)
        bias[:side, -side:] = count
        return cls(np.hstack([cells, bias]))

    def row_at(self, across: float, down: float) -> int | None:
        shape = np.array(self.rows.shape)
        row = self.rows[tuple((np.array([down, across]) * shape).clip(0, shape - 1).astype(int))]
        return None if row < 0 else int(row)

    def figure(self, gradients: np.ndarray, row: int, is_held: bool) -> Markup:
        limit, (height, width) = pictures.limit_of(gradients), self.rows.shape
        image = pictures.signed(np.where(self.rows < 0, 0, gradients[self.rows]), limit)
        cells = np.argwhere(self.rows == row)
        box = *cells[0].tolist(), int(np.ptp(cells[:, 0])) + 1
        url, legend = pictures.data_url(image), pictures.legend(limit)
        return macros("backward").sheet(
            url, width, height, box, legend, row, len(gradients), is_held
        )
