"""From a table's row to a network's inputs.

A row has a number for each column: the value itself, a category's place in its list, or NaN for a
gap. A column of categories gives an input of 0 or 1 for each. Gaps get such an input too.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from playground.errors import PlaygroundError
from playground.locale import _

Tensor = Any
GAP, NUMBER, SINE, PRODUCT, LOGARITHM = -1, -2, -3, -4, -5  # the inputs that are no category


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
    kind: int  # a category's number, or one of the kinds above
    other: int = 0  # the column that a product is with
    unit: float = 1  # of a logarithm

    @classmethod
    def parse(cls, term: str) -> "Input":
        """One of Data.inputs, such as sin:1, product:1:2 or log:3:0.1."""
        name, column, *rest = term.split(":")
        kind, first = {"sin": SINE, "product": PRODUCT, "log": LOGARITHM}[name], int(column) - 1
        if kind == PRODUCT:
            return cls(first, kind, other=int(rest[0]) - 1)
        return cls(first, kind, first, *map(float, rest))


@dataclass(frozen=True)
class Encoding:
    features: tuple[Feature, ...]
    derived: str = ""  # as Data.inputs has them

    def __post_init__(self) -> None:
        derived = map(Input.parse, self.derived.split())
        for column in {column for each in derived for column in (each.column, each.other)}:
            if column >= len(self.features) or self.features[column].categories:
                raise PlaygroundError(
                    "data.inputs: the data has no column {number} of numbers. Remove that input.",
                    number=column + 1,
                )

    @cached_property
    def inputs(self) -> list[Input]:
        own = [
            Input(column, kind, column)
            for column, each in enumerate(self.features)
            for kind in (*(each.seen if each.categories else [NUMBER]), *[GAP] * each.has_gaps)
        ]
        return own + [Input.parse(term) for term in self.derived.split()]

    @cached_property
    def arrays(self) -> dict[str, np.ndarray]:
        """Each field of all the inputs."""
        types = {"column": np.int32, "kind": np.float32, "other": np.int32, "unit": np.float32}
        return {key: np.array([getattr(i, key) for i in self.inputs], types[key]) for key in types}

    @property
    def columns(self) -> np.ndarray:
        return self.arrays["column"]

    @property
    def kinds(self) -> np.ndarray:
        return self.arrays["kind"]

    @cached_property
    def is_plain(self) -> bool:
        """Whether a row with no gaps is its own input."""
        return not self.derived and all(each.is_plain for each in self.features)

    def names(self) -> list[str]:
        return [self._name(each) for each in self.inputs]

    def for_gaps(self, scale: Tensor, offset: Tensor, ops: Any = np) -> Tensor:
        """What each input gets for a gap. A number gets the training mean, which scales to 0."""
        mean = -offset / ops.where(scale == 0, 1.0, scale)
        return ops.where(self.kinds == GAP, np.float32(1), mean)

    def apply(self, rows: Tensor, for_gaps: Tensor, ops: Any = np) -> Tensor:
        """With NumPy or keras.ops."""
        values, kinds = ops.take(rows, self.columns, axis=-1), self.kinds
        if PRODUCT in kinds:
            others = ops.take(rows, self.arrays["other"], axis=-1)
            values = ops.where(kinds == PRODUCT, values * others, values)
        is_gap = ops.not_equal(values, values)  # only NaN is; LiteRT has no isnan
        if SINE in kinds:
            values = ops.where(kinds == SINE, ops.sin(values), values)
        if LOGARITHM in kinds:
            logs = ops.log(ops.maximum(values, np.float32(0)) / self.arrays["unit"] + 1)
            values = ops.where(kinds == LOGARITHM, logs, values)
        matches = ops.where(
            ops.equal(values, kinds), (kinds >= 0).astype(np.float32), np.float32(0)
        )
        return ops.where(is_gap, for_gaps, ops.where(kinds <= NUMBER, values, matches))

    def scaling(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each input's scale and offset, from the training rows. Numbers get a mean of 0 and a
        standard deviation of 1. The others stay 0 or 1, or are always 0 if they never occur."""
        for_gaps = np.select([self.kinds <= NUMBER, self.kinds == GAP], [np.nan, 1], 0)
        # In parts, since a few columns of categories can make thousands of inputs.
        parts = np.array_split(rows, -(-len(rows) * len(self.inputs) // 2_000_000))

        def total(measure: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
            encoded = (self.apply(part, for_gaps) for part in parts)
            return np.sum([np.nansum(measure(each), axis=0) for each in encoded], axis=0)

        count = total(np.isfinite).clip(1)
        mean = total(lambda values: values) / count
        spread = np.sqrt(total(lambda values: (values - mean) ** 2) / count)
        spread[spread <= 1e-9 * np.abs(mean)] = 0
        scale = np.where(self.kinds <= NUMBER, 1 / np.where(spread, spread, 1), mean > 0)
        return scale, np.where(self.kinds <= NUMBER, -mean * scale, 0)

    def _name(self, input: Input) -> str:
        feature, other = self.features[input.column], self.features[input.other].name
        if input.kind >= 0:
            return f"{feature.name} = {feature.text(input.kind)}"
        return {
            GAP: _("{column} is missing", column=feature.name),
            NUMBER: feature.name,
            SINE: f"sin {feature.name}",
            PRODUCT: f"{other}²" if other == feature.name else f"{feature.name} × {other}",
            LOGARITHM: f"log(1 + {feature.name}" + f" / {input.unit:g}" * (input.unit != 1) + ")",
        }[input.kind]
