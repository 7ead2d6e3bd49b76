"""The Evaluate page's pictures for a network that predicts a number."""

import numpy as np
from markupsafe import Markup

from playground.analysis.metrics import ValuePredictions
from playground.figures import pictures
from playground.figures.residuals import against_truth, residuals_figure
from playground.figures.weights import histogram
from playground.formatting import significant
from playground.locale import _, markup
from playground.ui.state.options import EvaluateView
from playground.ui.views.evaluate.report import Report
from playground.ui.widgets.components import chart, html
from playground.ui.widgets.live import Panels
from playground.ui.widgets.sample_gallery import Column


class RegressionReport(Report[ValuePredictions]):
    views = EvaluateView.FIT, EvaluateView.RESIDUALS

    def further_scores(self) -> str:
        mae, r2 = significant(self.predictions.mae, 4), f"{self.predictions.r2:.3f}"
        return _("MAE {mae}, R² {r2}.", mae=mae, r2=r2)

    def fit(self) -> Panels:
        found, target = self.predictions, self.run.task.outputs[0]
        terms = markup(
            "<b>RMSE</b> is the root of the mean squared error, and <b>MAE</b> the mean absolute "
            "error. Both are in the units of {target}. <b>R²</b> is the share of its variance that "
            "the network explains: 1 is perfect, and 0 no better than the mean.",
            target=target,
        )
        figure = against_truth(found.samples.labels, found.predicted, target)
        return {
            "left-chart": chart(figure, _("Predicted against true values"), found.split),
            "right": html.paragraph(terms)
            + pictures.heading(_("The largest errors"))
            + self._samples(found.worst_first()),
        }

    def residuals(self) -> Panels:
        found, target = self.predictions, self.run.task.outputs[0]
        about = _(
            "A residual is what is left over: the true value less the predicted one. If they form "
            "a curve, the network has missed a pattern. If they fan out, it is less exact at "
            "one end."
        )
        figure = residuals_figure(found.predicted, found.residuals, target)
        return {
            "left-chart": chart(figure, _("Residuals against predicted values"), found.split),
            "right": html.paragraph(about),
            "right-chart": chart(
                histogram(found.residuals, _("Residual")), _("Histogram of residuals")
            ),
        }

    def _samples(self, rows: np.ndarray) -> Markup:
        found, text, gallery = self.predictions, self.run.task.label_text, self.gallery

        def caption(row: int) -> str:
            return f"{text(found.samples.labels[row])}→{text(found.predicted[row])}"

        columns: dict[str, Column] = {
            _("Prediction"): lambda row: text(found.predicted[row]),
            _("Residual"): lambda row: significant(found.residuals[row], plus=True),
        }
        return gallery.paged(
            "worst", rows, 24, lambda page: gallery.show(page, caption, columns, 84)
        )
