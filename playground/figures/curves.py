"""Loss, accuracy and the size of weights over the course of a run."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from playground.figures import colours
from playground.figures.charts import Figure, axis, figure
from playground.model.history import History

MOST_POINTS = 300  # on a line; more could not be seen, and would slow the page
Measure = Literal["Loss", "Accuracy", "Error"]


@dataclass(frozen=True)
class Curves:
    history: History
    steps_per_epoch: int
    last_step: int
    rate_changes: dict[int, float]
    by_epoch: bool = False
    log_scale: bool = False

    def scores(self, measure: Measure) -> Figure:
        column = 0 if measure == "Loss" else 1

        def line(name: str, steps: np.ndarray, values: np.ndarray, **style: Any) -> dict[str, Any]:
            return self._line(name, steps, 1 - values if measure == "Error" else values, **style)

        epochs, checks = self.history.epochs, self.history.checks
        scores = epochs if self.by_epoch or len(epochs) > len(checks) else checks
        table = np.array([(each.step, each.loss, each.accuracy) for each in scores]).reshape(-1, 3)
        if self.by_epoch:
            means = self.history.training_by_epoch()[:, column]
            traces = [line("Training", table[:, 0], means, color=colours.BLUE)]
        else:
            values = self.history.batches[:, column]
            steps = np.arange(1, len(values) + 1)
            smooth = moving_average(values, window=int(np.clip(self.last_step // 50, 5, 500)))
            faint = {"opacity": 0.25, "showlegend": False, "hoverinfo": "skip", "mode": "lines"}
            traces = [
                line("Each batch", steps, values, color=colours.BLUE, width=1) | faint,
                line("Training", steps, smooth, color=colours.BLUE),
            ]
        traces.append(line("Validation", table[:, 0], table[:, 1 + column], color=colours.ORANGE))
        number_format = {"tickformat": ".3~g" if measure == "Loss" else ".3~p"}
        number_format["hoverformat"] = ".4f" if measure == "Loss" else ".2%"
        empty = {} if len(self.history.batches) else {"range": [0, 1]}
        # Accuracy crowds against 100%, where a log scale shows nothing; error is the view for that.
        is_log = self.log_scale and measure != "Accuracy"
        return self._figure(
            traces, axis(measure, type="log" if is_log else "linear", **number_format, **empty)
        )

    def layer_sizes(self, of: Literal["weight", "gradient"], titles: dict[str, str]) -> Figure:
        """The root mean square of each layer's weights or gradients."""
        series = [(each.step, getattr(each, f"{of}_rms")) for each in self.history.layer_stats]
        series = [(step, sizes) for step, sizes in series if sizes]
        steps = np.array([step for step, _ in series])
        traces = [
            self._line(
                titles[name],
                steps,
                np.array([sizes[name] for _, sizes in series]),
                color=colours.nth(number),
            )
            for number, name in enumerate(series[0][1] if series else ())
        ]
        return self._figure(traces, axis(f"RMS of {of}s", type="log", exponentformat="power"))

    def _line(
        self, name: str, steps: np.ndarray, values: np.ndarray, **style: Any
    ) -> dict[str, Any]:
        rows = thinned(len(steps))
        return {
            "type": "scatter",
            "name": name,
            "x": np.round(steps[rows] / self.steps_per_epoch, 4).tolist(),
            "y": [float(f"{value:.4g}") for value in values[rows]],
            "mode": "lines+markers" if len(steps) < (30 if self.by_epoch else 8) else "lines",
            "line": style,
        }

    def _figure(self, traces: list[dict[str, Any]], y_axis: dict[str, Any]) -> Figure:
        marks = [(step, f"rate {rate:g}", "dot", 0.98) for step, rate in self.rate_changes.items()]
        if len(self.history.epochs) > 1 and (best := self.history.best_epoch()):
            marks.append((best * self.steps_per_epoch, f"best epoch: {best}", "dash", 0.55))
        shapes, notes = [], []
        for step, text, dash, height in marks:
            x = step / self.steps_per_epoch
            style = {"color": colours.GREY, "width": 1, "dash": dash}
            shapes.append(
                {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "line": style}
            )
            side = "right" if step > self.last_step * 0.1 else "left"
            place = {"x": x, "y": height, "yref": "paper", "xanchor": side, "yanchor": "top"}
            notes.append({"text": text, "showarrow": False, "textangle": -90, **place})
        end = self.last_step / self.steps_per_epoch
        return figure(
            traces,
            height=290,
            xaxis=axis("Epoch", range=[0, end * 1.02], hoverformat=".3~f"),
            yaxis=y_axis,
            shapes=shapes,
            annotations=notes,
            hovermode="x unified",
        )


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
