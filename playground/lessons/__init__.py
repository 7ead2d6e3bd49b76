"""Guided lessons. Each is a Markdown file with one TOML block; docs/teaching.md has the format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from playground import paths
from playground.data.names import in_natural_order
from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.experiment.recipes import recipes
from playground.experiment.serialization import read_toml
from playground.experiment.settings import Settings
from playground.lessons.claims import Check

MOST_BYTES = 100_000
PARTS = re.compile(r"\s*#+ +(.+?)\n(.*?)^ *``` *toml *\n(.*?)^ *```(.*)", re.S | re.M | re.I)


class Guess(Settings):
    question: str
    options: tuple[str, ...] = Field(min_length=2)
    answer: str


class Claim(Settings):
    says: str
    check: str


class Look(Settings):
    """A button that opens one of the lesson's runs on another page."""

    says: str
    run: str
    page: Literal["train", "inside", "evaluate", "draw"]
    view: str = ""


class _Block(Settings):
    guess: Guess
    common: dict[str, Any] = Field(default_factory=dict)
    experiments: dict[str, dict[str, Any]] = Field(min_length=1, max_length=6)
    claims: tuple[Claim, ...] = ()
    looks: tuple[Look, ...] = ()


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    before: str  # Markdown
    after: str  # shown once the experiments have run
    guess: Guess
    experiments: dict[str, Experiment]  # by label
    claims: list[tuple[str, Check]]
    looks: tuple[Look, ...]


def lessons() -> Iterator[Lesson | PlaygroundError]:
    """Ours, then the teacher's. A faulty file gives its error, and the others still open."""
    for folder in Path(__file__).with_name("texts"), paths.folder("lessons"):
        files = (each for each in folder.iterdir() if each.suffix.lower() == ".md")
        for path in sorted(files, key=lambda each: in_natural_order(each.name)):
            try:
                yield _read(path, path.stat().st_mtime_ns)
            except PlaygroundError as error:
                yield PlaygroundError(
                    "The lesson {file} cannot be opened. {reason}",
                    file=path.name,
                    reason=error.message,
                )
            except (OSError, UnicodeDecodeError):
                yield PlaygroundError(
                    "The lesson {file} cannot be read. Save it as UTF-8.", file=path.name
                )


@lru_cache(maxsize=64)
def _read(path: Path, _version: int) -> Lesson:
    if path.stat().st_size > MOST_BYTES:
        raise PlaygroundError("It is over {limit:,} bytes. Shorten it.", limit=MOST_BYTES)
    return parse(f"{path.parent.name}/{path.stem}", path.read_text(encoding="utf-8-sig"))


def parse(name: str, text: str) -> Lesson:
    if not (parts := PARTS.match(text)):
        raise PlaygroundError("Begin it with a # title, and give it a block marked ```toml.")
    title, before, toml, after = parts.groups()
    block = _Block.parse(read_toml(toml))
    if block.guess.answer not in block.guess.options:
        raise PlaygroundError("guess.answer must be one of guess.options, letter for letter.")

    experiments = {
        label: _experiment(label, block.common, own) for label, own in block.experiments.items()
    }
    claims = [(each.says, Check.parse(each.check)) for each in block.claims]
    named = {term.run for _says, check in claims for term in check.terms}
    if unknown := (named | {each.run for each in block.looks}) - set(experiments):
        raise PlaygroundError(
            "It has no experiment {label!r}. Check the spelling.", label=min(unknown)
        )
    return Lesson(name, title.strip(), before, after, block.guess, experiments, claims, block.looks)


def _experiment(label: str, common: dict[str, Any], own: dict[str, Any]) -> Experiment:
    """The recipe if there is one, then the common settings over it, then its own over those."""
    recipe = (common | own).get("recipe")
    if recipe is not None and recipe not in list(recipes()):
        raise PlaygroundError(
            "{label}: there is no recipe {recipe!r}. Use {choices}.",
            label=label,
            recipe=str(recipe),
            choices=", ".join(recipes()),
        )
    values = recipes()[recipe].experiment.model_dump() if recipe else {}
    for key, value in [*common.items(), *own.items()]:
        is_section = isinstance(value, dict) and isinstance(values.get(key), dict)
        values[key] = values[key] | value if is_section else value
    values.pop("recipe", None)
    try:
        return Experiment.parse(values | {"name": "lesson"})
    except PlaygroundError as error:
        raise PlaygroundError("{label}: {reason}", label=label, reason=error.message) from None
