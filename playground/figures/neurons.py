"""A network of points as its neurons: a picture of each, joined by the weights."""

from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from playground.experiment import Architecture, Stage
from playground.experiment.encoding import Encoding
from playground.figures import colours
from playground.figures.diagram import activation_label
from playground.figures.html import macros
from playground.figures.plane import Plane
from playground.figures.weights import unit_name
from playground.formatting import significant
from playground.locale import Text, _
from playground.model.model import Model, Weights
from playground.model.surface import is_line

WIDTH, NARROW, HEIGHT = 640, 320, 350
CURVE = "M{:.0f} {:.0f}C{:.0f} {:.0f} {:.0f} {:.0f} {:.0f} {:.0f}"
MOST_UNITS, LARGEST_SIDE = 16, 44
FURTHER_INPUTS = "product:1:1", "product:2:2", "product:1:2", "sin:1", "sin:2"


class Chosen(NamedTuple):
    """One weight. The row after the kernel's last is the bias."""

    stage: str
    unit: int
    row: int


class Neuron(NamedTuple):
    y: float
    picture: Markup
    name: Text
    pick: str
    look: str  # "", "off" or "chosen"
    bias: str = ""  # its colour


class Column(NamedTuple):
    x: float
    side: float
    neurons: list[Neuron]


def can_show(architecture: Architecture) -> bool:
    stages = architecture.stages
    return architecture.is_chain and all(not s.label and len(s.output_shape) == 1 for s in stages)


def diagram(
    plane: Plane, model: Model, outputs: Weights, chosen: Chosen | None, is_editable: bool = True
) -> Markup:
    """`outputs` are for the plane's grid. A click reports an input's term, or "stage:unit:row"."""
    stages = model.architecture.stages
    width = NARROW if is_line(model.architecture) else WIDTH  # which leaves room for its surface
    across = np.linspace(100, width - 40, len(stages) + 1).tolist()
    inputs, sources = _inputs(plane, model, across[0], is_editable)
    columns, lines, left = [inputs], [], inputs.x + inputs.side / 2
    for stage, x in zip(stages, across[1:], strict=True):
        if (kernel := model.weights.get(f"{stage.name}/kernel")) is None:
            continue
        values = outputs["prediction" if stage.name == "output" else stage.name].T[:MOST_UNITS]
        (side, heights), bias = _spaced(len(values)), model.weights[f"{stage.name}/bias"]
        neurons = [
            Neuron(
                y,
                plane.response(values[unit]),
                unit_name(stage, unit, model.task),
                f"{stage.name}:{unit}:{len(kernel)}",
                "chosen" if chosen and chosen[:2] == (stage.name, unit) else "",
                _colour(bias[unit]),
            )
            for unit, y in enumerate(heights)
        ]
        for (row, unit), weight in np.ndenumerate(kernel[: len(sources), :MOST_UNITS]):
            start, end, middle = sources[row], heights[unit], (left + x - side / 2) / 2
            moves = CURVE.format(left, start, middle, start, middle, end, x - side / 2, end)
            thickness = round(0.5 + 4.5 * np.tanh(abs(weight) / 4), 1)
            pick, is_chosen = f"{stage.name}:{unit}:{row}", chosen == (stage.name, unit, row)
            lines.append((moves, _colour(weight), thickness, pick, is_chosen))
        columns.append(Column(x, side, neurons))
        sources, left = heights, x + side / 2
    headers = [
        (
            x / width,
            stage.layer.summary(),
            _remark(stage),
            is_editable and stage.layer.kind == "dense",
        )
        for stage, x in zip(stages[:-1], across[1:], strict=False)
    ]
    output = model.task.activation or _remark(stages[-1])
    return macros("neurons").diagram(width, HEIGHT, headers, output, columns, lines)


def weight_control(
    title: Text, sources: list[Text], values: np.ndarray, row: int, beside: list[Markup]
) -> Markup:
    """For one unit. `values` are its weights, and then its bias."""
    labels = [f"{n}: {significant(v)}" for n, v in zip(sources, values.tolist(), strict=True)]
    value = float(values[row])
    return macros("neurons").control(title, labels, row, f"{value:.5g}", beside)


def _inputs(plane: Plane, model: Model, x: float, is_editable: bool) -> tuple[Column, list[float]]:
    """With those that are switched off, and the height of each that the network gets."""
    own = model.architecture.encoding
    assert own
    offered = [term for term in FURTHER_INPUTS if len(own.features) > 1 or "2" not in term]
    terms = [*dict.fromkeys([*offered * is_editable, *own.derived.split()])]
    every = Encoding(own.features, " ".join(terms))
    picks = [""] * (len(every.inputs) - len(terms)) + terms
    values = every.apply(plane.grid, np.zeros(len(every.inputs), np.float32))
    used = [every.inputs.index(each) for each in own.inputs]
    values[:, used] = model.standardised(plane.grid)
    side, heights = _spaced(len(picks))
    neurons = [
        Neuron(y, plane.response(values[:, n]), name, pick, "" if n in used else "off")
        for n, (y, name, pick) in enumerate(zip(heights, every.names(), picks, strict=True))
    ]
    return Column(x, side, neurons), [heights[n] for n in used]


def _spaced(count: int) -> tuple[float, list[float]]:
    pitch = min(HEIGHT / count, LARGEST_SIDE * 1.6)
    heights = HEIGHT / 2 + (np.arange(count) - (count - 1) / 2) * pitch
    return round(min(pitch - 3, LARGEST_SIDE)), heights.round().tolist()


def _remark(stage: Stage) -> str:
    label = str(activation_label(stage.activation))
    if stage.output_shape[0] > MOST_UNITS and "kernel" in stage.weight_shapes:
        return _("{layer} (first {shown})", layer=label, shown=MOST_UNITS)
    return label


def _colour(value: float) -> str:
    return "gray" if value == 0 else colours.ORANGE if value > 0 else colours.BLUE
