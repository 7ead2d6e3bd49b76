"""The network as a row of cards: what each layer is, what it puts out and what it costs."""

import math
from collections.abc import Iterable
from contextlib import suppress
from html import escape

from playground.experiment import Architecture, Stage
from playground.experiment.architecture import LayerError
from playground.experiment.layers import ACTIVATIONS, Shape

MOST_LARGE_CARDS = 7  # more would not fit one row of a projector, and are drawn smaller


def diagram(
    architecture: Architecture,
    fault: LayerError | None,
    chosen: int | None,
    is_editable: bool = True,
) -> str:
    """Cards of layers are buttons that report the layer's index."""
    stages: list[Stage] = []
    with suppress(LayerError):  # show as much as can be worked out
        stages.extend(architecture.walk())
    shape = architecture.input_shape
    cards = [_card("Input", _glyph(shape), [f"<b>{shape_text(shape)}</b>"])]
    for index, layer in enumerate((*architecture.layers, None)):
        stage = stages[index] if index < len(stages) else None
        cards.append(
            _card(
                layer.summary() if layer else "Output",
                _glyph(stage.output_shape) if stage else "",
                _facts(stage) if stage else ["?"],
                index=index if layer and is_editable else None,
                is_chosen=index == chosen,
                is_faulty=fault is not None and fault.index == index,
            )
        )
    look = "np-diagram np-deep" if len(cards) > MOST_LARGE_CARDS else "np-diagram"
    about = 'role="group" aria-label="The network" tabindex="0"'  # it scrolls on a phone
    return f'<div class="{look}" {about}>{"".join(cards)}</div>'


def shape_text(shape: Shape) -> str:
    return "×".join(map(str, shape))


def short(number: int) -> str:
    if number >= 999_500:
        return f"{number / 1e6:.3g}M"
    return f"{number / 1e3:.3g}k" if number >= 1000 else str(number)


def _facts(stage: Stage) -> list[str]:
    bend = "Softmax" if stage.name == "output" else ACTIVATIONS[stage.activation]
    facts = [f"<b>{shape_text(stage.output_shape)}</b>" + (f" {bend}" if bend != "None" else "")]
    if stage.parameters:
        facts += [f"{stage.parameters:,} parameters", f"{short(stage.multiply_adds)} multiply-adds"]
    if side := stage.receptive_field:
        facts.append(f'<span title="Receptive field">sees {side}×{side} pixels</span>')
    return facts


def _card(
    title: str,
    glyph: str,
    facts: Iterable[str],
    index: int | None = None,
    is_chosen: bool = False,
    is_faulty: bool = False,
) -> str:
    number = "" if index is None else f"{index + 1}. "
    inside = f"<strong>{number}{escape(title)}</strong>{glyph}" + "".join(
        f"<small>{fact}</small>" for fact in facts
    )
    look = "np-card np-faulty" if is_faulty else "np-card"
    if index is None:
        return f'<div class="{look}">{inside}</div>'
    pressed = str(is_chosen).lower()
    return f'<button class="{look}" data-pick="{index}" aria-pressed="{pressed}">{inside}</button>'


def _glyph(shape: Shape) -> str:
    """A stack of squares for maps, a row of dots for units. Both grow with the real thing."""
    if len(shape) == 1:
        count = min(shape[0], round(2 + math.log2(shape[0])))
        parts = [f'<circle cx="{(n - (count - 1) / 2) * 7}" r="2.6"/>' for n in range(count)]
    else:
        side, count = (
            min(6 + 3.8 * math.sqrt(shape[0]), 27),
            min(shape[2], round(1 + 1.5 * math.log2(shape[2]))),
        )
        parts = [
            f'<rect x="{offset * 4 - side / 2:.1f}" y="{offset * 0.6 - side / 2:.1f}" '
            f'width="{side:.1f}" height="{side:.1f}"/>'
            for offset in (n - (count - 1) / 2 for n in range(count))
        ]
    return f'<svg viewBox="-50 -17 100 34" aria-hidden="true">{"".join(parts)}</svg>'
