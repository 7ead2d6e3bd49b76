"""What the user has in hand. It lives in the server, so that it survives a reload."""

from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from playground.experiment import Experiment
from playground.experiment.recipes import DEFAULT, recipes
from playground.runs.lab import Lab
from playground.runs.run import Run

if TYPE_CHECKING:
    from playground.ui.picture import Picture


@dataclass(frozen=True, eq=False)
class Subject:
    """An input for Inside to look at."""

    data: str  # the name of the data set that it suits
    pixels: np.ndarray
    label: int | None


@dataclass
class Workspace:
    draft: Experiment = field(default_factory=lambda: recipes()[DEFAULT].experiment)
    run: Run | None = None  # the one that the pages show
    choices: dict[str, Any] = field(default_factory=dict)  # of view options, by widget key
    strokes: list[dict[str, Any]] = field(default_factory=list)  # on the canvas
    drawing: "Picture | None" = None
    photo: "Picture | None" = None
    subject: Subject | None = None  # the sample that was last clicked
    own_samples: dict[str, list[tuple[np.ndarray, int]]] = field(
        default_factory=dict
    )  # by data set
    sketches: list[tuple[np.ndarray, str]] = field(default_factory=list)  # data in the making
    clicks: list[list[tuple[np.ndarray, str]]] = field(default_factory=list)
    tuning_reports: dict[str, list[tuple[str, ...]]] = field(default_factory=dict)  # by run

    @property
    def picture(self) -> "Picture | None":
        is_drawing = self.choices.get("picture-source", "Draw") == "Draw"
        return self.drawing if is_drawing else self.photo


@cache
def lab() -> Lab:
    return Lab()


@cache
def workspace() -> Workspace:
    run = lab().latest()
    return Workspace(draft=run.experiment, run=run) if run else Workspace()
