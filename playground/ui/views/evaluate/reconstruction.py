"""The Evaluate page's pictures for an autoencoder."""

import numpy as np
from markupsafe import Markup

from playground.analysis.metrics import PicturePredictions
from playground.figures import pictures
from playground.figures.weights import histogram
from playground.formatting import significant
from playground.locale import _
from playground.ui.state.options import EvaluateView
from playground.ui.views.evaluate.report import Report
from playground.ui.widgets.components import chart, html
from playground.ui.widgets.live import Panels


class ReconstructionReport(Report[PicturePredictions]):
    views = (EvaluateView.WORST,)

    def further_scores(self) -> str:
        return _(
            "Pixels run from 0 to {brightest}.", brightest=self.run.latest().data_set.brightest
        )

    def worst(self) -> Panels:
        found, gallery = self.predictions, self.gallery

        def page(rows: np.ndarray) -> Markup:
            return gallery.beside(
                rows, found.predicted[rows], lambda r: significant(found.errors[r])
            )

        title = _("The worst reconstructed, each with its RMSE, and what came back")
        about = _(
            "What it draws badly is unlike what it learned from. That is a way to find oddities."
        )
        return {
            "left": pictures.heading(title) + gallery.paged("worst", found.worst_first(), 18, page),
            "right": html.paragraph(about),
            "right-chart": chart(
                histogram(found.errors, _("RMSE")), _("Histogram of the samples' errors")
            ),
        }
