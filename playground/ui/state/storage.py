"""A person's state as one file, workspace.npz. docs/formats.md describes it."""

import json
import logging
import shutil
import threading
import time
from collections.abc import Callable
from itertools import starmap
from typing import Any

import numpy as np

from playground.classroom.roster import Member
from playground.data.photo_collection import Card, Photo, PhotoCollection
from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.locale import Message
from playground.paths import replacing
from playground.runs.account import Account
from playground.runs.checkpoints import DAMAGE
from playground.ui.state.options import PageOptions
from playground.ui.state.undo import Undoable
from playground.ui.state.user_state import Sample, Selection, UserState

FORMAT = 2
FILE = "workspace.npz"
SAVE_AFTER_SECONDS = 0.2
About = dict[str, Any]


def load(account: Account, member: Member | None = None) -> UserState:
    """A part that is damaged costs only itself, and a copy of the file is set aside."""
    state, path, faults = UserState(account, member), account.folder / FILE, []

    def attempt(read: Callable[..., object], *arguments: object) -> None:
        try:
            read(*arguments)
        except (*DAMAGE, PlaygroundError) as error:
            faults.append(error)

    def read_file() -> None:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            about = json.loads(arrays["about"].tobytes())
            if about["format"] > FORMAT:
                raise ValueError(about["format"])
            for read in _read_pad, _read_selection, _read_options, _read_photos:
                attempt(read, state, about)
            for name, labels in about["labels"].items():
                attempt(_read_samples, state, name, labels, arrays)

    if path.exists():
        attempt(read_file)
    elif newest := account.runs.listing(1):  # made by a command or a notebook
        state.selection.value = Selection(state.draft, newest[0].id)
    if faults:
        aside = path.with_name(f"unreadable-{int(time.time())}-{FILE}")
        attempt(shutil.copy, path, aside)
        logging.getLogger(__name__).warning("Could not read all of %s. A copy is %s", FILE, aside)
        state.version += 1  # so that it is written again, whole
    return state


def save_soon(state: UserState) -> None:
    """In the background, and late enough for the page to be drawn first."""
    if state.version != state.saved_version and state.save_timer is None:
        state.save_timer = threading.Timer(SAVE_AFTER_SECONDS, save, [state])
        state.save_timer.start()


def save(state: UserState) -> None:
    with state.saving:
        state.save_timer = None
        if (version := state.version) == state.saved_version:
            return
        with state.acting:
            about, arrays = _contents(state)
        try:
            with replacing(state.account.folder / FILE) as draft, draft.open("wb") as file:
                np.savez(file, about=np.frombuffer(json.dumps(about).encode(), np.uint8), **arrays)
        except OSError as error:
            state.save_problem = Message(
                "Your settings and drawings are not saved ({reason}). Free some disk space.",
                reason=error.strerror,
            )
        else:
            state.saved_version, state.save_problem = version, None


def _contents(state: UserState) -> tuple[About, dict[str, Any]]:
    lists = {"sketches": state.sketches, "clicks/0": state.points, "curve": state.curve}
    lists |= {f"corrections/{name}": each for name, each in list(state.corrections.items())}
    groups = {name: each.value for name, each in lists.items() if each.value}
    about = {
        "format": FORMAT,
        "draft": state.draft.model_dump(),
        "run": state.selection.value.run,
        "undo": [(draft.model_dump(), run) for draft, run in state.selection.past],
        "last_drafts": [each.model_dump() for each in list(state.last_drafts.values())],
        "options": state.options.model_dump(mode="json", exclude_defaults=True),
        "handouts_seen": state.handouts_seen,
        "strokes": state.strokes,
        "photos": vars(state.collection.value),
        "labels": {name: [each.label for each in group] for name, group in groups.items()},
    }
    return about, {name: [each.inputs for each in group] for name, group in groups.items()}


def _read_pad(state: UserState, about: About) -> None:
    state.strokes, state.handouts_seen = about["strokes"], about["handouts_seen"]


def _read_selection(state: UserState, about: About) -> None:
    state.selection = Undoable(Selection(Experiment.parse(about["draft"]), about["run"]))
    earlier = about.get("undo", ())
    state.selection.past = [Selection(Experiment.parse(draft), run) for draft, run in earlier]
    drafts = map(Experiment.parse, about.get("last_drafts", ()))
    state.last_drafts = {each.data.name: each for each in drafts}


def _read_options(state: UserState, about: About) -> None:
    state.options = PageOptions.model_validate(about.get("options", {}))


def _read_photos(state: UserState, about: About) -> None:
    if saved := about.get("photos"):
        cards, photos = starmap(Card, saved["cards"]), starmap(Photo, saved["photos"])
        state.collection.value = PhotoCollection(tuple(cards), tuple(photos))
        state.photo_folder.keep_only([state.collection.value])  # a removal can no longer be undone


def _read_samples(state: UserState, name: str, labels: list[Any], arrays: Any) -> None:
    samples = tuple(Sample(*each) for each in zip(arrays[name], labels, strict=True))
    kind, _, key = name.partition("/")
    if kind == "corrections":
        state.corrections[key].value = samples
    else:
        {"sketches": state.sketches, "curve": state.curve}.get(kind, state.points).value += samples
