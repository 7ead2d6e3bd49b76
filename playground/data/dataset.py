from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from playground.data.caches import cached
from playground.data.downloads import RemoteFile
from playground.data.samples import TrainAndTest
from playground.experiment import Architecture, Data, Experiment
from playground.experiment.encoding import Encoding, Feature
from playground.experiment.layers import Shape
from playground.experiment.task import Reconstruction, Task
from playground.locale import Text

DIGITS = tuple("0123456789")
# Handwriting, other images, one number to predict another from, two numbers, or any other rows.
Kind = Literal["ink", "photo", "curve", "points", "table"]
_encoding = cached(64)(Encoding)  # for a wide table, listing the inputs takes a while


@dataclass(frozen=True)
class DataSet:
    """What a data set is, known without loading it."""

    title: Text
    credit: Text
    kind: Kind
    shape: Shape
    task: Task
    size: int  # samples for training and validation together
    load: Callable[[Data, int], TrainAndTest] = field(compare=False)  # from the settings and a seed
    brightest: int = 255
    features: tuple[Feature, ...] = ()  # of rows
    label: str = ""  # the column that a table's labels came from
    files: tuple[RemoteFile, ...] = ()
    settings: tuple[str, ...] = ()  # the fields of Data that shape it
    stored_at: Path | None = None  # for the user's own data
    validation_size: int = 0  # if it brings its own validation split: its first so many samples
    is_standardised: bool = True  # if not, a weight is the very slope that one sees

    @property
    def classes(self) -> tuple[str, ...]:
        return self.task.classes

    def with_target(self, target: str) -> "DataSet":
        """Only pictures can be their own targets."""
        if target == "labels" or not self.is_image:
            return self
        task = Reconstruction((), shape=self.shape, brightest=self.brightest, of_labels=self.task)
        return replace(self, task=task)

    def architecture(self, experiment: Experiment) -> Architecture:
        encoding = _encoding(self.features, experiment.data.inputs) if self.features else None
        return Architecture(experiment.layers, self.shape, self.task, encoding)

    @property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.features)

    @property
    def has_large_photos(self) -> bool:
        return self.kind == "photo" and min(self.shape[:2]) >= 64

    @property
    def can_be_plotted(self) -> bool:
        """Whether one picture can show the network's answer for every possible sample."""
        return self.kind in ("curve", "points")

    @property
    def is_image(self) -> bool:
        return len(self.shape) == 3

    @property
    def has_digits(self) -> bool:
        return self.kind == "ink" and self.classes == DIGITS

    @property
    def missing_files(self) -> list[RemoteFile]:
        return [file for file in self.files if not file.path.exists()]

    @property
    def is_here(self) -> bool:
        return self.stored_at.exists() if self.stored_at else not self.missing_files
