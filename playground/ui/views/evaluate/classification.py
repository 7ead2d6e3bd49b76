"""The Evaluate page's pictures for a classifier."""

import numpy as np
from markupsafe import Markup

from playground.analysis.metrics import ClassPredictions
from playground.data.dataset import DataSet
from playground.figures import pictures
from playground.figures.confusion import confusion_figure
from playground.figures.scatter import calibration_figure
from playground.locale import N_, _, markup
from playground.ui.state.options import EvaluateView
from playground.ui.state.user_state import UserState
from playground.ui.views.evaluate.report import Report
from playground.ui.widgets.binding import option
from playground.ui.widgets.components import chart, html
from playground.ui.widgets.controls import select, switch
from playground.ui.widgets.live import Panels


class ClassificationReport(Report[ClassPredictions]):
    views = (
        EvaluateView.CONFUSION,
        EvaluateView.ONE_CLASS,
        EvaluateView.MISTAKES,
        EvaluateView.CALIBRATION,
    )

    @classmethod
    def controls(cls, state: UserState, source: DataSet, view: EvaluateView) -> None:
        options = state.options.evaluate
        if view is EvaluateView.CONFUSION:
            switch(
                _("Cells"), option(options, "as_shares"), {False: _("Counts"), True: _("Shares")}
            )
        elif view is EvaluateView.ONE_CLASS:
            look = {"width": 150, "label_visibility": "collapsed"}
            select(_("Class"), option(options, "label"), dict(enumerate(source.classes)), **look)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.predictions.task.classes

    def further_scores(self) -> str:
        low, high = self.predictions.accuracy_interval()
        return _(
            "On all such data the accuracy would be {low:.2%} to {high:.2%} (95% confidence).",
            low=low,
            high=high,
        )

    def confusion(self) -> Panels:
        predictions, classes = self.predictions, self.classes
        as_shares, cell = self.state.options.evaluate.as_shares, self.state.options.run.cell
        if cell is None or max(cell) >= len(classes):
            cell = next(iter(predictions.confusions()), (0, 0))
        rows = predictions.in_cell(*cell)
        title = _(
            "Labelled {label}, predicted {predicted} ({count:,} in all)",
            label=classes[cell[0]],
            predicted=classes[cell[1]],
            count=len(rows),
        )
        hint = _("Click a cell to see its samples, and a sample to see inside the network.")
        figure = confusion_figure(predictions.confusion, classes, as_shares, cell)
        return {
            "left-chart": chart(figure, _("Confusion matrix")),
            "right": html.note(hint)
            + pictures.heading(title)
            + self.gallery.on_plane(rows)
            + self._samples(f"cell {cell}", rows, N_("{confidence:.0%}"))
            + self._per_class(),
        }

    def one_class(self) -> Panels:
        label = self.state.options.evaluate.label
        label = label if label < len(self.classes) else 0
        predictions, name = self.predictions, self.classes[label]
        is_true, is_said = predictions.samples.labels == label, predictions.predicted == label
        missed = predictions.surest_first(predictions.wrong & is_true)
        mistaken = predictions.surest_first(predictions.wrong & is_said)
        precision, recall = map(_percent, predictions.per_class()[label, :2])
        negatives = markup(
            "{count:,} samples really are “{name}”. It missed {missed:,} of them, "
            "so its <b>recall</b> is {recall}.",
            count=is_true.sum(),
            name=name,
            missed=len(missed),
            recall=recall,
        )
        positives = markup(
            "It said “{name}” {count:,} times. {mistaken:,} of those were something else, "
            "so its <b>precision</b> is {precision}.",
            name=name,
            count=is_said.sum(),
            mistaken=len(mistaken),
            precision=precision,
        )
        return {
            "left": pictures.heading(_("False negatives: {count:,}", count=len(missed)))
            + html.paragraph(negatives)
            + self.gallery.on_plane(missed)
            + self._samples(f"missed {label}", missed, N_("said {predicted}")),
            "right": pictures.heading(_("False positives: {count:,}", count=len(mistaken)))
            + html.paragraph(positives)
            + self.gallery.on_plane(mistaken)
            + self._samples(f"mistaken {label}", mistaken, N_("is {label}")),
        }

    def mistakes(self) -> Panels:
        predictions, classes = self.predictions, self.classes
        if not predictions.wrong.any():
            return {"left": _("It makes no mistakes on these samples.")}
        pairs = [
            (
                f"{classes[true]} → {classes[said]} ({predictions.confusion[true, said]:,})",
                self._samples(f"pair {true} {said}", predictions.in_cell(true, said), "", size=8),
            )
            for true, said in predictions.confusions()[:7]
        ]
        surest = predictions.surest_first(predictions.wrong)
        caption = N_("{label}→{predicted} {confidence:.0%}")
        return {
            "left": pictures.heading(_("The commonest confusions: label → prediction"))
            + pictures.labelled(pairs),
            "right": pictures.heading(_("The most confident mistakes: label → prediction"))
            + self.gallery.on_plane(surest)
            + self._samples("surest", surest, caption, size=28, side=84),
        }

    def calibration(self) -> Panels:
        run, step = self.run, self.step
        predictions, bins = self.predictions, self.predictions.calibration()
        paragraphs = [
            _(
                "When a well calibrated network says 80%, it is right 80% of the time. Dots above "
                "the line mean that it is too modest, and dots below that it is too sure."
            ),
            markup(
                "This one says <b>{confidence:.1%}</b> on average, and is right "
                "<b>{accuracy:.1%}</b> of the time. Its expected calibration error, the mean "
                "distance of a sample's dot from the line, is <b>{error:.1%}</b>.",
                confidence=predictions.confidence.mean(),
                accuracy=predictions.score,
                error=np.average(np.abs(bins[:, 0] - bins[:, 1]), weights=bins[:, 2]),
            ),
        ]
        if run.experiment.training.label_smoothing:
            paragraphs.append(
                _(
                    "It was trained with label smoothing, which teaches it to be too modest. The "
                    "remedy, when a run ends, is to divide the output layer by one number, the "
                    "temperature, chosen on the validation split. That changes no answer."
                )
            )
            if step is None and run.state and run.state.temperature != 1:
                paragraphs.append(
                    _("Here the temperature is {number:.2f}.", number=run.state.temperature)
                )
            elif run.step:  # of a model from a file we cannot tell
                paragraphs.append(_("That has not been done to these weights."))
        return {
            "left-chart": chart(calibration_figure(bins), _("Accuracy against confidence")),
            "right": Markup().join(map(html.paragraph, paragraphs)),
        }

    def _samples(
        self, id: str, rows: np.ndarray, caption: str, size: int = 40, side: int = 56
    ) -> Markup:
        """`caption` is a key, which may name a sample's label, predicted class and confidence."""
        predictions, classes = self.predictions, self.classes

        def captioned(row: int) -> str:
            return caption and _(
                caption,
                label=classes[predictions.samples.labels[row]],
                predicted=classes[predictions.predicted[row]],
                confidence=predictions.confidence[row],
            )

        columns = {
            _("Prediction"): lambda row: classes[predictions.predicted[row]],
            _("Confidence"): lambda row: f"{predictions.confidence[row]:.0%}",
        }
        return self.gallery.paged(
            id, rows, size, lambda page: self.gallery.show(page, captioned, columns, side)
        )

    def _per_class(self) -> Markup:
        scores = zip(self.classes, self.predictions.per_class(), strict=True)
        rows = [
            (name, *map(_percent, shares), f"{count:,.0f}") for name, (*shares, count) in scores
        ]
        header = _("Class"), _("Precision"), _("Recall"), _("F1"), _("Samples")
        return pictures.table(header, rows)


def _percent(share: float) -> str:
    return "–" if np.isnan(share) else f"{share:.1%}"
