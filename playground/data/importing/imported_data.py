"""What an importer made of the user's data, before any of it is stored."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from playground.data import user_datasets
from playground.data.dataset import Kind
from playground.data.importing.labels import class_key as class_key
from playground.data.importing.labels import classes_of
from playground.data.importing.questions import Options, Question
from playground.data.samples import Samples, TrainAndTest
from playground.errors import PlaygroundError
from playground.limits import limits
from playground.locale import Message, Text, _, ngettext

MAX_CELLS = 20_000_000  # of a table that is read as text
MAX_SIDE = 128
LEAST_PER_CLASS = 3  # one for each split
TEST_SHARE = 0.2

Report = Callable[[float], object]
LeftOut = list[tuple[Text, Message]]  # what, and why


@dataclass(frozen=True, eq=False)
class ImportedData:
    samples: Samples
    classes: tuple[str, ...]
    is_test: np.ndarray | None = None  # where the data brings its own test split
    features: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()  # of a table: all of them, and the one that holds the labels
    label: str = ""
    left_out: LeftOut = field(default_factory=list)
    questions: tuple[Question, ...] = ()  # what was guessed or answered, and can be corrected
    is_ink: bool = False
    is_resizable: bool = False

    @classmethod
    def of(
        cls, inputs: np.ndarray, labels: Iterable[object], may_be_garbled: bool = False, **more: Any
    ) -> "ImportedData":
        classes, numbers = classes_of(labels, may_be_garbled)
        return cls(Samples.of(inputs, numbers), classes, **more)

    @property
    def encoding(self) -> str | None:
        """What its text or its names were decoded with; None if that made no difference."""
        return next((each.answer for each in self.questions if each.option == "encoding"), None)

    @property
    def kind(self) -> Kind:
        if self.samples.inputs.ndim == 4:
            return "ink" if self.is_ink else "photo"
        return "points" if self.samples.inputs.shape[1] == 2 else "table"

    def checked(self, options: Options) -> "ImportedData":
        inputs = self.samples.inputs
        if not len(inputs) and self.left_out:
            what, why = self.left_out[0]
            raise PlaygroundError(
                "No samples could be read from it. {what}: {why}", what=what, why=why
            )
        if not len(inputs):
            raise PlaygroundError("There are no samples in it. Check that it is the right one.")
        if inputs.dtype != np.uint8 and not np.isfinite(inputs).all():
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
            self._check_classes()
        if options.ink and not self.is_resizable and _has_light_paper(inputs):
            return replace(
                self, samples=Samples(self.brightest - inputs, self.samples.labels), is_ink=True
            )
        return replace(self, is_ink=options.ink)

    def _check_classes(self) -> None:
        if len(self.classes) < 2:
            raise PlaygroundError(
                "It has only one class, {name!r:.40}. A network needs two or more to tell apart.",
                name=self.classes[0],
            )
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
        unseen = [self.classes[label] for label in np.flatnonzero(self._training_counts == 0)]
        if not unseen:
            return self._contents()
        return _(
            "{contents} Only in the test split, and so never learned: {classes}.",
            contents=self._contents(),
            classes=_some(unseen),
        )

    def _contents(self) -> str:
        count, *shape = self.samples.inputs.shape
        classes = _some(self.classes)
        if len(shape) == 1:
            return ngettext(
                "{count:,} row, with {label} to be told from {features}. Classes: {classes}.",
                "{count:,} rows, with {label} to be told from {features}. Classes: {classes}.",
                count,
                label=self.label or _("labels"),
                features=_some(self.features),
                classes=classes,
            )
        values = {"height": shape[0], "width": shape[1], "classes": classes}
        if shape[2] == 3:
            return ngettext(
                "{count:,} colour image of {height}×{width}. Classes: {classes}.",
                "{count:,} colour images of {height}×{width}. Classes: {classes}.",
                count,
                **values,
            )
        return ngettext(
            "{count:,} grey image of {height}×{width}. Classes: {classes}.",
            "{count:,} grey images of {height}×{width}. Classes: {classes}.",
            count,
            **values,
        )

    def split(self) -> TrainAndTest:
        rest, test = self.split_rows()
        return self.samples[rest], self.samples[test]

    def split_rows(self) -> tuple[np.ndarray, np.ndarray]:
        """Those for training and validation, and those for the test."""
        is_test = self.is_test
        if is_test is None:
            is_test = np.zeros(len(self.samples), bool)
            rng = np.random.default_rng(0)
            for label in range(len(self.classes)):
                rows = rng.permutation(np.flatnonzero(self.samples.labels == label))
                is_test[rows[: max(1, round(len(rows) * TEST_SHARE))]] = True
        # Shuffled, since pages take the first few as typical.
        order = np.random.default_rng(0).permutation(len(self.samples))
        return order[~is_test[order]], order[is_test[order]]

    def describe(self, title: str, size: int) -> user_datasets.Description:
        return user_datasets.Description(
            title=title,
            kind=self.kind,
            shape=self.samples.inputs.shape[1:],
            classes=self.classes,
            size=max(size, 1),  # data that is only scored may be all test split
            brightest=self.brightest,
            label=self.label,
            features=self.features,
        )

    def store(self, title: str, owner: str = "") -> str:
        train, test = self.split()
        about = self.describe(user_datasets.checked_title(title), len(train))
        return user_datasets.store(about, train, test, owner)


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
