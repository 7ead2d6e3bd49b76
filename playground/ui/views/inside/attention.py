"""Sums, for attention: point at a patch."""

from contextlib import suppress
from typing import Any

import numpy as np

from playground.experiment import Stage
from playground.figures import pictures
from playground.figures.attention import attention, heads_of
from playground.model.model import Weights
from playground.ui.state.options import InsideOptions
from playground.ui.widgets.live import Panels


class AttentionView:
    def __init__(
        self, options: InsideOptions, stage: Stage, pixels: np.ndarray, brightest: int
    ) -> None:
        self.options, self.stage, self.picture = options, stage, pictures.raw(pixels, brightest)
        self._inputs: list[np.ndarray] = []  # the latest query, key and value

    def panels(self, outputs: Weights | None = None) -> Panels:
        if outputs:
            self._inputs = [outputs[name][0] for name in self.stage.reads]
        grid, count = self.stage.output_shape[:2], dict(self.stage.layer)["heads"]
        patch, head = self.options.patch % (grid[0] * grid[1]), self.options.head % count
        query, key, value = self._inputs
        return {
            "attention": attention(
                self.picture, grid, heads_of(query, key, value, count, patch), patch, head
            )
        }

    def point(self, fields: dict[str, Any]) -> Panels:
        grid = np.array(self.stage.output_shape[:2])
        with suppress(KeyError, TypeError, ValueError):
            if "patch" in fields:
                self.options.patch = int(fields["patch"]) - 1
            else:
                across, down = fields.get("point") or fields["place"]
                row, column = (np.array([down, across]) * grid).clip(0, grid - 1).astype(int)
                self.options.patch = int(row * grid[1] + column)
        return self.panels()

    def choose_head(self, head: str) -> None:
        self.options.head = int(head)
