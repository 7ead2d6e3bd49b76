"""Data as the API takes it: a built-in set's name, a path, or arrays."""

import io
import os
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from playground.api.display import progress_bar, tell
from playground.data.catalog import DATA_SETS, data_set
from playground.data.downloads import download
from playground.data.splits import split
from playground.errors import PlaygroundError
from playground.experiment import Data
from playground.experiment.settings import printable
from playground.locale import Message, _

if TYPE_CHECKING:
    from playground.data.importing import ImportedData, Question

Arrays = tuple[Any, Any]  # (x, y), or ((x_train, y_train), (x_test, y_test))
DataSource = str | os.PathLike[str] | Arrays
MOST_REPORTED = 20


def load_data(name: str = "mnist") -> tuple[Arrays, Arrays]:
    """A built-in set as (x_train, y_train), (x_test, y_test), in raw values."""
    fetch(data := Data(name=name))
    splits = split(data, 0)
    rest, test = splits.training[:] + splits.validation, splits.test
    return (rest.inputs, rest.labels), (test.inputs.copy(), test.labels.copy())


def built_in(source: DataSource) -> str | None:
    return source if isinstance(source, str) and source in DATA_SETS else None


def fetch(data: Data) -> None:
    source = data_set(data)
    if source.missing_files:
        with progress_bar(_("Downloading {data}", data=source.title)) as report:
            download(source.missing_files, report)


def store(source: DataSource, **options: Any) -> str:
    """Returns its name among the data sets."""
    if name := built_in(source):
        return name
    title = _("My arrays") if isinstance(source, tuple | list) else Path(source).resolve().stem
    return read(source, **options).store(title)


def read(source: DataSource, **options: Any) -> "ImportedData":
    """How it was read, and what was left out, goes to standard error."""
    from playground.data import importing  # pandas and SciPy are slow to import

    known = [each.name for each in fields(importing.Options)]
    if unknown := set(options) - set(known):
        names = {"name": min(unknown), "names": ", ".join(known)}
        raise PlaygroundError("There is no option {name}. Use one of {names}.", **names)
    chosen = importing.Options(**options)
    if isinstance(source, tuple | list):
        imported = _with_names(importing.read([("arrays.npz", _as_npz(source))], chosen), source)
    else:
        try:
            with progress_bar(_("Reading the data")) as report:
                imported = importing.read(Path(source), chosen, report)
        except importing.QuestionError as error:
            raise _refusal(str(source), error.message, error.questions) from None

    guesses = [each for each in imported.questions if options.get(each.option) is None]
    tell(imported.summary(), *(_guess(each) for each in guesses if each.option != "label"))
    for what, why in imported.left_out[:MOST_REPORTED]:
        tell(_("Left out {what}. {why}", what=what, why=why))
    if (more := len(imported.left_out) - MOST_REPORTED) > 0:
        tell(_("Left out {count:,} more; the Data page lists them all.", count=more))
    return imported


def _guess(question: "Question") -> str:
    return _(
        "Took {option} to be {answer}. If that is wrong, give it as one of: {choices:.200}.",
        option=_flag(question),
        answer=question.answer,
        choices=", ".join(question.choices),
    )


def _refusal(path: str, reason: Message, questions: "tuple[Question, ...]") -> PlaygroundError:
    """With the question that is most likely to be the remedy."""
    if not questions:
        return PlaygroundError("{file}: {reason}", file=path, reason=reason)
    question = next((each for each in questions if each.answer is None), questions[-1])
    return PlaygroundError(
        "{file}: {reason} Choices for {option}: {choices:.200}.",
        file=path,
        reason=reason,
        option=_flag(question),
        choices=", ".join(question.choices),
    )


def _flag(question: "Question") -> str:
    return f"--{question.option.replace('_', '-')}"


def _as_npz(source: Arrays) -> bytes:
    """So that arrays get the same checks and the same splits as a file of them would."""
    has_test = len(source) == 2 and all(isinstance(p, tuple) and len(p) == 2 for p in source)
    arrays: dict[str, Any] = {}
    try:
        for part, (x, y) in zip(("train", "test"), source if has_test else [source], strict=False):
            inputs, labels = np.asarray(x), np.asarray(y)
            arrays[f"x_{part}"] = inputs.astype(float) if inputs.dtype == object else inputs
            arrays[f"y_{part}"] = labels.astype(str) if labels.dtype == object else labels
    except (ValueError, TypeError):
        raise PlaygroundError(
            "The data is not (x, y), with numbers in x and a label for each sample in y. "
            "Give that, or a path."
        ) from None
    np.savez(content := io.BytesIO(), **arrays)
    return content.getvalue()


def _with_names(imported: "ImportedData", source: Arrays) -> "ImportedData":
    """A DataFrame's columns keep theirs."""
    x = source[0][0] if isinstance(source[0], tuple) else source[0]
    names = tuple(printable(str(name)) for name in getattr(x, "columns", ()))
    return replace(imported, features=names) if names and imported.features else imported
