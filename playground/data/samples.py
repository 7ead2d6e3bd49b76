from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Samples:
    inputs: np.ndarray  # raw values: (count, height, width, channels) or (count, features)
    labels: np.ndarray  # (count,) class numbers as int32, or values as float32
    bursts: np.ndarray | None = None  # (count,) equal for frames that were filmed in one go

    @classmethod
    def of(cls, inputs: np.ndarray, labels: np.ndarray) -> "Samples":
        """Samples in standard form, from arrays as libraries and files give them."""
        inputs = inputs[..., None] if inputs.ndim == 3 else inputs
        inputs = inputs if inputs.dtype == np.uint8 else inputs.astype(np.float32, copy=False)
        return cls(inputs, labels.astype(np.float32 if labels.dtype.kind == "f" else np.int32))

    def __len__(self) -> int:
        return len(self.labels)

    def __add__(self, other: "Samples") -> "Samples":
        inputs = np.concatenate([self.inputs, other.inputs])
        return Samples(inputs, np.concatenate([self.labels, other.labels]))

    def __getitem__(self, rows: slice | np.ndarray) -> "Samples":
        bursts = None if self.bursts is None else self.bursts[rows]
        return Samples(self.inputs[rows], self.labels[rows], bursts)


@dataclass(frozen=True, eq=False)
class Selection:
    """Some rows of a pool, uncopied: thirty runs with thirty seeds share one MNIST."""

    pool: Samples
    rows: np.ndarray
    labels: np.ndarray  # one for each row; label noise makes them differ from the pool's

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: slice | np.ndarray) -> Samples:
        return Samples(self.pool.inputs[self.rows[which]], self.labels[which])


TrainAndTest = tuple[Samples, Samples]
