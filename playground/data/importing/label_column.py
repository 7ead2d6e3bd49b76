"""Which column is to be predicted, and whether it holds classes or a number."""

import numpy as np

from playground.data.importing.columns import Column, loosely
from playground.data.importing.labels import MAX_CLASSES, looks_continuous
from playground.data.importing.questions import Reading
from playground.errors import PlaygroundError
from playground.experiment.task import TASKS, Classification, Regression
from playground.locale import Message, Text

SURE_NAMES = ("label", "labels", "target", "outcome", "species", "diagnosis", "ラベル", "目的変数")
LABEL_NAMES = (*SURE_NAMES, "class", "category", "y")  # which features are also called
NA_MEANINGS: dict[str, Text] = {"class": Message("A class"), "gap": Message("A missing label")}


def ask_label(reading: Reading, names: list[str], answer: str | None) -> None:
    prompt = Message("Which column is to be predicted?")
    reading.ask("label", prompt, {name: name for name in names}, answer)


def guess_label(columns: list[Column], has_header: bool) -> Column:
    """By its name, or as the only likely one at either end. Anything less sure is a question."""
    named = {loosely(each.name): each for each in reversed(columns)}
    if sure := [named[name] for name in SURE_NAMES if name in named]:
        return sure[0]
    ends = [each for each in (columns[0], columns[-1]) if each.could_be_classes]
    words = [each for each in columns if each.could_be_classes and not each.has_numbers]
    usual = [named[name] for name in ("class", "category") if name in named]
    if named.get("y") is columns[-1]:
        return columns[-1]
    likely = {*usual, *ends, *(() if usual else words)}
    if len(likely) == 1 and (usual or (ends and (words or not has_header))):
        return likely.pop()
    raise PlaygroundError("It is not clear which column is to be predicted. Choose it.")


def task_for(label: Column, reading: Reading, has_header: bool) -> str:
    guess = Classification.name
    if label.has_numbers:
        is_named = loosely(label.name) in ("label", "labels", "class", "category") or not has_header
        if looks_continuous(label.values, MAX_CLASSES if is_named else 20):
            guess = Regression.name
    elif reading.options.task == Regression.name:
        raise PlaygroundError("It holds words, which cannot be predicted as a number.")
    choices: dict[str, Text] = {name: each.title for name, each in TASKS.items()}
    is_sure = not label.has_numbers
    if task := reading.choose("task", Message("What does it hold?"), choices, guess, is_sure):
        return task
    raise PlaygroundError("The task is classify or regress. Choose one of them.")


def unlabelled(label: Column, reading: Reading) -> np.ndarray:
    """For each row, as a class. NA is a gap to R, and North America to others."""
    gaps, is_na = label.is_gap.copy(), label.texts == "NA"
    if is_na.any() and not label.has_numbers:
        is_common = label.counts[is_na].sum() > label.present / label.distinct / 2
        guess = "class" if is_common or not gaps[is_na].any() else "gap"
        prompt = Message("What does the label NA mean?")
        gaps[is_na] = reading.choose("na", prompt, NA_MEANINGS, guess) != "class"
    return gaps[label.codes]
