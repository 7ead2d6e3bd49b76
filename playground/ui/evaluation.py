"""The Evaluate page's views of a model's answers."""

import numpy as np
import streamlit as st

from playground.data.catalog import DataSet
from playground.data.splits import splits_of
from playground.engine import tasks
from playground.figures import pictures
from playground.figures.confusion import confusion_figure
from playground.figures.metrics import Answers
from playground.runs.run import Run
from playground.ui.components import chart
from playground.ui.form import switch
from playground.ui.live import Live, Panels
from playground.ui.plane import plane_and_dots
from playground.ui.shown import model_of
from playground.ui.workspace import lab, workspace

MOST_IMAGES = 48


def answers_of(run: Run) -> Answers:
    """On the test split once the run is over. Until then on validation, to keep the test unseen."""
    splits = splits_of(run.experiment)
    if run.is_over:
        return Answers("test", splits.test, lab().test_probabilities(run))
    samples = splits.validation[:2000]
    return Answers(
        "validation", samples, lab().ask(tasks.probabilities, model_of(run), samples.inputs)
    )


def matrix(run: Run) -> None:
    choices = workspace().choices
    live = Live(
        lambda: _matrix_panels(run, choices.get("cells") == "Shares", choices.get("cell")),
        seconds=2,
    )
    live.place("summary")
    left, right = st.columns(2, gap="medium")
    with left:
        live.place("confusion", on_pick=lambda cell: choices.update(cell=tuple(cell)))
        switch("Cells", "cells", ["Counts", "Shares"])
    with right:
        live.place("cell")
        live.place("classes")


def _matrix_panels(run: Run, as_shares: bool, cell: tuple[int, int] | None) -> Panels:
    answers, source = answers_of(run), model_of(run).data_set
    if cell is None or max(cell) >= len(source.classes):
        cell = next(iter(answers.confusions()), (0, 0))
    rows = answers.in_cell(*cell)
    true, guess = (source.classes[label] for label in cell)
    figure = confusion_figure(answers.confusion, source.classes, as_shares, cell)
    measures = [
        (name, *("–" if np.isnan(share) else f"{share:.1%}" for share in shares), f"{count:,.0f}")
        for name, (*shares, count) in zip(source.classes, answers.per_class(), strict=True)
    ]
    return {
        "summary": f"<b>Accuracy {answers.accuracy:.2%}</b> on {len(answers.samples):,} {answers.split} samples. Click a cell to see them.",
        "confusion": chart(figure, "Confusion matrix"),
        "cell": pictures.heading(f"{len(rows):,} of class {true} taken for {guess}")
        + _samples(run, answers, rows, source),
        "classes": pictures.table(("Class", "Precision", "Recall", "F1", "Samples"), measures),
    }


def _samples(run: Run, answers: Answers, rows: np.ndarray, source: DataSet) -> str:
    if source.kind == "points":
        plane, _ = plane_and_dots(run.experiment.data, run.experiment.training.seed)
        return plane.figure(plane.dots(answers.samples[rows]))
    rows = rows[:MOST_IMAGES]
    images = (pictures.raw(image, source.brightest) for image in answers.samples.inputs[rows])
    return pictures.gallery(images, (f"{share:.0%}" for share in answers.confidence[rows]))
