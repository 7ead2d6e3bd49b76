"""What a person has made besides runs and data sets, and the file that keeps it."""

import json
import logging
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from playground.data.catalog import data_set
from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.experiment.recipes import DEFAULT, recipes
from playground.paths import replacing
from playground.runs.store import DAMAGE

FORMAT = 1
FILE = "workspace.npz"
Labelled = list[tuple[np.ndarray, Any]]


@dataclass
class Belongings:
    draft: Experiment = field(default_factory=lambda: recipes()[DEFAULT].experiment)
    run: str | None = None  # the id of the one that the pages show
    handouts_seen: int = 0
    strokes: list[dict[str, Any]] = field(default_factory=list)  # on the pad
    corrections: dict[str, Labelled] = field(default_factory=dict)  # by data set
    sketches: Labelled = field(default_factory=list)  # data in the making
    clicks: list[Labelled] = field(default_factory=list)
    _written: str = ""

    @classmethod
    def read(cls, folder: Path) -> "Belongings":
        if not (path := folder / FILE).exists():
            return cls()
        try:
            with np.load(path, allow_pickle=False) as file:
                return cls._of(json.loads(file["about"].tobytes()), file)
        except (*DAMAGE, PlaygroundError):
            aside = path.replace(path.with_name(f"unreadable-{int(time.time())}-{FILE}"))
            logging.getLogger(__name__).warning("Could not read %s, so it is now %s", FILE, aside)
            return cls()

    def write(self, folder: Path) -> None:
        """Only if something has changed, since this is called after every click."""
        groups = {
            "sketches": self.sketches,
            **{f"corrections/{name}": each for name, each in self.corrections.items()},
            **{f"clicks/{number}": each for number, each in enumerate(self.clicks)},
        }
        plain = {name: getattr(self, name) for name in ("run", "handouts_seen", "strokes")}
        labels = {name: [label for _, label in each] for name, each in groups.items() if each}
        about = json.dumps(
            {"format": FORMAT, "draft": self.draft.model_dump(), **plain, "labels": labels}
        )
        if about == self._written:
            return
        arrays: dict[str, Any] = {name: [inputs for inputs, _ in groups[name]] for name in labels}
        try:
            with replacing(folder / FILE) as draft, draft.open("wb") as file:
                np.savez(file, about=np.frombuffer(about.encode(), np.uint8), **arrays)
        except OSError:
            return  # the next click tries again, and a run's status line reports a full disk
        self._written = about

    @classmethod
    def _of(cls, about: dict[str, Any], arrays: Any) -> "Belongings":
        if about["format"] != FORMAT:
            raise ValueError(about["format"])
        kept = cls(run=about["run"], handouts_seen=about["handouts_seen"], strokes=about["strokes"])
        for name, labels in about["labels"].items():
            kind, _, key = name.partition("/")
            samples = list(zip(arrays[name], labels, strict=True))
            if kind == "sketches":
                kept.sketches = samples
            elif kind == "clicks":
                kept.clicks.append(samples)
            else:
                kept.corrections[key] = samples
        try:
            draft = Experiment.parse(about["draft"])
            data_set(draft.data)
        except PlaygroundError:
            return kept  # its data is gone, and the drawings are still good
        kept.draft = draft
        return kept
