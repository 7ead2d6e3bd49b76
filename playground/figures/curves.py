"""Loss, score and the size of weights over the course of a run."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from playground.experiment.task import Metric
from playground.figures import colours
from playground.figures.charts import SHARE_FORMAT, Figure, axis, figure, loss_format, plain
from playground.formatting import significant
from playground.locale import LabelledEnum, Message, Text, _
from playground.model.history import History

MOST_POINTS = 300  # on a line; more could not be seen, and would slow the page
LABEL_WIDTH = 0.05  # of a mark's upright label, as a share of the chart's


class Measure(LabelledEnum):
    LOSS = "loss", Message("Loss")
    SCORE = "score", Message("Score")
    ERROR = "error", Message("Error")  # the share that is wrong

    def label_for(self, metric: Metric) -> Message:
        return metric.label if self is Measure.SCORE else self.label


@dataclass(frozen=True)
class Curves:
    history: History
    metric: Metric
    steps_per_epoch: int
    last_step: int
    rate_changes: dict[int, float]  # by step: the rate from then on, or its schedule's peak
    by_epoch: bool = False
    log_scale: bool = False
    schedule: str = "constant"

    def scores(self, measure: Measure) -> Figure:
        column = 0 if measure == Measure.LOSS else 1

        def line(name: str, steps: np.ndarray, values: np.ndarray, **style: Any) -> dict[str, Any]:
            shown = 1 - values if measure == Measure.ERROR else values
            return self._line(name, steps, shown, **style)

        epochs, checks = self.history.epochs, self.history.checks
        scores = epochs if self.by_epoch or len(epochs) > len(checks) else checks
        table = np.array([(each.step, each.loss, each.metric) for each in scores]).reshape(-1, 3)
        if self.by_epoch:
            means = self.history.training_by_epoch(self.metric)[:, column]
            traces = [line(_("Training"), table[:, 0], means, color=colours.BLUE)]
        else:
            values = self.history.batches[:, column]
            steps = np.arange(1, len(values) + 1)
            window, power = int(np.clip(self.last_step // 50, 5, 500)), self.metric.power**column
            smooth = moving_average(values.astype(float) ** power, window).clip(0) ** (1 / power)
            faint = {"opacity": 0.25, "showlegend": False, "hoverinfo": "skip", "mode": "lines"}
            traces = [
                line(_("Each batch"), steps, values, color=colours.BLUE, width=1) | faint,
                line(_("Training"), steps, smooth, color=colours.BLUE),
            ]
        traces.append(
            line(_("Validation"), table[:, 0], table[:, 1 + column], color=colours.ORANGE)
        )
        is_share = measure != Measure.LOSS and self.metric.is_share
        look = SHARE_FORMAT if is_share else loss_format(traces)
        empty = {} if len(self.history.batches) else {"range": [0, 1]}
        # Accuracy crowds against 100%, where a log scale shows nothing; error is the view for that.
        scale = (
            "log" if self.log_scale and not (is_share and measure == Measure.SCORE) else "linear"
        )
        return self._figure(
            traces, axis(measure.label_for(self.metric), type=scale, **look, **empty)
        )

    def layer_sizes(self, of: Literal["weight", "gradient"], titles: Mapping[str, Text]) -> Figure:
        """The root mean square of each layer's weights or gradients."""
        series = [(each.step, getattr(each, f"{of}_rms")) for each in self.history.layer_stats]
        series = [(step, sizes) for step, sizes in series if sizes]
        steps = np.array([step for step, _sizes in series])
        traces = [
            self._line(
                titles[name],
                steps,
                np.array([sizes[name] for _step, sizes in series]),
                color=colours.nth(number),
            )
            for number, name in enumerate(series[0][1] if series else ())
        ]
        title = _("RMS of weights") if of == "weight" else _("RMS of gradients")
        return self._figure(traces, axis(title, type="log", exponentformat="power"))

    def _line(
        self, name: Text, steps: np.ndarray, values: np.ndarray, **style: Any
    ) -> dict[str, Any]:
        rows = thinned(len(steps))
        return {
            "type": "scatter",
            "name": plain(name),
            "x": np.round(steps[rows] / self.steps_per_epoch, 4).tolist(),
            "y": [float(f"{value:.4g}") for value in values[rows]],
            "mode": "lines+markers" if len(steps) < (30 if self.by_epoch else 8) else "lines",
            "line": style,
        }

    def _figure(self, traces: list[dict[str, Any]], y_axis: dict[str, Any]) -> Figure:
        lines = [self._mark(step, "dot") for step in self.rate_changes]
        # Rates are all written after their lines, where they apply, so they stay in order.
        notes = [self._note(step, text, 0.98, "left") for step, text in self._rate_labels()]
        if len(self.history.epochs) > 1 and (best := self.history.best_epoch()):
            step = best * self.steps_per_epoch
            side = "right" if step > self.last_step * 0.1 else "left"
            lines.append(self._mark(step, "dash"))
            notes.append(self._note(step, _("best epoch: {epoch}", epoch=best), 0.55, side))
        end = self.last_step / self.steps_per_epoch
        return figure(
            traces,
            height=290,
            xaxis=axis(_("Epoch"), range=[0, end * 1.02], hoverformat=".3~f"),
            yaxis=y_axis,
            shapes=lines,
            annotations=notes,
            hovermode="x unified",
        )

    def _rate_labels(self) -> list[tuple[int, str]]:
        """Changes too close together for a label each share one, after the last of them."""
        groups: list[list[int]] = []
        for step in sorted(self.rate_changes):
            if not groups or step - groups[-1][-1] > LABEL_WIDTH * self.last_step:
                groups.append([])
            groups[-1].append(step)
        return [(steps[-1], self._rate_label(steps)) for steps in groups]

    def _rate_label(self, steps: list[int]) -> str:
        rates = [significant(self.rate_changes[step], 6) for step in steps]
        shown = " → ".join(rates if len(rates) <= 3 else [rates[0], "…", rates[-1]])
        if self.schedule == "constant":
            return _("rate {rate}", rate=shown)
        return _("peak rate {rate}", rate=shown)

    def _mark(self, step: int, dash: str) -> dict[str, Any]:
        x, style = step / self.steps_per_epoch, {"color": colours.GREY, "width": 1, "dash": dash}
        return {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "line": style}

    def _note(self, step: int, text: str, height: float, anchor: str) -> dict[str, Any]:
        place = {"x": step / self.steps_per_epoch, "y": height, "yref": "paper"}
        look = {"xanchor": anchor, "yanchor": "top", "showarrow": False, "textangle": -90}
        return {"text": text, **place, **look}


def moving_average(values: np.ndarray, window: int) -> np.ndarray:
    """The mean of each value and those just before it. Early windows are short, to keep up."""
    totals = np.concatenate([[0], np.cumsum(values, dtype=float)])
    ends = np.arange(1, len(values) + 1)
    lengths = np.minimum(window, ends // 4 + 1)
    return (totals[ends] - totals[ends - lengths]) / lengths


def thinned(count: int) -> np.ndarray:
    """Rows to draw: the last, and every 2ⁿth, so that the line holds still as it grows."""
    spacing = 2 ** max(0, int(np.ceil(np.log2(max(count, 1) / MOST_POINTS))))
    return np.union1d(np.arange(0, count, spacing), np.arange(count)[-1:])
