"""Data as the API takes it: a built-in set's name, a path, or arrays."""

import csv
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np

from playground.api.display import progress_bar, tell
from playground.data import pretrained_files
from playground.data.catalog import DATA_SETS, data_set
from playground.data.dataset import DataSet
from playground.data.downloads import download
from playground.data.names import tidy_name
from playground.data.splits import split
from playground.errors import PlaygroundError
from playground.experiment import Data
from playground.experiment.backbones import PRETRAINED
from playground.locale import Message, _

if TYPE_CHECKING:
    from playground.data.importing import ImportedData, NewRows, Options, Question

Arrays = tuple[Any, Any]  # (x, y), or ((x_train, y_train), (x_test, y_test))
DataSource = str | os.PathLike[str] | Arrays | Any  # or a DataFrame
MOST_REPORTED = 20


def load_data(name: str = "mnist") -> tuple[Arrays, Arrays]:
    """A built-in set as (x_train, y_train), (x_test, y_test), as `predict` takes it."""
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


def fetch_backbone(networks: tuple[str, ...], folder: str | os.PathLike[str] | None = None) -> None:
    if not (files := pretrained_files.missing(networks)):
        return
    if folder:
        pretrained_files.copy_from(Path(folder), files)
        return
    size, credits = sum(file.size for file in files) / 1e6, (PRETRAINED[n].credit for n in networks)
    tell(_("Downloading the backbone once: {size:.0f} MB from Hugging Face.", size=size), *credits)
    with progress_bar(_("Downloading")) as report:
        download(files, report)


def store(source: DataSource, **options: Any) -> str:
    """Returns its name among the data sets."""
    if name := built_in(source):
        return name
    title = Path(source).resolve().stem if is_path(source) else _("My arrays")
    return read(source, **options).store(title)


def read(source: DataSource, **options: Any) -> "ImportedData":
    """How it was read, and what was left out, goes to standard error."""
    from playground.data import importing  # pandas and SciPy are slow to import

    files, options = _as_files(source, options)
    with _explaining(source), progress_bar(_("Reading the data")) as report:
        imported = importing.read(files, _options(options), report)
    guesses = [q for q in imported.questions if options.get(q.option) is None and not q.is_sure]
    tell(imported.summary(), *(_guess(each) for each in guesses if each.option != "label"))
    for each in (each for each in imported.columns if each.note and each.role != "left_out"):
        tell(_("Column {name}: {note}", name=each.name, note=each.note))
    for what, why in imported.left_out[:MOST_REPORTED]:
        tell(_("Left out {what}. {why}", what=what, why=why))
    if (more := len(imported.left_out) - MOST_REPORTED) > 0:
        tell(_("Left out {count:,} more; the Data page lists them all.", count=more))
    return imported


def read_rows(table: Any, source: DataSet, **options: Any) -> "NewRows":
    """A file or a DataFrame, for a model of that data to answer."""
    from playground.data import importing

    files, options = _as_files(table, options)
    with _explaining(table):
        return importing.read_rows(files, source, _options(options))


def is_path(source: object) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(source, str | os.PathLike)


def _options(given: dict[str, Any]) -> "Options":
    from playground.data.importing import Options

    known = {each.name: each.default for each in fields(Options)}
    if unknown := set(given) - set(known):
        names = {"name": min(unknown), "names": ", ".join(known)}
        raise PlaygroundError("There is no option {name}. Use one of {names}.", **names)
    lists = {name: value for name, value in given.items() if known[name] == ()}
    names_in: dict[str, Any] = {
        name: (v,) if isinstance(v, str) else tuple(v) for name, v in lists.items()
    }
    return Options(**given | names_in)


def _as_files(source: Any, options: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """So that data in memory gets the same checks and the same splits as a file of it would."""
    if is_path(source):
        return Path(source), options
    known: dict[str, Any]
    if hasattr(source, "columns"):
        table, known = source, {}
    elif isinstance(source, tuple | list) and source and hasattr(_parts(source)[0][0], "columns"):
        table, known = _as_table(_parts(source))
    else:
        return [("arrays.npz", _as_npz(source))], options
    kinds = table.dtypes.items()
    categorical = [tidy_name(name) for name, kind in kinds if kind.name == "category"]
    known |= {"header": "yes", "decimal": "point", "categorical": categorical}
    text = table.to_csv(index=False, sep="\t", quoting=csv.QUOTE_NONNUMERIC)
    return [("table.tsv", text.encode("utf-8-sig"))], known | options


def _parts(source: Any) -> list[Arrays]:
    has_test = len(source) == 2 and all(isinstance(p, tuple) and len(p) == 2 for p in source)
    return list(source) if has_test else [source]


def _as_table(parts: list[Arrays]) -> tuple[Any, dict[str, Any]]:
    """And the options that say which is which."""
    import pandas as pd

    try:
        table = pd.concat([x for x, _y in parts])
        label = str(getattr(parts[0][1], "name", None) or "label")
        label += "_" * (label in table.columns)
        table[label] = np.concatenate([np.ravel(y) for _x, y in parts])
    except (ValueError, TypeError):
        raise _not_x_and_y() from None
    test_rows_from = len(parts[0][0]) + 2 if parts[1:] else None  # the header is row 1
    return table, {"label": str(table.shape[1]), "test_rows_from": test_rows_from}


@contextmanager
def _explaining(source: object) -> Iterator[None]:
    from playground.data.importing import QuestionError

    try:
        yield
    except QuestionError as error:
        name = str(source) if is_path(source) else _("The data")
        raise _refusal(name, error.message, error.questions) from None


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
    doubts = [each for each in questions if each.option == "label" or not each.is_sure]
    question = min(doubts or questions, key=lambda q: (q.answer is not None, q.option != "label"))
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
    arrays: dict[str, Any] = {}
    try:
        for part, (x, y) in zip(("train", "test"), _parts(source), strict=False):
            inputs, labels = np.asarray(x), np.asarray(y)
            arrays[f"x_{part}"] = inputs.astype(float) if inputs.dtype == object else inputs
            arrays[f"y_{part}"] = labels.astype(str) if labels.dtype == object else labels
    except (ValueError, TypeError):
        raise _not_x_and_y() from None
    np.savez(content := io.BytesIO(), **arrays)
    return content.getvalue()


def _not_x_and_y() -> PlaygroundError:
    return PlaygroundError(
        "The data is not (x, y), with numbers in x and a label for each sample in y. "
        "Give that, a DataFrame, or a path."
    )
