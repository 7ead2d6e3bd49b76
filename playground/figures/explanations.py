"""Where in an image the evidence for a class lies."""

import numpy as np
from markupsafe import Markup
from PIL import Image, ImageColor

from playground.experiment import Architecture
from playground.experiment.layers import Conv, Crop
from playground.figures import colours, pictures
from playground.figures.html import macros
from playground.locale import _
from playground.model.grad_cam import explained_stage
from playground.model.model import Explanation, Model

Box = tuple[float, ...]  # left, top, width and height, as shares of the input's


def evidence(model: Model, pixels: np.ndarray, explanation: Explanation) -> Markup:
    source = model.data_set
    if explanation.gradient is None:
        assert explanation.grad_cam is not None
        return _heat_map(pictures.raw(pixels, source.brightest), explanation.grad_cam)
    shown = source.brightest - pixels if source.kind == "ink" else pixels
    base = pictures.picture(pictures.raw(shown, source.brightest), 196, _("The input"))
    parts = [_saliency(base, explanation.gradient * source.brightest)]
    if explanation.grad_cam is not None:
        parts.insert(0, _grad_cam(base, explanation.grad_cam, _box(model.architecture)))
    return macros("inside").side_by_side(parts)


def _heat_map(photo: Image.Image, heat: np.ndarray) -> Markup:
    """The photo, dimmed but for the places that speak for the output."""
    share = heat.clip(0) / (heat.max() if heat.max() > 0 else 1)
    shade = np.array(ImageColor.getrgb(colours.ORANGE)) * (share[..., None] > 0.35)
    cover = np.dstack(
        [shade, np.where(share > 0.35, 260 * (share - 0.35), 170 * (1 - share / 0.35))]
    )
    note = _("Orange places raise this output most, and dark ones do not: gradient × feature map.")
    if heat.max() <= 0:
        note = _("No place in the picture raises this output.")
    urls = (
        pictures.data_url(photo, "JPEG"),
        pictures.data_url(Image.fromarray(cover.astype(np.uint8))),
    )
    return macros("inside").heat(*urls, _("Heat map"), note)


def _saliency(base: Markup, gradient: np.ndarray) -> Markup:
    # Of the colour channels, the one that matters most at each pixel.
    strongest = np.abs(gradient).argmax(axis=-1, keepdims=True)
    values = np.take_along_axis(gradient, strongest, -1)[..., 0]
    if values.any():
        note = _("Orange: more ink or light here would raise the score. Blue: it would lower it.")
    else:
        note = _("The map is empty: no small change to any pixel would move the score.")
    return _overlay(base, values, (0, 0, 1, 1), _("Saliency"), note)


def _grad_cam(base: Markup, values: np.ndarray, box: Box) -> Markup:
    if values.any():
        note = _("Where the last convolution's maps raise this output.")
    else:
        note = _("The map is empty: nowhere do the last convolution's maps raise this output.")
    return _overlay(base, values, box, _("Grad-CAM"), note)


def _box(architecture: Architecture) -> Box:
    """Where the last convolution's map lies on the input."""
    start, spacing, last = np.zeros(2), 1, explained_stage(architecture)
    assert last
    for stage in architecture.stages[: architecture.stages.index(last) + 1]:
        size, stride = stage.layer.window() or (1, 1)
        start += (size - stride) / 2 * spacing
        if isinstance(stage.layer, Conv):
            start -= np.array(stage.layer.margins(stage.input_shape))[:, 0] * spacing
        if isinstance(stage.layer, Crop):
            start += np.subtract(stage.input_shape, stage.output_shape)[:2] // 2 * spacing
        spacing *= stride
    sides = np.array(architecture.input_shape[:2])
    (top, left), (height, width) = start / sides, spacing / sides * last.output_shape[:2]
    return left, top, width, height


def _overlay(base: Markup, values: np.ndarray, box: Box, title: str, note: str) -> Markup:
    limit = pictures.limit_of(values)
    url = pictures.data_url(pictures.signed(values, limit))
    legend = pictures.legend(limit) if values.any() else ""
    return macros("inside").overlay(pictures.heading(title), base, url, title, box, legend, note)
