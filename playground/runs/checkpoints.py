"""A run as files in its own folder. docs/formats.md describes them."""

import json
import re
import zipfile
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.locale import from_json, to_json
from playground.model.history import History, LayerStats, Score
from playground.model.model import Weights
from playground.model.train_state import BestEpoch, Phase, TrainState
from playground.paths import replacing
from playground.runs.run import RaceEntry, Run, Status

FORMAT = 2
CHECKPOINT = "checkpoint.npz"
PLAIN_FIELDS = ("name", "number", "device", "created", "began", "note", "test_score")
DAMAGE = (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile)


class TooNewError(PlaygroundError):
    """A later release wrote it."""


def write(run: Run, folder: Path) -> None:
    """Whenever this is cut short, the folder still holds the checkpoint before it, whole."""
    folder.mkdir(exist_ok=True)
    for step, weights in run.snapshots.items():
        if not _snapshot(folder, step).exists():
            _replace(_snapshot(folder, step), weights)

    state, history = run.state or TrainState({}), run.history
    about = {
        "format": FORMAT,
        **{name: to_json(getattr(run, name)) for name in PLAIN_FIELDS},
        "race": race_to_json(run.race),
        "experiment": run.experiment.model_dump(),
        "phase": asdict(run.phase),
        "ending": run.ending,
        "outcome": run.outcome,
        "step": state.step,
        "temperature": state.temperature,
        "best": state.best and {"epoch": state.best.epoch, "loss": state.best.loss},
        "rate_changes": list(run.rate_changes.items()),
        "edited_at": run.edited_at,
        "snapshots": list(run.snapshots),
        **{
            name: [vars(each) for each in getattr(history, name)]
            for name in ("epochs", "checks", "layer_stats")
        },
        "clock": history.clock,
    }
    optional = {"preview": run.preview, "test_predictions": run.test_predictions}
    best = state.best.weights if state.best else {}
    arrays = {
        "about": np.frombuffer(json.dumps(about).encode(), np.uint8),
        "batches": history.batches,
        "path": history.path,
        **{name: array for name, array in optional.items() if array is not None},
        **{f"weights/{path}": array for path, array in state.weights.items()},
        **{f"memory/{path}": np.array(slots) for path, slots in state.memory.items()},
        **{f"best/{path}": array for path, array in best.items()},
    }
    _replace(folder / CHECKPOINT, arrays)
    kept = {_snapshot(folder, step) for step in run.snapshots}
    for thinned_out in set(folder.glob("step-*.npz")) - kept:
        thinned_out.unlink()


def read(folder: Path) -> Run:
    """An unfinished run comes back paused."""
    arrays = _arrays(folder / CHECKPOINT)
    about = json.loads(arrays["about"].tobytes())
    if about["format"] > FORMAT:
        raise TooNewError("This run is from a newer Neural Playground. Upgrade to open it.")
    if about["format"] == 1:
        about = _from_format_1(about)
        arrays = {key.replace("probabilities", "predictions"): arrays[key] for key in arrays}
        arrays["path"] = History().path

    def group(name: str) -> dict[str, Any]:
        start = f"{name}/"
        return {key.removeprefix(start): arrays[key] for key in arrays if key.startswith(start)}

    run = Run(
        Experiment.parse(about["experiment"]),
        id=folder.name,
        race=race_from_json(about["race"]),
        history=History(
            arrays["batches"],
            tuple(Score(**each) for each in about["epochs"]),
            tuple(Score(**each) for each in about["checks"]),
            tuple(LayerStats(**each) for each in about["layer_stats"]),
            tuple(map(tuple, about["clock"])),
            arrays["path"],
        ),
        rate_changes=dict(about["rate_changes"]),
        edited_at=tuple(about["edited_at"]),
        preview=arrays.get("preview"),
        test_predictions=arrays.get("test_predictions"),
        ending=about["ending"] and Status(about["ending"]),
        outcome=about["outcome"] and Status(about["outcome"]),
        **{name: from_json(about[name]) for name in PLAIN_FIELDS},
    )
    run.phase, run.target = Phase(**about["phase"]), about["step"]
    if weights := group("weights"):
        best = about["best"] and BestEpoch(**about["best"], weights=group("best"))
        memory = {path: list(slots) for path, slots in group("memory").items()}
        run.state = TrainState(weights, memory, about["step"], best, about["temperature"])
    for step in about["snapshots"]:
        with suppress(*DAMAGE):  # which costs only that moment
            run.snapshots[step] = _arrays(_snapshot(folder, step))
    if run.test_score is None and run.test_predictions is not None:
        run.record_test_score(run.test_predictions)
    return run


def race_to_json(race: RaceEntry | None) -> dict[str, Any] | None:
    return {name: to_json(value) for name, value in vars(race).items()} if race else None


def race_from_json(race: dict[str, Any] | None) -> RaceEntry | None:
    return RaceEntry(**{name: from_json(value) for name, value in race.items()}) if race else None


def _from_format_1(about: dict[str, Any]) -> dict[str, Any]:
    """There a run's number was a part of its name, and a race's time a part of its title."""
    numbered, race = re.fullmatch(r"Run (\d{1,9}) · (.+)", about["name"], re.S), about["race"]
    return about | {
        "number": numbered and int(numbered[1]),
        "name": numbered[2] if numbered else about["name"],
        "race": race and race | {"title": race["title"].rpartition(" · ")[0]},
        "began": about["created"],
        "test_score": None,
        **{
            name: [{"metric": each.pop("accuracy"), **each} for each in about[name]]
            for name in ("epochs", "checks")
        },
        "temperature": 1,
        "edited_at": [],
        "phase": about["course"],
        "layer_stats": about["vitals"],
        **{name: about[name] and about[name].lower() for name in ("ending", "outcome")},
    }


def _snapshot(folder: Path, step: int) -> Path:
    return folder / f"step-{step}.npz"


def _arrays(path: Path) -> Weights:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        return dict(arrays)


def _replace(path: Path, arrays: dict[str, Any]) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, **arrays)
