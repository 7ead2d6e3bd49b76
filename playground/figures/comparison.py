"""Several runs on one chart."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np
from markupsafe import Markup, escape
from PIL import ImageColor
from pydantic.fields import FieldInfo

from playground.data.sizing import architecture_of, steps_per_epoch
from playground.data.splits import split_sizes
from playground.experiment import Experiment
from playground.experiment.layers import Layer
from playground.experiment.settings import OneOf
from playground.experiment.task import ACCURACY, Metric
from playground.figures import colours, pictures
from playground.figures.charts import SHARE_FORMAT, Figure, axis, figure, loss_format, plain
from playground.figures.curves import moving_average
from playground.figures.diagram import activation_label
from playground.formatting import significant
from playground.locale import LabelledEnum, Message, Text, _
from playground.model.history import History, check_size

DASHES = ("solid", "dash", "dot")


class Quantity(LabelledEnum):
    VALIDATION_SCORE = "validation_score", Message("Validation score")
    VALIDATION_LOSS = "validation_loss", Message("Validation loss")
    TRAINING_LOSS = "training_loss", Message("Training loss")

    def label_for(self, metric: Metric) -> Message:
        is_score = self is Quantity.VALIDATION_SCORE
        return Message("Validation {metric}", metric=metric.noun) if is_score else self.label


class XAxis(LabelledEnum):
    EPOCH = "epoch", Message("Epoch")
    STEP = "step", Message("Step")
    SECONDS = "seconds", Message("Seconds")


@dataclass(frozen=True)
class Track:
    history: History
    experiment: Experiment

    @property
    def checked_samples(self) -> int:
        validation = split_sizes(self.experiment.data)[1]
        return min(validation, check_size(architecture_of(self.experiment)))

    def line(
        self, across: XAxis, quantity: Quantity, by_checks: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        history = self.history
        if quantity == Quantity.TRAINING_LOSS:
            values = moving_average(history.batches[:, 0], max(5, len(history.batches) // 50))
            steps = np.arange(1, len(values) + 1)
        else:
            scores = history.checks if by_checks else history.epochs
            steps = np.array([score.step for score in scores])
            is_loss = quantity == Quantity.VALIDATION_LOSS
            values = np.array([score.loss if is_loss else score.metric for score in scores])
        if across == XAxis.SECONDS:
            return history.seconds_at(steps), values
        return steps / (steps_per_epoch(self.experiment) if across == XAxis.EPOCH else 1), values


def _by_checks(tracks: list[Track]) -> bool:
    """Whether to draw the quick checks, or else the scores after each epoch.

    All curves must be on the same samples, and networks that differ in cost may check on more or
    fewer. If they do not, whichever has more points is drawn.
    """
    if len({track.checked_samples for track in tracks}) > 1:
        return False
    return sum(len(track.history.checks) - len(track.history.epochs) for track in tracks) >= 0


def overlay(
    groups: Sequence[tuple[Text, Sequence[Track]]], across: XAxis, quantity: Quantity, height: int
) -> Figure:
    """A line for each group: the mean of its tracks, in a band from the lowest to the highest."""
    traces: list[dict[str, Any]] = []
    by_checks = _by_checks([track for _name, tracks in groups for track in tracks])
    for number, (name, tracks) in enumerate(groups):
        lines = [track.line(across, quantity, by_checks) for track in tracks]
        lines = [line for line in lines if len(line[0])]
        if not lines:
            continue
        shortest = min((x for x, _y in lines), key=lambda x: x[-1])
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
                {
                    **edge,
                    **shade,
                    "showlegend": False,
                    "hoverinfo": "skip",
                    "legendgroup": str(number),
                }
            )
        style = {"color": colour, "dash": DASHES[number // 4 % 3]}
        traces.append(
            {
                "x": x.tolist(),
                "y": y.mean(axis=0).tolist(),
                "name": plain(name),
                "mode": "lines+markers" if len(x) < 8 else "lines",
                "line": style,
                "legendgroup": str(number),
            }
        )
    metric = architecture_of(groups[0][1][0].experiment).task.metric if groups else ACCURACY
    is_share = quantity == Quantity.VALIDATION_SCORE and metric.is_share
    look = SHARE_FORMAT if is_share else {"type": "log", **loss_format(traces)}
    x_axis, y_axis = axis(across.label), axis(quantity.label_for(metric), **look)
    return figure(traces, height, xaxis=x_axis, yaxis=y_axis, showlegend=True)


def trade_off(
    names: Sequence[Text],
    costs: Sequence[float],
    scores: Sequence[float],
    cost: Text,
    metric: Metric,
) -> Figure:
    dots = {
        "x": list(costs),
        "y": list(scores),
        "text": [plain(name) for name in names],
        "mode": "markers",
        "marker": {"size": 11, "color": [colours.nth(number) for number in range(len(names))]},
    }
    return figure(
        [dots],
        260,
        xaxis=axis(cost, rangemode="tozero"),
        yaxis=axis(
            _("Test {metric}", metric=metric.noun), tickformat=",.4~" + "rp"[metric.is_share]
        ),
    )


def differences(
    names: Sequence[Text],
    experiments: Sequence[Experiment],
    notes: Sequence[Text],
    data_titles: Sequence[Text],
) -> Markup:
    """A table of the settings that are not the same for all. `notes` tell what else happened."""
    rows = list(_settings(experiments, data_titles))
    if len(set(notes)) > 1:
        rows.append((_("Along the way"), *(note or "–" for note in notes)))
    if not rows:
        return escape(_("They all have the same settings."))
    return pictures.table((_("Setting"), *names), rows)


def _settings(
    experiments: Sequence[Experiment], data_titles: Sequence[Text]
) -> Iterator[tuple[Text, ...]]:
    for number, layers in enumerate(zip_longest(*(each.layers for each in experiments)), start=1):
        if len(set(layers)) > 1:
            yield _("Layer {number}", number=number), *map(_layer_text, layers)
    for part in "data", "augmentation", "training":
        sections = [getattr(each, part) for each in experiments]
        for name, field in type(sections[0]).model_fields.items():
            values = [getattr(section, name) for section in sections]
            if len(set(values)) > 1:
                is_data = (part, name) == ("data", "name")
                shown = data_titles if is_data else [_value_text(field, each) for each in values]
                yield _(field.title), *shown


def _layer_text(layer: Layer | None) -> str:
    if layer is None:
        return "–"
    padding = _("padded") if getattr(layer, "padding", None) == "same" else ""
    facts = [layer.summary(), padding, activation_label(getattr(layer, "activation", "none"))]
    for name in {"slope", "along"} & set(layer.settings):  # which a summary has no room for
        facts.append(_value_text(type(layer).model_fields[name], getattr(layer, name)))
    return ", ".join(str(fact) for fact in facts if fact)


def _value_text(field: FieldInfo, value: Any) -> Text:
    for mark in field.metadata:
        if isinstance(mark, OneOf):
            return mark.labels[value]
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    return significant(value, 6) if isinstance(value, float) else str(value)
