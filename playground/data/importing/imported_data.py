"""What an importer made of the user's data, before any of it is stored."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from playground.data import user_datasets
from playground.data.dataset import DataSet, Kind
from playground.data.importing import bursts
from playground.data.importing.labels import class_key as class_key
from playground.data.importing.labels import classes_of
from playground.data.importing.questions import ColumnUse, Options, Question
from playground.data.samples import Samples, TrainAndTest
from playground.data.stratification import held_for_test, shuffled_parts
from playground.errors import PlaygroundError
from playground.experiment import Data
from playground.experiment.backbones import PHOTO_SIDE
from playground.experiment.encoding import Feature
from playground.experiment.task import Classification, Regression, Task
from playground.limits import limits
from playground.locale import Message, Text, _, ngettext

MAX_CELLS = 20_000_000  # of a table that is read as text
MAX_SIDE = PHOTO_SIDE
LEAST_PER_CLASS = 3  # one for each split
LEAST_VALUES = 8

Report = Callable[[float], object]
LeftOut = list[tuple[Text, Message]]  # what, and why


@dataclass(frozen=True, eq=False)
class ImportedData:
    samples: Samples
    task: Task
    is_test: np.ndarray | None = None  # where the data brings its own test split
    features: tuple[Feature, ...] = ()
    columns: tuple[ColumnUse, ...] = ()  # of a table: all of them
    label: str = ""  # the one that is predicted
    left_out: LeftOut = field(default_factory=list)
    questions: tuple[Question, ...] = ()  # what was guessed or answered, and can be corrected
    is_ink: bool = False
    is_resizable: bool = False

    @classmethod
    def of(
        cls,
        inputs: np.ndarray,
        labels: Iterable[object],
        may_be_garbled: bool = False,
        task: str = Classification.name,
        **more: Any,
    ) -> "ImportedData":
        if inputs.ndim == 2:
            unnamed = (Feature(f"feature {n + 1}") for n in range(inputs.shape[1]))
            more.setdefault("features", tuple(unnamed))
        if task == Classification.name:
            classes, numbers = classes_of(labels, may_be_garbled)
            return cls(Samples.of(inputs, numbers), Classification(classes), **more)
        if task != Regression.name:
            raise PlaygroundError("The task is classify or regress. Choose one of them.")
        values = pd.to_numeric(np.asarray(labels), errors="coerce").astype(float)
        if not np.all(np.abs(values) < 1e30):
            raise PlaygroundError("Not every label is a number. Correct them, or classify.")
        target = more.setdefault("label", "value")
        return cls(Samples.of(inputs, values), Regression((target,)), **more)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.task.classes

    @property
    def is_a_curve(self) -> bool:
        return self.samples.inputs.shape[1:] == (1,) and not self.classes

    @property
    def encoding(self) -> str | None:
        """What its text or its names were decoded with; None if that made no difference."""
        return next((each.answer for each in self.questions if each.option == "encoding"), None)

    @property
    def kind(self) -> Kind:
        if self.samples.inputs.ndim == 4:
            return "ink" if self.is_ink else "photo"
        if any(each.categories for each in self.features) or np.isnan(self.samples.inputs).any():
            return "table"
        if self.is_a_curve:
            return "curve"
        return "points" if self.samples.inputs.shape[1] == 2 else "table"

    def in_bursts(self, numbers: np.ndarray | None) -> "ImportedData":
        """Unless it brings its own test split."""
        has_own = self.is_test is not None
        return self if has_own else replace(self, samples=replace(self.samples, bursts=numbers))

    def in_common_classes(self, options: Options) -> np.ndarray:
        """For each sample. A class too rare to learn does not cost the others."""
        counts = np.bincount(self.samples.labels) if self.classes else np.zeros(0)
        if options.only_to_score or np.sum(counts >= LEAST_PER_CLASS) < 2:
            return np.ones(len(self.samples), bool)
        return counts[self.samples.labels] >= LEAST_PER_CLASS

    def only(self, kept: np.ndarray) -> "ImportedData":
        """These samples. A class that has none left is listed as too rare."""
        if kept.all():
            return self
        samples, is_test = self.samples[kept], None if self.is_test is None else self.is_test[kept]
        if not self.classes:
            return replace(self, samples=samples, is_test=is_test)
        left, labels = np.unique(samples.labels, return_inverse=True)
        why = Message("It has under {least} samples, which is too few.", least=LEAST_PER_CLASS)
        gone = [
            (Message("Class {name}", name=name), why)
            for number, name in enumerate(self.classes)
            if number not in left
        ]
        task = Classification(tuple(self.classes[number] for number in left))
        samples, left_out = (
            replace(samples, labels=labels.astype(np.int32)),
            [*gone, *self.left_out],
        )
        return replace(self, samples=samples, task=task, is_test=is_test, left_out=left_out)

    def checked(self, options: Options) -> "ImportedData":
        if not (common := self.in_common_classes(options)).all():
            return self.only(common).checked(options)
        inputs = self.samples.inputs
        if not len(inputs) and self.left_out:
            what, why = self.left_out[0]
            raise PlaygroundError(
                "No samples could be read from it. {what}: {why}", what=what, why=why
            )
        if not len(inputs):
            raise PlaygroundError("There are no samples in it. Check that it is the right one.")
        is_float = inputs.dtype != np.uint8
        if is_float and (np.isinf(inputs).any() or (inputs.ndim == 4 and np.isnan(inputs).any())):
            raise PlaygroundError(
                "Some values are missing or infinite. Fill them in, or remove those samples."
            )
        if inputs.ndim == 4 and (
            inputs.min() < 0 or max(inputs.shape[1:3]) > MAX_SIDE or min(inputs.shape[1:3]) < 2
        ):
            raise PlaygroundError(
                "Images need sides of 2 to {most} pixels, and no negative values. Resize them, and "
                "leave them unscaled.",
                most=MAX_SIDE,
            )
        if options.ink and (
            inputs.ndim != 4 or inputs.shape[1:] != (inputs.shape[1], inputs.shape[1], 1)
        ):
            raise PlaygroundError(
                "Only square, grey images can be handwriting. Switch that option off."
            )
        if not options.only_to_score:
            (self._check_classes if self.classes else self._check_values)()
        if options.ink and not self.is_resizable and _has_light_paper(inputs):
            return replace(
                self, samples=Samples(self.brightest - inputs, self.samples.labels), is_ink=True
            )
        return replace(self, is_ink=options.ink)

    def _check_values(self) -> None:
        if len(self.split_rows()[0]) < LEAST_VALUES:
            raise PlaygroundError("It has too few samples to learn from. Give at least ten.")
        if not np.ptp(self.samples.labels):
            raise PlaygroundError("Every sample has the same value, so there is nothing to learn.")

    def _check_classes(self) -> None:
        if len(self.classes) < 2:
            raise PlaygroundError(
                "It has only one class, {name!r:.40}. A network needs two or more to tell apart.",
                name=self.classes[0],
            )
        self.split_rows()  # which says if there are too few bursts
        counts = self._training_counts
        # A part of a published set may have a class only in its test split. The summary says so.
        if (counts >= LEAST_PER_CLASS).sum() > 1:
            counts = np.bincount(self.samples.labels)
        if counts.min() < LEAST_PER_CLASS:
            raise PlaygroundError(
                "The class {name!r:.40} has {count} to learn from, and needs at least {least} "
                "samples. Add some, remove it, or check its spelling.",
                name=self.classes[counts.argmin()],
                count=int(counts.min()),
                least=LEAST_PER_CLASS,
            )

    @property
    def _training_counts(self) -> np.ndarray:
        labels = self.samples.labels if self.is_test is None else self.samples.labels[~self.is_test]
        return np.bincount(labels, minlength=len(self.classes))

    @cached_property
    def brightest(self) -> int:
        top = float(self.samples.inputs.max()) if self.samples.inputs.ndim == 4 else 1
        return (
            255
            if self.is_resizable
            else next((usual for usual in (1, 16, 255) if top <= usual), math.ceil(top))
        )

    def summary(self) -> str:
        if not self.classes:
            low, high = map(self.task.label_text, np.quantile(self.samples.labels, [0, 1]))
            span = {"label": self.label, "low": low, "high": high}
            return self._contents(_("{label} is a number from {low} to {high}.", **span))
        classes = _("Classes: {classes}.", classes=_some(self.classes))
        unseen = [self.classes[label] for label in np.flatnonzero(self._training_counts == 0)]
        if not unseen:
            return self._contents(classes)
        return _(
            "{contents} Only in the test split, and so never learned: {classes}.",
            contents=self._contents(classes),
            classes=_some(unseen),
        )

    def _contents(self, labels: str) -> str:
        count, *shape = self.samples.inputs.shape
        if len(shape) == 1:
            return ngettext(
                "{count:,} row, with {label} to be told from {features}. {labels}",
                "{count:,} rows, with {label} to be told from {features}. {labels}",
                count,
                label=self.label or _("labels"),
                features=_some([each.name for each in self.features]),
                labels=labels,
            )
        values = {"height": shape[0], "width": shape[1], "labels": labels}
        if shape[2] == 3:
            return ngettext(
                "{count:,} colour image of {height}×{width}. {labels}",
                "{count:,} colour images of {height}×{width}. {labels}",
                count,
                **values,
            )
        return ngettext(
            "{count:,} grey image of {height}×{width}. {labels}",
            "{count:,} grey images of {height}×{width}. {labels}",
            count,
            **values,
        )

    def split(self) -> TrainAndTest:
        rest, test = self.split_rows()
        return self.samples[rest], self.samples[test]

    def split_rows(self) -> tuple[np.ndarray, np.ndarray]:
        """Those for training and validation, and those for the test."""
        if self.is_test is not None:
            return shuffled_parts(self.is_test)
        if self.samples.bursts is not None:
            rest, test = shuffled_parts(self._parts == bursts.TEST)
            return rest[np.argsort(self._parts[rest] != bursts.VALIDATION, kind="stable")], test
        return shuffled_parts(held_for_test(self.task.strata(self.samples.labels)))

    @cached_property
    def _parts(self) -> np.ndarray:
        if self.samples.bursts is None:
            return np.zeros(0)
        return bursts.parts_of(self.samples.labels, self.samples.bursts, self.classes)

    def data_set(self, title: str = "") -> DataSet:
        """As it would be once stored."""
        rest = self.split_rows()[0]
        columns = self.samples.inputs[rest].T if self.features else ()
        features = zip(self.features, columns, strict=True)
        return DataSet(
            title,
            "",
            self.kind,
            self.samples.inputs.shape[1:],
            self.task,
            max(len(rest), 1),  # data that is only scored may be all test split
            lambda data, seed: self.split(),
            self.brightest,
            tuple(Feature.of(each.name, each.categories, values) for each, values in features),
            self.label,
            validation_size=int(np.sum(self._parts == bursts.VALIDATION)),
        )

    def contents(self, title: str = "") -> tuple[user_datasets.Description, Samples, Samples]:
        source = self.data_set(title)
        return user_datasets.Description.of(source), *source.load(Data(), 0)

    def store(self, title: str, owner: str = "") -> str:
        return user_datasets.store(*self.contents(user_datasets.checked_title(title)), owner)


def check_size(size: float) -> None:
    if size > limits().sample_bytes:
        raise PlaygroundError(
            "Its samples would take {size:,.0f} MB, and the limit is {most:,.0f} MB. Use fewer or "
            "smaller ones.",
            size=size / 1e6,
            most=limits().sample_bytes / 1e6,
        )


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise PlaygroundError(
            "It has over {most:,} cells, which is the limit. Use a part of it.", most=MAX_CELLS
        )


def _has_light_paper(images: np.ndarray) -> bool:
    """Drawings reach a network as light ink on black, so its samples must be like that too."""
    return bool(np.median(images[:1000]) > images[:1000].max() / 2)


def _some(names: Sequence[str], most: int = 12) -> str:
    first, more = ", ".join(names[:most]), len(names) - most
    return _("{names} and {more:,} more", names=first, more=more) if more > 0 else first
