"""What a lesson says will happen, held against what did. No measure uses the test split."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from playground.data.builtin import shapes
from playground.data.samples import Samples
from playground.data.sizing import architecture_of
from playground.data.splits import splits_of
from playground.errors import PlaygroundError
from playground.experiment.task import ACCURACY, RMSE, Metric
from playground.formatting import percent, significant
from playground.locale import N_, Message, _
from playground.model.history import Score
from playground.runs.run import Run, Status
from playground.workers import rpc

Ask = Callable[..., Any]
SAMPLES = 3000
NUMBER = r"\d*\.?\d+"
TERM = re.compile(r"(\w+)\(([^|()]+)(?:\|([^|()]+)\|([^|()]+))?\)")
CHECK = re.compile(
    rf"\s*(\w+\(.+?\))\s*([<>])\s*(?:(\w+\(.+?\))|({NUMBER}))\s*([+-]\s*{NUMBER})?\s*"
)


def why_not_judged(runs: Mapping[str, Run]) -> Message | None:
    """Why these runs, by label, say nothing of a guess or a claim; None if they do.

    A run that diverged by itself counts: that is what its settings lead to.
    """
    for label, run in runs.items():
        if run.rate_changes:
            reason = Message("The learning rate of {run} was changed while it ran.", run=label)
        elif run.edited_at:
            reason = Message("A weight of {run} was set by hand.", run=label)
        elif run.phase.start:
            reason = Message("{run} was trained further.", run=label)
        elif run.status is Status.STOPPED:
            reason = Message("{run} was stopped before its end.", run=label)
        elif run.status is Status.FAILED:
            reason = Message("{run} failed.", run=label)
        elif run.status not in (Status.FINISHED, Status.DIVERGED):
            return Message("{run} has not finished yet.", run=label)
        else:
            continue
        return Message("{reason} Run the experiment again to see the answer.", reason=reason)
    return None


def _score(metric: Metric, run: Run, ask: Ask) -> float:
    _require(metric, run)
    if run.status is Status.DIVERGED:  # within an epoch, so its last good weights have no score
        return _score_on(splits_of(run.experiment).validation, run, ask)
    return _final_score(run).metric


def _require(metric: Metric, run: Run) -> None:
    if run.task.metric != metric:
        raise PlaygroundError(
            "A run on this data has no {name}. Use {own}.",
            name=metric.name,
            own=run.task.metric.name,
        )


def _loss(run: Run, _ask: Ask) -> float:
    return np.inf if run.status is Status.DIVERGED else _final_score(run).loss


def _final_score(run: Run) -> Score:
    """Early stopping goes back to the best epoch."""
    best = run.history.best_epoch()
    return run.history.epochs[best - 1 if best and run.experiment.training.patience else -1]


def _lowest_loss(run: Run, _ask: Ask) -> float:
    return min((score.loss for score in run.history.epochs), default=np.inf)


def _training_score(metric: Metric, run: Run, _ask: Ask) -> float:
    _require(metric, run)
    _losses, scores, sizes = run.history.batches[-run.steps_per_epoch :].T
    return float(metric.mean(scores, sizes)) if len(sizes) else np.nan


def _parameters(run: Run, _ask: Ask) -> float:
    return architecture_of(run.experiment).parameters


def _gradient_ratio(run: Run, ask: Ask) -> float:
    """The first layer's gradient against the last one's, before any training."""
    model, samples = run.model_at(0), splits_of(run.experiment).training[:32]
    gradients = ask(rpc.backward_of_samples, model, samples).gradients
    sizes = [np.linalg.norm(g) / g.size**0.5 for path, g in gradients.items() if "kernel" in path]
    return float(sizes[0] / sizes[-1])


def _score_on(samples: Samples, run: Run, ask: Ask) -> float:
    return run.task.score(ask(rpc.predict, run.latest(), samples.inputs), run.task.targets(samples))


def _noisy(run: Run, ask: Ask) -> float:
    _require(RMSE, run)
    samples, source = splits_of(run.experiment).validation[:SAMPLES], run.latest().data_set
    if not source.is_image:
        raise PlaygroundError("noisy_rmse is for images. Use another measure.")
    noise = np.random.default_rng(0).normal(0, 0.3 * source.brightest, samples.inputs.shape)
    answers = ask(rpc.predict, run.latest(), (samples.inputs + noise).astype(np.float32))
    return run.task.score(answers, run.task.targets(samples))


def _changed(is_aimed: bool, run: Run, ask: Ask) -> float:
    """Each pixel by a fifth at most: towards the next class, or at random."""
    _require(ACCURACY, run)
    model, samples = run.latest(), splits_of(run.experiment).validation[:30]
    if not model.data_set.is_image or model.architecture.backbone:
        raise PlaygroundError("That measure is for images, with no backbone. Use another.")
    brightest, wanted = model.data_set.brightest, (samples.labels + 1) % len(run.task.classes)
    noise = np.random.default_rng(0).choice([-0.2, 0.2], samples.inputs.shape) * brightest
    inputs = (samples.inputs + noise).clip(0, brightest)
    for row in range(len(samples) * is_aimed):
        inputs[row] = ask(rpc.fooled, model, samples.inputs[row], int(wanted[row]), 0.2 * brightest)
    return _score_on(Samples.of(inputs, samples.labels), run, ask)


def _shifted(run: Run, ask: Ask) -> float:
    _require(ACCURACY, run)
    if not run.latest().data_set.is_image:
        raise PlaygroundError("shifted_accuracy is for images. Use another measure.")
    samples = splits_of(run.experiment).validation[:SAMPLES]
    moved = np.pad(samples.inputs, [(0, 0), (0, 0), (3, 0), (0, 0)])[:, :, :-3]
    return _score_on(Samples(moved, samples.labels), run, ask)


def _on_generated(run: Run, ask: Ask) -> float:
    from playground.data.builtin.generated_digits import generated_digits  # SciPy is slow to import

    source = run.latest().data_set
    if not source.has_digits:
        raise PlaygroundError("generated_accuracy is for digits. Use another measure.")
    other_seed = run.experiment.training.seed + 1  # not the digits that it may have trained on
    return _score_on(generated_digits(300, source.shape[0], source.brightest, other_seed), run, ask)


def _on_swapped(run: Run, ask: Ask) -> float:
    if run.task.classes != shapes.CLASSES or run.latest().data_set.stored_at:
        raise PlaygroundError("swapped_accuracy is for the shapes. Use another measure.")
    return _score_on(shapes.shapes(40, 2, "other"), run, ask)


def _mixups(run: Run, ask: Ask, *names: str) -> float:
    classes = run.latest().data_set.classes
    if len(names) != 2 or not set(names) <= set(classes):
        raise PlaygroundError("mixups needs a run and two of its classes: mixups(CNN | 4 | 9).")
    samples = splits_of(run.experiment).validation[:SAMPLES]
    predicted = ask(rpc.predict, run.latest(), samples.inputs).argmax(axis=1)
    pair = [classes.index(name) for name in names]
    is_pair = np.isin(samples.labels, pair) & np.isin(predicted, pair)
    return float(np.sum(is_pair & (predicted != samples.labels)))


@dataclass(frozen=True)
class Measure:
    sentence: str  # a key, with {run} and {value}, and {one} and {other} for a pair of classes
    written: Callable[[float], str]
    of: Callable[..., float]  # from a run that has ended, a way to ask the engine, and any classes


_whole = "{:,.0f}".format
MEASURES = {
    "accuracy": Measure(
        N_("{run}, validation accuracy: {value}"), percent, partial(_score, ACCURACY)
    ),
    "loss": Measure(N_("{run}, validation loss: {value}"), significant, _loss),
    "lowest_loss": Measure(N_("{run}, lowest validation loss: {value}"), significant, _lowest_loss),
    "training_accuracy": Measure(
        N_("{run}, training accuracy: {value}"), percent, partial(_training_score, ACCURACY)
    ),
    "rmse": Measure(N_("{run}, validation RMSE: {value}"), significant, partial(_score, RMSE)),
    "training_rmse": Measure(
        N_("{run}, training RMSE: {value}"), significant, partial(_training_score, RMSE)
    ),
    "parameters": Measure(N_("{run}, parameters: {value}"), _whole, _parameters),
    "shifted_accuracy": Measure(
        N_("{run}, accuracy 3 pixels to the right: {value}"), percent, _shifted
    ),
    "generated_accuracy": Measure(
        N_("{run}, accuracy on generated digits: {value}"), percent, _on_generated
    ),
    "swapped_accuracy": Measure(
        N_("{run}, accuracy with the backgrounds swapped: {value}"), percent, _on_swapped
    ),
    "gradient_ratio": Measure(
        N_("{run}, the first layer's gradient as a share of the last one's: {value}"),
        significant,
        _gradient_ratio,
    ),
    "noisy_rmse": Measure(N_("{run}, RMSE when its input is noisy: {value}"), significant, _noisy),
    "noisy_accuracy": Measure(
        N_("{run}, accuracy with random noise: {value}"), percent, partial(_changed, False)
    ),
    "attacked_accuracy": Measure(
        N_("{run}, accuracy with an aimed change: {value}"), percent, partial(_changed, True)
    ),
    "mixups": Measure(N_("{run}, mix-ups of {one} and {other}: {value}"), _whole, _mixups),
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
            raise PlaygroundError(
                "{text} is not a measure. There are: {choices}.",
                text=text,
                choices=", ".join(MEASURES),
            )
        run, *classes = (each.strip() for each in match.groups()[1:] if each)
        return cls(match[1], run, tuple(classes))

    def value(self, run: Run, ask: Ask) -> float:
        return float(MEASURES[self.measure].of(run, ask, *self.classes))

    def describe(self, value: float) -> str:
        measure = MEASURES[self.measure]
        pair = dict(zip(("one", "other"), self.classes, strict=False))
        number = _("unknown") if np.isnan(value) else measure.written(value)
        return _(measure.sentence, run=self.run, value=number, **pair)


@dataclass(frozen=True)
class Check:
    """Such as `accuracy(CNN) > accuracy(Dense) + 0.02`, or `loss(CNN) < 0.5`."""

    terms: tuple[Term, ...]
    is_greater: bool
    margin: float

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (match := CHECK.fullmatch(text)):
            raise PlaygroundError(
                "Write {text!r} in the form accuracy(A) > accuracy(B) + 0.1.", text=text
            )
        left, sign, right, number, extra = match.groups()
        margin = float(number or 0) + float("".join((extra or "0").split()))
        return cls(tuple(Term.parse(each) for each in (left, right) if each), sign == ">", margin)

    def verdict(self, runs: Mapping[str, Run], ask: Ask) -> tuple[bool, str]:
        """Whether it held, and the figures that say so. Ask `why_not_judged` first."""
        values = [term.value(runs[term.run], ask) for term in self.terms]
        lead = values[0] - sum(values[1:]) - self.margin
        figures = " · ".join(map(Term.describe, self.terms, values))
        return lead > 0 if self.is_greater else lead < 0, figures
