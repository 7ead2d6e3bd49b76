"""From a table's row to a network's inputs.

A row has a number for each column: the value itself, a category's place in its list, or NaN for a
gap. A column of categories gives an input of 0 or 1 for each. Gaps get such an input too.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from playground.locale import _

Tensor = Any
NUMBER, GAP = -1, -2  # the kinds of input that stand for no category


@dataclass(frozen=True)
class Feature:
    """A column that a network learns from."""

    name: str
    categories: tuple[str, ...] = ()  # none for a column of numbers
    # These two tell nothing of the test split.
    seen: tuple[int, ...] = ()  # the categories that get an input
    has_gaps: bool = False

    @classmethod
    def of(cls, name: str, categories: tuple[str, ...], values: np.ndarray) -> "Feature":
        """From the column's values outside the test split."""
        gaps = np.isnan(values)
        seen = np.unique(values[~gaps]).astype(int).tolist() if categories else ()
        return cls(name, categories, tuple(seen), bool(gaps.any()))

    @property
    def is_plain(self) -> bool:
        return not (self.categories or self.has_gaps)

    def text(self, value: float) -> str:
        if np.isnan(value):
            return "–"
        if self.categories:
            return self.categories[int(value)] if 0 <= value < len(self.categories) else "?"
        # With no thousands separators, since it may be a year.
        return np.format_float_positional(np.float32(value), trim="-")


class Input(NamedTuple):
    column: int
    kind: int  # a category's number, NUMBER or GAP


@dataclass(frozen=True)
class Encoding:
    features: tuple[Feature, ...]

    @cached_property
    def inputs(self) -> list[Input]:
        return [
            Input(column, kind)
            for column, each in enumerate(self.features)
            for kind in (*(each.seen if each.categories else [NUMBER]), *[GAP] * each.has_gaps)
        ]

    @cached_property
    def columns(self) -> np.ndarray:
        return np.array([each.column for each in self.inputs], np.int32)

    @cached_property
    def kinds(self) -> np.ndarray:
        return np.array([each.kind for each in self.inputs], np.float32)

    @cached_property
    def is_plain(self) -> bool:
        """Whether a row with no gaps is its own input."""
        return all(each.is_plain for each in self.features)

    def names(self) -> list[str]:
        def name(feature: Feature, kind: int) -> str:
            if kind == GAP:
                return _("{column} is missing", column=feature.name)
            return feature.name if kind == NUMBER else f"{feature.name} = {feature.text(kind)}"

        return [name(self.features[column], kind) for column, kind in self.inputs]

    def for_gaps(self, scale: Tensor, offset: Tensor, ops: Any = np) -> Tensor:
        """What each input gets for a gap. A number gets the training mean, which scales to 0."""
        mean = -offset / ops.where(scale == 0, 1.0, scale)
        return ops.where(self.kinds == NUMBER, mean, (self.kinds == GAP).astype(np.float32))

    def apply(self, rows: Tensor, for_gaps: Tensor, ops: Any = np) -> Tensor:
        """With NumPy or keras.ops."""
        values = ops.take(rows, self.columns, axis=-1)
        matches = ops.where(ops.equal(values, self.kinds), np.float32(1), np.float32(0))
        is_gap = ops.not_equal(values, values)  # only NaN is; LiteRT has no isnan
        return ops.where(is_gap, for_gaps, ops.where(self.kinds == NUMBER, values, matches))

    def scaling(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each input's scale and offset, from the training rows. Numbers get a mean of 0 and a
        standard deviation of 1. The others stay 0 or 1, or are always 0 if they never occur."""
        scale, offset = np.ones(len(self.inputs)), np.zeros(len(self.inputs))
        for number, (column, kind) in enumerate(self.inputs):
            values = rows[:, column].astype(float)
            known = values[~np.isnan(values)]
            if kind != NUMBER:
                scale[number] = len(known) < len(values) if kind == GAP else kind in known
            elif len(known):
                scale[number] = 1 / known.std() if np.ptp(known) else 1
                offset[number] = -known.mean() * scale[number]
            else:
                scale[number] = 0
        return scale, offset
