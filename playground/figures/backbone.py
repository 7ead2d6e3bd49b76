"""What goes on inside a pretrained backbone."""

import numpy as np
from markupsafe import Markup

from playground.experiment.backbones import PRETRAINED
from playground.figures import pictures
from playground.figures.html import macros
from playground.locale import _

MOST_FILTERS = 48


def inner_maps(maps: dict[str, list[tuple[np.ndarray, int]]]) -> Markup:
    """By network, from shallow layers to deep ones."""
    html = Markup()
    for network, layers in maps.items():
        for depth, (shown, count) in enumerate(layers):
            words = {"network": PRETRAINED[network].title, "side": shown.shape[1], "count": count}
            title = (
                _("{network}, deeper: {count} maps of {side}×{side}", **words)
                if depth
                else _("{network}, first layer: {count} maps of {side}×{side}", **words)
            )
            html += macros("pages").caption(title) + pictures.tiles(shown, 64, title)
    return html


def first_filters(filters: dict[str, np.ndarray]) -> Markup:
    html = Markup()
    for network, kernels in filters.items():
        shown = kernels[:MOST_FILTERS]
        title = _(
            "{network}: {shown} of its {count} first filters, each at full contrast",
            network=PRETRAINED[network].title,
            shown=len(shown),
            count=len(kernels),
        )
        limits = np.abs(shown).max(axis=(1, 2, 3), keepdims=True)
        html += pictures.heading(title) + pictures.tiles(shown / limits.clip(1e-30), 42, title)
        html += macros("pages").note(PRETRAINED[network].credit)
    return html
