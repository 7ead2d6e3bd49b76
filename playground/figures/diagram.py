"""The network as a row of cards: what each layer is, what it puts out and what it costs."""

import math
from contextlib import suppress

from markupsafe import Markup

from playground.experiment import Architecture, Stage
from playground.experiment.architecture import LayerError
from playground.experiment.layers import ACTIVATIONS, Shape
from playground.experiment.task import Task
from playground.figures.html import macros
from playground.formatting import short
from playground.locale import Text, _, ngettext

MOST_LARGE_CARDS = 7  # more would not fit one row of a projector, and are drawn smaller


def diagram(
    architecture: Architecture,
    fault: LayerError | None,
    chosen: int | None,
    is_editable: bool = True,
) -> Markup:
    """Cards of layers are buttons that report the layer's index."""
    stages: list[Stage] = []
    with suppress(LayerError):  # show as much as can be worked out
        stages.extend(architecture.walk())
    shape, template = architecture.input_shape, macros("diagram")
    cards = [template.card(_("Input"), _glyph(shape), template.facts(shape_text(shape)))]
    for index, layer in enumerate((*architecture.layers, None)):
        own = [each for each in stages if each.index == index]
        has_skip = any(each.reads[1:] for each in own)
        cards.append(
            template.card(
                layer.summary() if layer else _("Output"),
                template.skip() if has_skip else _glyph(own[-1].output_shape) if own else "",
                _facts(own, architecture.task) if own else template.unknown(),
                index=index if layer and is_editable else None,
                is_chosen=index == chosen,
                is_faulty=fault is not None and fault.index == index,
            )
        )
    return template.diagram(cards, is_deep=len(cards) > MOST_LARGE_CARDS)


def shape_text(shape: Shape) -> str:
    return "×".join(map(str, shape))


def activation_label(activation: str) -> Text:
    """Empty where there is no activation function."""
    return "" if activation == "none" else ACTIVATIONS[activation]


def _facts(stages: list[Stage], task: Task) -> Markup:
    """Of one layer or block."""
    stage, parameters = stages[-1], sum(each.parameters for each in stages)
    activation = activation_label(stage.activation) or (
        task.activation if stage.name == "output" else ""
    )
    work = sum(each.multiply_adds for each in stages)
    costs = [
        ngettext("{count:,} parameter", "{count:,} parameters", parameters),
        ngettext("{number} multiply-add", "{number} multiply-adds", work, number=short(work)),
    ]
    if frozen := stage.layer.frozen_parameters():
        costs = [_("{number} parameters", number=short(frozen)), _("pretrained, frozen")]
    return macros("diagram").facts(
        shape_text(stage.output_shape),
        activation,
        costs if parameters or frozen else (),
        stage.receptive_field,
    )


def _glyph(shape: Shape) -> Markup:
    """A stack of squares for maps, a row of dots for units. Both grow with the real thing."""
    if len(shape) == 1:
        return macros("diagram").units(_offsets(shape[0], 2 + math.log2(shape[0])))
    side = min(6 + 3.8 * math.sqrt(shape[0]), 27)
    return macros("diagram").maps(_offsets(shape[2], 1 + 1.5 * math.log2(shape[2])), side)


def _offsets(count: int, most: float) -> list[float]:
    shown = min(count, round(most))
    return [number - (shown - 1) / 2 for number in range(shown)]
