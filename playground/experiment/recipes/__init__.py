"""Ready-made experiments. Each is a TOML file here, whose opening comment says what it teaches."""

from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from pathlib import Path

from playground.experiment.config import Experiment
from playground.experiment.serialization import from_toml
from playground.locale import Message

DEFAULT = "small-cnn"


@dataclass(frozen=True)
class Recipe:
    experiment: Experiment
    lesson: Message


def _read(path: Path) -> Recipe:
    content = path.read_bytes()
    comment = takewhile(lambda line: line.startswith("#"), content.decode().splitlines())
    lesson = " ".join(line.lstrip("# ") for line in comment)
    return Recipe(from_toml(content).changed(name=path.stem), Message(lesson))


@cache
def recipes() -> dict[str, Recipe]:
    paths = sorted(Path(__file__).parent.glob("*.toml"), key=lambda p: (p.stem != DEFAULT, p.stem))
    return {path.stem: _read(path) for path in paths}
