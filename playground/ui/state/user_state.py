"""What one person has in hand. It lives in the server, so that it survives a reload."""

import threading
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import streamlit as st

from playground import paths
from playground.classroom.classroom import TEACHER
from playground.classroom.roster import Member
from playground.errors import PlaygroundError
from playground.runs.run import Run
from playground.runs.user_runs import Lab
from playground.ui.server import resources as host
from playground.ui.state.storage import Belongings

if TYPE_CHECKING:
    from playground.ui.state.picture import Picture

COOKIE = "playground-key"


@dataclass(frozen=True, eq=False)
class Subject:
    """An input for Inside to look at."""

    data: str  # the name of the data set that it suits
    pixels: np.ndarray
    label: int | None


@dataclass(eq=False)
class Workspace:
    lab: Lab
    member: Member | None  # in a class
    kept: Belongings  # the part that also survives a restart
    run: Run | None = None  # the one that the pages show
    choices: dict[str, Any] = field(default_factory=dict)  # of view options, by widget key
    photo: "Picture | None" = None
    subject: Subject | None = None  # the sample that was last clicked
    tuning_reports: dict[str, list[tuple[str, ...]]] = field(default_factory=dict)  # by run
    actions: int = 0  # a count, by which a tab knows that another has been used
    _drawing: "tuple[object, Picture] | None" = None

    @property
    def is_learner(self) -> bool:
        return self.member not in (None, TEACHER)

    @property
    def drawing(self) -> "Picture | None":
        if not (strokes := self.kept.strokes):
            return None
        from playground.ui.state.picture import Picture  # SciPy is slow to import

        if self._drawing is None or self._drawing[0] is not strokes:
            self._drawing = strokes, Picture.drawn(strokes)
        return self._drawing[1]

    @property
    def picture(self) -> "Picture | None":
        is_drawing = self.choices.get("picture-source", "Draw") == "Draw"
        return self.drawing if is_drawing else self.photo

    def save(self) -> None:
        self.kept.run = self.run.id if self.run else None
        if self.member is None or self.lab.folder.exists():  # or they have left the class
            self.kept.write(self.lab.folder)


on_behalf_of: ContextVar[Workspace] = ContextVar("workspace")  # for work outside a page's script
workspaces: dict[str, Workspace] = {}
_opening = threading.Lock()


def workspace() -> Workspace:
    """Of the person whose page is being drawn."""
    return on_behalf_of.get(None) or workspace_for(st.context.cookies.get(COOKIE, ""))


def lab() -> Lab:
    return workspace().lab


def workspace_for(key: str) -> Workspace:
    """Outside a class there is just one, and every browser on this computer shares it."""
    room = host.room()
    member = room.member(key) if room else None
    if room and member is None:
        raise PlaygroundError("You are no longer in this class. Reload the page to join again.")
    id = member.id if member else ""
    if known := workspaces.get(id):  # without waiting while someone else's is read from disk
        return known
    with _opening:
        if id not in workspaces:
            own = room.desk(member) if room and member else Lab(host.workshop(), paths.folder())
            workspaces[id] = _opened(own, member)
        return workspaces[id]


def _opened(own: Lab, member: Member | None) -> Workspace:
    kept, run = Belongings.read(own.folder), None
    try:
        if id := kept.run or next((each.id for each in own.store.summaries(1)), None):
            run = own.run(id)
    except PlaygroundError:
        run = None  # deleted or damaged, which the Runs page shows
    return Workspace(own, member, kept, run)
