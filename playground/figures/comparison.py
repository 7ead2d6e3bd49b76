"""Several runs on one chart."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
from PIL import ImageColor

from playground.experiment import Experiment
from playground.figures import colours, pictures
from playground.figures.charts import Figure, axis, figure
from playground.figures.curves import moving_average
from playground.model.history import History

AXES = ["Epoch", "Step", "Seconds"]
MEASURES = ["Validation accuracy", "Validation loss", "Training loss"]
DASHES = ("solid", "dash", "dot")


@dataclass(frozen=True)
class Track:
    history: History
    steps_per_epoch: int

    def line(self, across: str, measure: str) -> tuple[np.ndarray, np.ndarray]:
        history = self.history
        if measure == "Training loss":
            values = moving_average(history.batches[:, 0], max(5, len(history.batches) // 50))
            steps = np.arange(1, len(values) + 1)
        else:
            # Whole epochs where there are enough to draw; else the quick checks between them.
            scores = history.epochs if len(history.epochs) > len(history.checks) else history.checks
            steps = np.array([score.step for score in scores])
            values = np.array([getattr(score, measure.split()[1]) for score in scores])
        if across == "Seconds":
            return history.seconds_at(steps), values
        return steps / (self.steps_per_epoch if across == "Epoch" else 1), values


def overlay(
    groups: Sequence[tuple[str, Sequence[Track]]], across: str, measure: str, height: int
) -> Figure:
    """A line for each group: the mean of its tracks, in a band from the lowest to the highest."""
    traces: list[dict[str, Any]] = []
    for number, (name, tracks) in enumerate(groups):
        lines = [line for track in tracks if len((line := track.line(across, measure))[0])]
        if not lines:
            continue
        shortest = min((x for x, _ in lines), key=lambda x: x[-1])
        x = shortest[np.unique(np.linspace(0, len(shortest) - 1, 200).astype(int))]
        y = np.array([np.interp(x, *line) for line in lines])
        colour = colours.nth(number)
        if len(lines) > 1:
            edge = {
                "x": [*x.tolist(), *x[::-1].tolist()],
                "y": [*y.max(axis=0).tolist(), *y.min(axis=0)[::-1].tolist()],
            }
            shade = {
                "fill": "toself",
                "fillcolor": f"rgba{(*ImageColor.getrgb(colour), 0.2)}",
                "mode": "none",
            }
            traces.append(
                {**edge, **shade, "showlegend": False, "hoverinfo": "skip", "legendgroup": name}
            )
        style = {"color": colour, "dash": DASHES[number // 4 % 3]}
        traces.append(
            {
                "x": x.tolist(),
                "y": y.mean(axis=0).tolist(),
                "name": escape(name),
                "mode": "lines",
                "line": style,
                "legendgroup": name,
            }
        )
    look = (
        {"tickformat": ".3~p", "hoverformat": ".2%"}
        if "accuracy" in measure
        else {"type": "log", "hoverformat": ".4f"}
    )
    return figure(traces, height, xaxis=axis(across), yaxis=axis(measure, **look), showlegend=True)


def trade_off(
    names: Sequence[str], costs: Sequence[float], accuracies: Sequence[float], cost: str
) -> Figure:
    dots = {
        "x": list(costs),
        "y": list(accuracies),
        "text": [escape(name) for name in names],
        "mode": "markers",
        "marker": {"size": 11, "color": [colours.nth(number) for number in range(len(names))]},
    }
    return figure(
        [dots],
        260,
        xaxis=axis(cost, rangemode="tozero"),
        yaxis=axis("Test accuracy", tickformat=".4~p"),
    )


def differences(
    names: Sequence[str], experiments: Sequence[Experiment], notes: Sequence[str]
) -> str:
    settings = [
        _flat(each) | {"Along the way": note or "–"}
        for each, note in zip(experiments, notes, strict=True)
    ]
    keys = dict.fromkeys(key for each in settings for key in each)
    rows = [(key, *(each.get(key, "–") for each in settings)) for key in keys]
    rows = [row for row in rows if len(set(row[1:])) > 1]
    return pictures.table(("Setting", *names), rows) if rows else "They all have the same settings."


def _flat(experiment: Experiment) -> dict[str, str]:
    flat = {}
    for number, layer in enumerate(experiment.layers, start=1):
        extras = [
            str(getattr(layer, name)) for name in ("padding", "activation") if hasattr(layer, name)
        ]
        flat[f"Layer {number}"] = ", ".join([layer.summary(), *extras])
    for section in (experiment.data, experiment.augmentation, experiment.training):
        flat |= {
            str(field.title): str(getattr(section, name))
            for name, field in type(section).model_fields.items()
        }
    return flat
