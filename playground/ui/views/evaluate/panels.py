"""The Evaluate page's views. Each takes a model's answers, and gives its panels."""

from functools import partial
from html import escape

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from playground.analysis.metrics import Predictions
from playground.data.catalog import data_set
from playground.data.splits import splits_of
from playground.experiment import Experiment
from playground.figures import pictures
from playground.figures.confusion import confusion_figure
from playground.figures.scatter import calibration_figure
from playground.runs.run import Run
from playground.ui.server.live_feed import Live, Panels
from playground.ui.state.user_state import lab, workspace
from playground.ui.widgets import sample_gallery as subjects
from playground.ui.widgets import snapshots as moments
from playground.ui.widgets.components import chart
from playground.ui.widgets.controls import choice, listed, switch

MOST_IMAGES = 40


def page(run: Run, step: int, view: str, top_row: DeltaGenerator) -> None:
    experiment, choices = run.experiment, workspace().choices
    draw = partial(mistakes if view == "Mistakes" else calibration)
    with top_row:
        if view == "Confusion":
            as_shares = switch("Cells", "cells", ["Counts", "Shares"]) == "Shares"
            draw = partial(confusion, as_shares=as_shares, cell=choices.get("cell"))
        elif view == "One class":
            names = listed(dict(enumerate(data_set(experiment.data).classes)))
            look = {"width": 150, "label_visibility": "collapsed", **names}
            draw = partial(one_class, label=choice(st.selectbox, "Class", "class", 0, **look))

    def panels() -> Panels:
        answers = answers_of(run, step)
        return {"summary": summary(answers), **draw(experiment, answers)}

    live = Live(panels, seconds=2)
    with top_row:
        live.place("summary")
    left, right = st.columns(2, gap="medium")
    with left:
        pick_cell = (lambda at: choices.update(cell=tuple(at))) if view == "Confusion" else None
        live.place("left-chart", on_pick=pick_cell)
        live.place("left", on_pick=partial(subjects.inspect, experiment))
    with right:
        live.place("right", on_pick=partial(subjects.inspect, experiment))


def answers_of(run: Run, step: int) -> Predictions:
    """The test split is for the final weights only. Everything earlier is shown on validation."""
    if run.is_over and step == moments.LATEST and not lab().hides_test(run.experiment.data.name):
        return Predictions("test", splits_of(run.experiment).test, lab().test_probabilities(run))
    return moments.validation_answers(run, step)


def summary(answers: Predictions) -> str:
    low, high = answers.accuracy_interval()
    return (
        f'<span class="np-sum"><b>Accuracy {answers.accuracy:.2%}</b></span> on '
        f"{len(answers.samples):,} {answers.split} samples. On all such data it would be "
        f"{low:.2%} to {high:.2%} (95% confidence)."
    )


def confusion(
    experiment: Experiment, answers: Predictions, as_shares: bool, cell: tuple[int, int] | None
) -> Panels:
    classes = data_set(experiment.data).classes
    if cell is None or max(cell) >= len(classes):
        cell = next(iter(answers.confusions()), (0, 0))
    rows = answers.in_cell(*cell)
    title = f"Labelled {classes[cell[0]]}, predicted {classes[cell[1]]} ({len(rows):,} in all)"
    hint = "<small>Click a cell to see its samples, and an image to see inside the network.</small>"
    return {
        "left-chart": chart(
            confusion_figure(answers.confusion, classes, as_shares, cell), "Confusion matrix"
        ),
        "right": hint
        + pictures.heading(title)
        + _gallery(experiment, answers, rows, "{sure}")
        + _per_class(answers, classes),
    }


def one_class(experiment: Experiment, answers: Predictions, label: int) -> Panels:
    name = data_set(experiment.data).classes[label]
    is_true, is_said = answers.samples.labels == label, answers.predicted == label
    missed, mistaken = (answers.surest_first(answers.wrong & each) for each in (is_true, is_said))
    precision, recall = map(_percent, answers.per_class()[label, :2])
    negatives = (
        f"<p>{is_true.sum():,} samples really are “{escape(name)}”. It missed {len(missed):,} of "
        f"them, so its <b>recall</b> is {recall}.</p>"
    ) + _gallery(experiment, answers, missed, "said {guess}")
    positives = (
        f"<p>It said “{escape(name)}” {is_said.sum():,} times. {len(mistaken):,} of those were "
        f"something else, so its <b>precision</b> is {precision}.</p>"
    ) + _gallery(experiment, answers, mistaken, "is {true}")
    return {
        "left": pictures.heading(f"False negatives: {len(missed):,}") + negatives,
        "right": pictures.heading(f"False positives: {len(mistaken):,}") + positives,
    }


def mistakes(experiment: Experiment, answers: Predictions) -> Panels:
    classes = data_set(experiment.data).classes
    if not answers.wrong.any():
        return {"left": "It makes no mistakes on these samples."}
    pairs = [
        (
            f"{classes[true]} → {classes[guess]} ({answers.confusion[true, guess]:,})",
            _gallery(experiment, answers, answers.in_cell(true, guess), "", most=8),
        )
        for true, guess in answers.confusions()[:7]
    ]
    surest = _gallery(
        experiment,
        answers,
        answers.surest_first(answers.wrong),
        "{true}→{guess} {sure}",
        most=28,
        side=84,
    )
    return {
        "left": pictures.heading("The commonest confusions: label → prediction")
        + pictures.labelled(pairs),
        "right": pictures.heading("The most confident mistakes: label → prediction") + surest,
    }


def calibration(experiment: Experiment, answers: Predictions) -> Panels:
    bins = answers.calibration()
    gap = np.average(np.abs(bins[:, 0] - bins[:, 1]), weights=bins[:, 2])
    text = (
        "<p>When a well calibrated network says 80%, it is right 80% of the time. Dots above the "
        "line mean that it is too modest, and dots below that it is too sure.</p>"
        f"<p>This one says <b>{answers.confidence.mean():.1%}</b> on average, and is right "
        f"<b>{answers.accuracy:.1%}</b> of the time. Its expected calibration error, the mean "
        f"distance of a sample's dot from the line, is <b>{gap:.1%}</b>.</p>"
    )
    if experiment.training.label_smoothing:
        text += "<p>It was trained with label smoothing, which teaches it to be modest.</p>"
    return {
        "left-chart": chart(calibration_figure(bins), "Accuracy against confidence"),
        "right": text,
    }


def _gallery(
    experiment: Experiment,
    answers: Predictions,
    rows: np.ndarray,
    caption: str,
    most: int = MOST_IMAGES,
    side: int = 56,
) -> str:
    source = data_set(experiment.data)
    shown = rows if source.kind == "points" else rows[:most]
    captions = (
        caption.format(
            true=source.classes[answers.samples.labels[row]],
            guess=source.classes[answers.predicted[row]],
            sure=f"{answers.confidence[row]:.0%}",
        )
        for row in shown
    )
    more = (
        f"<small>The surest {len(shown)} of {len(rows):,}.</small>"
        if caption and len(shown) < len(rows)
        else ""
    )
    return subjects.gallery(experiment, answers.split, shown, captions, side) + more


def _per_class(answers: Predictions, classes: tuple[str, ...]) -> str:
    rows = [
        (name, *map(_percent, shares), f"{count:,.0f}")
        for name, (*shares, count) in zip(classes, answers.per_class(), strict=True)
    ]
    return pictures.table(("Class", "Precision", "Recall", "F1", "Samples"), rows)


def _percent(share: float) -> str:
    return "–" if np.isnan(share) else f"{share:.1%}"
