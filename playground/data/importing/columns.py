"""A table's columns: what they are called, and what each holds."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from playground.data.importing.cells import Cells
from playground.data.importing.headers import MISSING
from playground.data.importing.labels import classes_of
from playground.data.importing.layout import Layout
from playground.data.names import tidy_name
from playground.errors import PlaygroundError
from playground.locale import Message

ID_NAME = re.compile(
    r"id|index|no\.?|#|unnamed: 0|row.?(number|no)|.*[ _]id|(?-i:.*[a-z]I[dD])|.*番号",
    re.IGNORECASE,
)
FEW_VALUES = 10
USUAL_CATEGORIES, MOST_CATEGORIES = 200, 2000  # the second only if the user insists
YEARS = range(1800, 2200)


@dataclass(frozen=True, eq=False)
class Column:
    """Each distinct text is examined once."""

    name: str
    place: int
    texts: np.ndarray
    numbers: np.ndarray  # for each text; NaN for a word or a gap
    codes: np.ndarray  # for each row, which text it has

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.texts))

    @cached_property
    def is_gap(self) -> np.ndarray:
        """For each text. Among words, "none" is a word, and among codes such as EU so is NA."""
        gaps = np.zeros(len(self.texts), bool)
        words = np.flatnonzero(np.isnan(self.numbers))
        gaps[words] = [text.lower() in MISSING for text in self.texts[words]]
        others = self.texts[~gaps]
        if len(others) and len(words) == len(self.texts):
            are_codes = all(re.fullmatch("[A-Z]{2,4}", text) for text in others)
            gaps &= [t.lower() != "none" and not (are_codes and t == "NA") for t in self.texts]
        return gaps

    @cached_property
    def distinct(self) -> int:
        return int(np.sum(~self.is_gap))

    @cached_property
    def present(self) -> int:
        return int(self.counts[~self.is_gap].sum())

    @cached_property
    def has_numbers(self) -> bool:
        """A slip, or a word for a gap, does not change that. But 1, 2, 3, "4+" are categories."""
        is_number = ~np.isnan(self.numbers)
        share, words = (
            self.counts[is_number].sum() / max(self.present, 1),
            ~(is_number | self.is_gap),
        )
        return share >= 0.95 or (share > 0.5 and words.sum() <= 3 and is_number.sum() > FEW_VALUES)

    @property
    def values(self) -> np.ndarray:
        return self.numbers[self.codes]

    @property
    def cells(self) -> np.ndarray:
        return self.texts[self.codes]

    @property
    def is_whole(self) -> bool:
        return self.has_numbers and not np.any(self.numbers % 1 > 0)

    @property
    def could_be_classes(self) -> bool:
        has_few = self.distinct <= np.clip(self.present / 2, 2, 100)
        return self.distinct > 1 and has_few and (self.is_whole or not self.has_numbers)

    def categories(self, may_be_garbled: bool) -> tuple[tuple[str, ...], np.ndarray]:
        """Their names, and each row's number among them or NaN."""
        if self.distinct > MOST_CATEGORIES:
            raise PlaygroundError(
                "The column {column} has {count:,} categories, and the limit is {most:,}. "
                "Leave it out.",
                column=self.name,
                count=self.distinct,
                most=MOST_CATEGORIES,
            )
        is_there, numbers = ~self.is_gap[self.codes], np.full(len(self.codes), np.nan)
        names, numbers[is_there] = classes_of(self.cells[is_there], may_be_garbled, MOST_CATEGORIES)
        return names, numbers

    def why_useless(self, as_numbers: bool) -> Message | None:
        if as_numbers:
            return Message("It only numbers the rows.") if self._numbers_rows() else None
        if self.distinct > max(self.present / 2, FEW_VALUES):
            return Message("Most rows have their own text in it, like a name.")
        if self.distinct > USUAL_CATEGORIES:
            return Message("It has {count:,} different texts.", count=self.distinct)
        return None

    def _numbers_rows(self) -> bool:
        """Whole numbers that never repeat, and that count from the start or are named as ids."""
        if not self.is_whole or self.distinct < 0.98 * len(self.codes):
            return False
        low, high = np.nanmin(self.numbers), np.nanmax(self.numbers)
        is_dense = high - low < 1.25 * self.distinct and self.distinct >= FEW_VALUES
        leads = self.place == 0 and low not in YEARS and np.all(np.diff(self.values) > 0)
        return bool(ID_NAME.fullmatch(self.name) or (is_dense and (low in (0, 1) or leads)))


def columns_of(cells: Cells, names: list[str], numbers: np.ndarray) -> list[Column]:
    texts, columns = cells.texts.to_numpy(object), []
    for place, name in enumerate(names):
        used, codes = np.unique(cells.codes[:, place], return_inverse=True)
        columns.append(Column(name, place, texts[used], numbers[used], codes.astype(np.int32)))
    return columns


def names_of(layout: Layout) -> list[str]:
    given = [*(layout.header or ()), *[""] * layout.width][: layout.width]
    names = [tidy_name(name) or f"column {n + 1}" for n, name in enumerate(given)]
    counts = Counter(names)
    return [
        f"{name} (column {n + 1})" if counts[name] > 1 else name for n, name in enumerate(names)
    ]


def loosely(name: str) -> str:
    return unicodedata.normalize("NFKC", tidy_name(name)).casefold()


def columns_named(wanted: Sequence[str], names: list[str]) -> list[int]:
    """By the exact name, or else in any case, or else by number."""
    if not wanted:
        return []
    numbers = {str(n + 1): n for n in range(len(names))}
    folded = {loosely(name): n for n, name in reversed(list(enumerate(names)))}
    exact = {name: n for n, name in enumerate(names)}
    loose, found = numbers | folded, []
    for name in wanted:
        if (column := exact.get(name, loose.get(loosely(name)))) is None:
            raise PlaygroundError(
                "There is no column {name!r:.40}. Choose from {names:.200}.",
                name=name,
                names=", ".join(names),
            )
        found.append(column)
    return found
