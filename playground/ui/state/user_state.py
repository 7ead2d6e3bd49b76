"""One person's state. All their tabs show it, and it outlives a reload or a restart."""

import math
import secrets
import threading
import time
from collections import defaultdict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from playground.classroom.classroom import TEACHER
from playground.classroom.roster import Member
from playground.data.dataset import DataSet
from playground.data.photo_collection import PhotoCollection, PhotoFolder
from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.experiment.recipes import DEFAULT, recipes
from playground.locale import Message
from playground.runs.account import Account
from playground.runs.run import Run
from playground.ui.state.options import Page, PageOptions
from playground.ui.state.undo import Undoable

if TYPE_CHECKING:
    from playground.ui.state.picture import Picture  # SciPy is slow to import

AWAY_AFTER_SECONDS = 60
Stroke = dict[str, Any]  # as the pad reports it


class Selection(NamedTuple):
    draft: Experiment  # the settings on the Train page
    run: str | None  # the id of the run that the pages show


@dataclass(frozen=True, eq=False)
class Sample:
    """One that the user made or chose."""

    inputs: np.ndarray
    label: Any  # a class's name, or its number
    id: str = field(default_factory=lambda: secrets.token_hex(4))


SampleList = Undoable[tuple[Sample, ...]]


class TuningReport(NamedTuple):
    """Accuracies before and after fine-tuning."""

    samples: int
    on_own: tuple[float, float]
    on_test: tuple[float | None, float | None]


def no_samples() -> SampleList:
    return Undoable(())


def first_selection() -> Undoable[Selection]:
    return Undoable(Selection(recipes()[DEFAULT].experiment, None))


@dataclass(eq=False)
class UserState:
    account: Account
    member: Member | None = None  # in a class

    # storage.py saves these.
    selection: Undoable[Selection] = field(default_factory=first_selection)
    last_drafts: dict[str, Experiment] = field(default_factory=dict)  # by data set, oldest first
    options: PageOptions = field(default_factory=PageOptions)
    handouts_seen: int = 0
    strokes: list[Stroke] = field(default_factory=list)
    corrections: dict[str, SampleList] = field(default_factory=lambda: defaultdict(no_samples))
    sketches: SampleList = field(default_factory=no_samples)
    points: SampleList = field(default_factory=no_samples)
    curve: SampleList = field(default_factory=no_samples)  # points too, with no classes
    collection: Undoable[PhotoCollection] = field(
        default_factory=lambda: Undoable(PhotoCollection())
    )

    # These last until the server ends. These photos are never stored.
    photo: "Picture | None" = None
    filter_photo: "Picture | None" = None
    chosen_sample: tuple[DataSet, Sample] | None = None
    tuning_reports: dict[str, TuningReport] = field(default_factory=dict)  # by run
    version: int = 0  # counts actions, so that a tab knows when it is behind
    saved_version: int = 0
    saving: threading.Lock = field(default_factory=threading.Lock)
    save_timer: threading.Timer | None = None
    acting: threading.Lock = field(default_factory=threading.Lock)  # one action at a time
    save_problem: Message | None = None
    last_page: Page | None = None
    last_seen: float = -math.inf
    last_input: float = -math.inf
    last_batch: tuple[str, PhotoCollection] | None = None  # of photos, and what it has led to
    _drawing: "tuple[list[Stroke], Picture] | None" = None

    @property
    def draft(self) -> Experiment:
        return self.selection.value.draft

    @property
    def run(self) -> Run | None:
        """None too if it has been deleted or cannot be opened, which the Runs page shows."""
        id = self.selection.value.run
        try:
            return self.account.runs.open(id) if id else None
        except PlaygroundError:
            return None

    @property
    def run_of_draft(self) -> Run | None:
        """The current run, for as long as the Train page shows its settings."""
        return run if (run := self.run) and run.settings == self.draft else None

    @property
    def run_or_reader(self) -> Run:
        return self.run or self.account.workers.reader

    @property
    def photo_folder(self) -> PhotoFolder:
        return PhotoFolder(self.account.folder / "photos")

    @property
    def is_learner(self) -> bool:
        return self.member not in (None, TEACHER)

    @property
    def whereabouts(self) -> Page | None:
        return self.last_page if time.monotonic() < self.last_seen + AWAY_AFTER_SECONDS else None

    @property
    def drawing(self) -> "Picture | None":
        if not (strokes := self.strokes):
            return None
        from playground.ui.state.picture import Picture

        if self._drawing is None or self._drawing[0] is not strokes:
            self._drawing = strokes, Picture.drawn(strokes)
        return self._drawing[1]
