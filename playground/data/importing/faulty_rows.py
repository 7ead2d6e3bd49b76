"""The rows of a table that cannot be used, each with its reason."""

from dataclasses import dataclass, field

import numpy as np

from playground.data.importing.imported_data import LeftOut
from playground.locale import Message

MOST_LISTED = 10_000


@dataclass
class FaultyRows:
    names: list[str]  # of the columns that may have no gaps, as pixels
    listed: LeftOut = field(default_factory=list)
    count: int = 0

    def among(
        self,
        numbers: np.ndarray,
        unlabelled: np.ndarray,
        too_long: np.ndarray,
        gaps: np.ndarray | None = None,
    ) -> np.ndarray:
        """Which of these rows are faulty. They are noted for `left_out`."""
        gaps = np.zeros((len(numbers), 0), bool) if gaps is None else gaps
        faulty = unlabelled | too_long | gaps.any(axis=1)
        for row in np.flatnonzero(faulty)[: MOST_LISTED - len(self.listed)]:
            if too_long[row]:
                reason = Message("It has more cells than the others.")
            elif unlabelled[row]:
                reason = Message("It has no label.")
            else:
                column = self.names[gaps[row].argmax()]
                reason = Message("Its {column} is missing, or not a number.", column=column)
            self.listed.append((Message("Row {number}", number=int(numbers[row])), reason))
        self.count += int(faulty.sum())
        return faulty

    @property
    def left_out(self) -> LeftOut:
        if not (more := self.count - len(self.listed)):
            return self.listed
        rest = Message("Further rows: {count:,}", count=more)
        return [*self.listed, (rest, Message("They are too many to list."))]
