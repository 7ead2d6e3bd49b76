"""A weight's gradient as the product that it is. Each number leads to its cause."""

import math
from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from playground.experiment import Stage
from playground.figures import activation, pictures
from playground.figures.diagram import activation_label
from playground.figures.html import macros
from playground.figures.weight_update import update
from playground.figures.weights import unit_name
from playground.formatting import significant
from playground.locale import Text, _
from playground.model.backward import PADDING, Backward, Place, Term

TERMS_SHOWN = 4


def _written(value: float) -> str:
    return significant(float(value), 4)


class Causes:
    """A cause is named "kind:stage:sample:number". A click reports its depth before that."""

    def __init__(self, backward: Backward) -> None:
        self.backward, self.model = backward, backward.model
        self.stages, self._depth = backward.model.architecture.stages, 0

    def of_weight(self, stage: int, row: int, unit: int, trail: Sequence[str]) -> Markup:
        """Its gradient and its update, and then each of the causes that have been followed."""
        own = self.stages[stage]
        kernel = self.model.weights[f"{own.name}/kernel"]
        is_bias = row == kernel.size // kernel.shape[-1]
        path = f"{own.name}/bias" if is_bias else f"{own.name}/kernel"
        index = unit if is_bias else row * kernel.shape[-1] + unit
        gradient = self.backward.gradients[path].flat[index].item()
        terms, count = self.backward.weight_terms(stage, row, unit, TERMS_SHOWN)
        firsts = [self._came_in(each.place, each.source, each.first) for each in terms]
        table = self._products(_("Came in"), firsts, terms, count, gradient)
        title = _("{unit}: its bias", unit=unit_name(own, unit, self.model.task))
        title = title if is_bias else self._weight_name(own, row, unit)
        total = _("Added up, its gradient is {gradient}", gradient=_written(gradient))
        cards = [_card(title, table, macros("backward").total(total, gradient))]
        cards[0] += update(self.backward, path, index)
        for self._depth, cause in enumerate(trail, start=1):
            cards += self._cause(cause)
        return Markup().join(cards)

    def _cause(self, cause: str) -> list[Markup]:
        """Nothing, if it is of another network or a larger batch."""
        kind, *numbers = cause.split(":")
        place, traces = Place(*map(int, numbers)), self.backward.traces
        if place.stage >= len(traces) or np.any(
            place[1:] >= np.array(traces[place.stage].back.shape)
        ):
            return []
        return [{"output": self._output, "slope": self._slope, "back": self._back}[kind](place)]

    def _output(self, place: Place) -> Markup:
        stage, trace = self.stages[place.stage], self.backward.traces[place.stage]
        output, total = (_written(each[place[1:]]) for each in (trace.outputs, trace.sums))
        title = _("{place} gave {value}", place=self._name(place), value=output)
        if stage.layer.comes_first:
            return _card(title, stage.layer.explanation)
        terms, count = self.backward.forward_terms(place, TERMS_SHOWN)
        inputs = [0 if t.source == PADDING else trace.inputs[place.sample, t.source] for t in terms]
        links = [self._came_in(place, t.source, x) for t, x in zip(terms, inputs, strict=True)]
        if "kernel" not in stage.weight_shapes:
            rows = pictures.table([_("Came in")], [[each] for each in links])
            return _card(title, stage.layer.explanation, rows)
        bias = self.model.weights[f"{stage.name}/bias"][place.number % stage.output_shape[-1]]
        products = [x * each.first for x, each in zip(inputs, terms, strict=True)]
        table: list[list[object]] = [
            [link, f"× {_written(each.first)}", _written(product)]
            for link, each, product in zip(links, terms, products, strict=True)
        ]
        table += _others(count - len(terms), trace.sums[place[1:]] - bias - sum(products), 3)
        table += [[_("Bias"), "", _written(bias)], [_("Sum"), "", total]]
        if label := activation_label(stage.activation):
            table.append([label, "", output])
        return _card(title, pictures.table([_("Came in"), _("Weight"), _("Product")], table))

    def _slope(self, place: Place) -> Markup:
        stage, trace = self.stages[place.stage], self.backward.traces[place.stage]
        total, slope = trace.sums[place[1:]], _written(trace.slopes[place[1:]])
        title = _("The slope at {place} is {value}", place=self._name(place), value=slope)
        if stage.activation == "none":
            return _card(title, _("It has no activation function, so a change passes as it is."))
        text = macros("backward").slope(
            activation_label(stage.activation), self._link("output", place, total)
        )
        return _card(
            title, macros("inside").side_by_side([activation.graph(stage, total[None]), text])
        )

    def _back(self, place: Place) -> Markup:
        back = self.backward.traces[place.stage].back[place[1:]].item()
        title = _("{value} came back to {place}", place=self._name(place), value=_written(back))
        if place.stage == len(self.stages) - 1:
            return _card(title, self._loss(place))
        terms, count = self.backward.back_terms(place, TERMS_SHOWN)
        if not terms:
            return _card(title, _("The next layer does not use it, so it cannot change the loss."))
        parts, weighted = [], [each for each in terms if not math.isnan(each.first)]
        if weighted:
            weights: list[object] = [_written(each.first) for each in weighted]
            parts.append(self._products(_("Weight"), weights, weighted, count, back))
        for _nan, at, _source in terms[len(weighted) :]:
            link = self._link("back", at, self.backward.traces[at.stage].back[at[1:]])
            reader = self.stages[at.stage]
            parts.append(
                macros("backward").handed_back(reader.title, link, reader.layer.backward_rule)
            )
        return _card(title, *parts)

    def _loss(self, place: Place) -> Markup:
        """Where it all begins."""
        task, training, count = (
            self.model.task,
            self.model.experiment.training,
            len(self.backward.labels),
        )
        prediction, label = (
            self.backward.predictions[place.sample],
            self.backward.labels[place.sample],
        )
        if task.picture_shape:
            answer, target = (
                x[place.number] / self.model.data_set.brightest for x in (prediction, label)
            )
            count *= len(prediction)
        elif task.classes:
            smoothing, answer = training.label_smoothing, prediction[place.number]
            target = (1 - smoothing) * (label == place.number) + smoothing / len(task.classes)
        else:
            scale, offset = (self.model.weights[f"target/{n}"].item() for n in ("scale", "offset"))
            answer, target = (prediction[0] - offset) / scale, (label - offset) / scale
        numbers = {"answer": _written(answer), "target": _written(target), "count": count}
        if training.loss == "cross_entropy":
            slope = _("(probability {answer} − target {target}) ÷ {count}", **numbers)
        elif task.classes:
            slope = _("the squared errors' slope through the softmax, ÷ {count}", **numbers)
        elif training.loss == "mean_absolute_error":
            slope = _("the sign of (output {answer} − target {target}) ÷ {count}", **numbers)
        else:
            slope = _("2 × (output {answer} − target {target}) ÷ {count}", **numbers)
        facts = _(
            "The network says {answer}, and the label is {label}. That is a loss of {loss}.",
            answer=task.prediction_text(prediction),
            label=task.prediction_text(label) if task.picture_shape else task.label_text(label),
            loss=_written(self.backward.losses[place.sample]),
        )
        return macros("backward").loss(facts, slope, len(self.backward.labels))

    def _products(
        self, first: Text, firsts: Sequence[object], terms: list[Term], count: int, total: float
    ) -> Markup:
        rows: list[list[object]] = []
        for shown, (value, place, _source) in zip(firsts, terms, strict=True):
            trace = self.backward.traces[place.stage]
            slope, back = trace.slopes[place[1:]], trace.back[place[1:]]
            links = self._link("slope", place, slope), self._link("back", place, back)
            rows.append([self._where(place), shown, *links, _written(value * slope * back)])
            total -= value * slope * back
        header = "", first, _("× slope"), _("× came back"), _("= product")
        return pictures.table(header, rows + _others(count - len(terms), total, 5))

    def _came_in(self, place: Place, source: int, value: float) -> object:
        origin = self.backward.origin(place, source)
        return self._link("output", origin, value) if origin else _written(value)

    def _link(self, kind: str, place: Place, value: float) -> pictures.Button:
        pick = ":".join(map(str, (self._depth, kind, *place)))
        return pictures.Button(_written(value), pick, _("Why {value}?", value=_written(value)))

    def _where(self, place: Place) -> str:
        stage = self.stages[place.stage]
        *position, unit = map(int, np.unravel_index(place.number, stage.output_shape))
        parts = [_("Sample {number}", number=place.sample + 1)] * (len(self.backward.labels) > 1)
        parts.append(unit_name(stage, unit, self.model.task))
        return " · ".join(parts) + (f" ({position[0] + 1}, {position[1] + 1})" if position else "")

    def _name(self, place: Place) -> str:
        return f"{self.stages[place.stage].title} · {self._where(place)}"

    def _weight_name(self, stage: Stage, row: int, unit: int) -> str:
        name, shape = unit_name(stage, unit, self.model.task), rows_shape(stage)
        if len(shape) == 1:
            return _("{unit}: its weight on input {number}", unit=name, number=row + 1)
        y, x, channel = (int(each) + 1 for each in np.unravel_index(row, shape))
        return _(
            "{unit}: its weight at row {y}, column {x} of channel {channel}",
            unit=name,
            y=y,
            x=x,
            channel=channel,
        )


def rows_shape(stage: Stage) -> tuple[int, ...]:
    """Of one unit's weights."""
    shape = stage.weight_shapes["kernel"][:-1]
    return shape if len(shape) == 3 else stage.input_shape


def _others(count: int, total: float, columns: int) -> list[list[object]]:
    label = _("the other {count:,}", count=count)
    return [[label, *[""] * (columns - 2), _written(total)]] if count else []


def _card(title: Text, *parts: Text) -> Markup:
    return macros("backward").card(title, parts)
