"""Where in an image the evidence for a class lies."""

from html import escape

import numpy as np

from playground.experiment import Architecture
from playground.experiment.layers import Conv
from playground.figures import pictures
from playground.model.model import Explanation, Model


def evidence(model: Model, pixels: np.ndarray, explanation: Explanation) -> str:
    source = model.data_set
    if pixels.ndim == 1:
        rows = zip(source.features, pixels, explanation.gradient, strict=True)
        return pictures.table(
            ("Feature", "Value", "Change in the score, for each 1 more"),
            ((name, f"{value:.3g}", f"{slope:+.3g}") for name, value, slope in rows),
        )
    # Of the colour channels, the one that matters most at each pixel.
    strongest = np.abs(explanation.gradient).argmax(axis=-1, keepdims=True)
    saliency = np.take_along_axis(explanation.gradient, strongest, -1)[..., 0] * source.brightest
    shown = source.brightest - pixels if source.kind == "ink" else pixels
    base = pictures.picture(pictures.raw(shown, source.brightest), 196, "The input")
    parts = [
        _overlay(
            base,
            saliency,
            (0, 1),
            "Saliency",
            "Orange: more ink or light here would raise the score. Blue: it would lower it.",
        )
    ]
    if explanation.grad_cam is not None:
        span = _span(model.architecture)
        parts.insert(
            0,
            _overlay(
                base,
                explanation.grad_cam,
                span,
                "Grad-CAM",
                "Where the last convolution's maps speak for this class.",
            ),
        )
    return f'<div class="np-side">{"".join(parts)}</div>'


def _span(architecture: Architecture) -> tuple[float, float]:
    """Where the last convolution's map lies on the input: its start and length, as shares."""
    start, spacing, last = 0.0, 1, architecture.last_convolution
    assert last
    for stage in architecture.stages[: architecture.stages.index(last) + 1]:
        size, stride = stage.layer.window() or (1, 1)
        padding = (
            stage.layer.margins(stage.input_shape)[0][0] if isinstance(stage.layer, Conv) else 0
        )
        start += ((size - stride) / 2 - padding) * spacing
        spacing *= stride
    side = architecture.input_shape[0]
    return start / side, last.output_shape[0] * spacing / side


def _overlay(
    base: str, values: np.ndarray, span: tuple[float, float], title: str, note: str
) -> str:
    limit, (start, length) = pictures.limit_of(values), span
    place = f"left:{start:.1%};top:{start:.1%};width:{length:.1%};opacity:0.85"
    url = pictures.data_url(pictures.signed(values, limit))
    return (
        f'<div style="width:196px">{pictures.heading(title)}<div class="np-overlay">{base}'
        f'<img class="np-pixels" src="{url}" style="{place}" alt="{title}"></div>'
        f"{pictures.legend(limit)}<small>{escape(note)}</small></div>"
    )
