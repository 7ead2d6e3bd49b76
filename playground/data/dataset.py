from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from playground.data.downloads import RemoteFile
from playground.data.samples import TrainAndTest
from playground.experiment import Data
from playground.experiment.layers import Shape
from playground.locale import Text

DIGITS = tuple("0123456789")
Kind = Literal["ink", "photo", "points", "table"]  # handwriting, other images, 2 features, or more


@dataclass(frozen=True)
class DataSet:
    """What a data set is, known without loading it."""

    title: Text
    credit: Text
    kind: Kind
    shape: Shape
    classes: tuple[str, ...]
    size: int  # samples for training and validation together
    load: Callable[[Data, int], TrainAndTest] = field(compare=False)  # from the settings and a seed
    brightest: int = 255
    features: tuple[str, ...] = ("x", "y")
    label: str = ""  # the column that a table's labels came from
    files: tuple[RemoteFile, ...] = ()
    settings: tuple[str, ...] = ()  # the fields of Data that shape it
    stored_at: Path | None = None  # for the user's own data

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
