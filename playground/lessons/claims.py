"""What a lesson says will happen, held against what did. No measure uses the test split."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from playground.data.samples import Samples
from playground.data.sizing import architecture_of
from playground.data.splits import splits_of
from playground.errors import PlaygroundError
from playground.runs.run import Run
from playground.workers import rpc

Ask = Callable[..., np.ndarray]
SAMPLES = 3000
NUMBER = r"\d*\.?\d+"
TERM = re.compile(r"(\w+)\(([^|()]+)(?:\|([^|()]+)\|([^|()]+))?\)")
CHECK = re.compile(
    rf"\s*(\w+\(.+?\))\s*([<>])\s*(?:(\w+\(.+?\))|({NUMBER}))\s*([+-]\s*{NUMBER})?\s*"
)


def _accuracy_on(samples: Samples, run: Run, ask: Ask) -> float:
    return samples.accuracy_of(ask(rpc.probabilities, run.latest(), samples.inputs))


def _shifted(run: Run, ask: Ask) -> float:
    if not run.latest().data_set.is_image:
        raise PlaygroundError("shifted_accuracy is for images. Use another measure.")
    samples = splits_of(run.experiment).validation[:SAMPLES]
    moved = np.pad(samples.inputs, [(0, 0), (0, 0), (3, 0), (0, 0)])[:, :, :-3]
    return _accuracy_on(Samples(moved, samples.labels), run, ask)


def _on_generated(run: Run, ask: Ask) -> float:
    from playground.data.builtin.generated_digits import generated_digits  # SciPy is slow to import

    source = run.latest().data_set
    if not source.has_digits:
        raise PlaygroundError("generated_accuracy is for digits. Use another measure.")
    other_seed = run.experiment.training.seed + 1  # not the digits that it may have trained on
    return _accuracy_on(
        generated_digits(300, source.shape[0], source.brightest, other_seed), run, ask
    )


def _mixups(run: Run, ask: Ask, *names: str) -> float:
    classes = run.latest().data_set.classes
    if len(names) != 2 or not set(names) <= set(classes):
        raise PlaygroundError("mixups needs a run and two of its classes: mixups(CNN | 4 | 9).")
    samples = splits_of(run.experiment).validation[:SAMPLES]
    predicted = ask(rpc.probabilities, run.latest(), samples.inputs).argmax(axis=1)
    pair = [classes.index(name) for name in names]
    is_pair = np.isin(samples.labels, pair) & np.isin(predicted, pair)
    return float(np.sum(is_pair & (predicted != samples.labels)))


@dataclass(frozen=True)
class Measure:
    title: str
    format: str
    of: Callable[..., float]  # from a finished run, a way to ask the engine, and any classes


MEASURES = {
    "accuracy": Measure("validation accuracy", ".1%", lambda run, _: run.validation_accuracy or 0),
    "loss": Measure("validation loss", ".3g", lambda run, _: run.history.checks[-1].loss),
    "lowest_loss": Measure(
        "lowest validation loss", ".3g", lambda run, _: min(c.loss for c in run.history.epochs)
    ),
    "training_accuracy": Measure(
        "training accuracy", ".1%", lambda run, _: run.history.training_by_epoch()[-1, 1]
    ),
    "parameters": Measure(
        "parameters", ",.0f", lambda run, _: architecture_of(run.experiment).parameters
    ),
    "shifted_accuracy": Measure("accuracy 3 pixels to the right", ".1%", _shifted),
    "generated_accuracy": Measure("accuracy on generated digits", ".1%", _on_generated),
    "mixups": Measure("mix-ups", ",.0f", _mixups),
}


@dataclass(frozen=True)
class Term:
    measure: str
    run: str  # its label
    classes: tuple[str, ...] = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        match = TERM.fullmatch(text)
        if not match or match[1] not in MEASURES or bool(match[3]) != (match[1] == "mixups"):
            raise PlaygroundError(f"{text} is not a measure. There are: {', '.join(MEASURES)}.")
        run, *classes = (each.strip() for each in match.groups()[1:] if each)
        return cls(match[1], run, tuple(classes))

    def value(self, run: Run, ask: Ask) -> float:
        if not run.history.epochs:  # it diverged, or was stopped, within its first epoch
            return np.nan
        return float(MEASURES[self.measure].of(run, ask, *self.classes))

    def describe(self, value: float) -> str:
        measure = MEASURES[self.measure]
        pair = f" of {' and '.join(self.classes)}" if self.classes else ""
        number = "unknown" if np.isnan(value) else f"{value:{measure.format}}"
        return f"{self.run}, {measure.title}{pair}: {number}"


@dataclass(frozen=True)
class Check:
    """Such as `accuracy(CNN) > accuracy(Dense) + 0.02`, or `loss(CNN) < 0.5`."""

    terms: tuple[Term, ...]
    is_greater: bool
    margin: float

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (match := CHECK.fullmatch(text)):
            raise PlaygroundError(f"Write {text!r} in the form accuracy(A) > accuracy(B) + 0.1.")
        left, sign, right, number, extra = match.groups()
        margin = float(number or 0) + float("".join((extra or "0").split()))
        return cls(tuple(Term.parse(each) for each in (left, right) if each), sign == ">", margin)

    def verdict(self, runs: dict[str, Run], ask: Ask) -> tuple[bool, str]:
        """Whether it held, and the figures that say so."""
        values = [term.value(runs[term.run], ask) for term in self.terms]
        lead = values[0] - sum(values[1:]) - self.margin
        figures = " · ".join(map(Term.describe, self.terms, values))
        return lead > 0 if self.is_greater else lead < 0, figures
