"""A run as files in its own folder. docs/formats.md describes them."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.model.history import History, LayerStats, Score
from playground.model.model import Weights
from playground.model.train_state import BestEpoch, Phase, TrainState
from playground.paths import replacing
from playground.runs.run import Run, Status

FORMAT = 1
CHECKPOINT = "checkpoint.npz"
PLAIN_FIELDS = ("name", "device", "created", "race", "note")


def write(run: Run, folder: Path) -> None:
    """Whenever this is cut short, the folder still holds the checkpoint before it, whole."""
    folder.mkdir(exist_ok=True)
    for step, weights in run.snapshots.items():
        if not _snapshot(folder, step).exists():
            _replace(_snapshot(folder, step), weights)
    state, history = run.state or TrainState({}), run.history
    about = {
        "format": FORMAT,
        **{name: getattr(run, name) for name in PLAIN_FIELDS},
        "experiment": run.experiment.model_dump(),
        "course": asdict(run.phase),
        "ending": run.ending,
        "outcome": run.outcome,
        "step": state.step,
        "best": state.best and {"epoch": state.best.epoch, "loss": state.best.loss},
        "rate_changes": list(run.rate_changes.items()),
        "snapshots": list(run.snapshots),
        **{
            name.replace("layer_stats", "vitals"): [vars(each) for each in getattr(history, name)]
            for name in ("epochs", "checks", "layer_stats")
        },
        "clock": history.clock,
    }
    optional = {"preview": run.preview, "test_probabilities": run.test_probabilities}
    arrays = {
        "about": np.frombuffer(json.dumps(about).encode(), np.uint8),
        "batches": history.batches,
        **{name: array for name, array in optional.items() if array is not None},
        **{f"weights/{path}": array for path, array in state.weights.items()},
        **{f"memory/{path}": np.array(slots) for path, slots in state.memory.items()},
        **{
            f"best/{path}": array
            for path, array in (state.best.weights if state.best else {}).items()
        },
    }
    _replace(folder / CHECKPOINT, arrays)
    for thinned_out in set(folder.glob("step-*.npz")) - {
        _snapshot(folder, step) for step in run.snapshots
    }:
        thinned_out.unlink()


def read(folder: Path) -> Run:
    """An unfinished run comes back paused."""
    arrays = _arrays(folder / CHECKPOINT)
    about = json.loads(arrays["about"].tobytes())
    if about["format"] != FORMAT:
        raise PlaygroundError("This run is from a newer Neural Playground. Upgrade to open it.")

    def group(name: str) -> dict[str, Any]:
        return {
            key.partition("/")[2]: array
            for key, array in arrays.items()
            if key.startswith(f"{name}/")
        }

    run = Run(Experiment.parse(about["experiment"]), about["name"])
    run.id, run.phase = folder.name, Phase(**about["course"])
    for name in PLAIN_FIELDS:
        setattr(run, name, about[name])
    run.ending, run.outcome = (
        about[name] and Status(about[name]) for name in ("ending", "outcome")
    )
    if weights := group("weights"):
        best = about["best"] and BestEpoch(**about["best"], weights=group("best"))
        memory = {path: list(slots) for path, slots in group("memory").items()}
        run.state = TrainState(weights, memory, about["step"], best)
    run.history = History(
        arrays["batches"],
        tuple(Score(**each) for each in about["epochs"]),
        tuple(Score(**each) for each in about["checks"]),
        tuple(LayerStats(**each) for each in about["vitals"]),
        tuple(map(tuple, about["clock"])),
    )
    run.rate_changes = dict(about["rate_changes"])
    run.snapshots = {step: _arrays(_snapshot(folder, step)) for step in about["snapshots"]}
    run.preview, run.test_probabilities = arrays.get("preview"), arrays.get("test_probabilities")
    run.pause()
    return run


def _snapshot(folder: Path, step: int) -> Path:
    return folder / f"step-{step}.npz"


def _arrays(path: Path) -> Weights:
    with np.load(path, allow_pickle=False) as file:
        return dict(file)


def _replace(path: Path, arrays: dict[str, Any]) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, **arrays)
