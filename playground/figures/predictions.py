"""What a network made of a drawing or photo."""

from collections.abc import Sequence
from html import escape

import numpy as np
from PIL import Image

from playground.data.preprocessing.images import Detection, on_white
from playground.figures import pictures

SURE_LEAD = 0.5  # how far the best class must be ahead of the next


def label_of(probabilities: np.ndarray, classes: Sequence[str]) -> str:
    """From a row of probabilities for each digit."""
    return "".join(classes[best] for best in probabilities.argmax(axis=1))


def least_sure(probabilities: np.ndarray) -> int:
    return int(probabilities.max(axis=1).argmin())


def verdict(probabilities: np.ndarray, classes: Sequence[str]) -> str:
    label = escape(label_of(probabilities, classes))
    html = f'<p class="np-verdict" role="status">Prediction: {label}</p>'
    for place, row in enumerate(probabilities, start=1):
        runner_up, best = np.argsort(row)[-2:]
        if row[best] - row[runner_up] < SURE_LEAD:
            about = f" about digit {place}" if len(probabilities) > 1 else ""
            html += pictures.hint(
                f"Not sure{about}: {classes[best]} ({row[best]:.0%}), "
                f"but it could be {classes[runner_up]} ({row[runner_up]:.0%})."
            )
    return html


def boxed(
    picture: Image.Image,
    found: Sequence[Detection],
    probabilities: np.ndarray,
    classes: Sequence[str],
) -> str:
    """The picture with a box around each digit. A click on a box reports which."""
    boxes = []
    for number, (each, row) in enumerate(zip(found, probabilities, strict=True)):
        left, top, right, bottom = np.divide(each.box, picture.size * 2)
        place = f"left:{left:.1%};top:{top:.1%};width:{right - left:.1%};height:{bottom - top:.1%}"
        text = f"<b>{escape(classes[row.argmax()])}</b> {row.max():.0%}"
        boxes.append(f'<button data-pick="{number}" style="{place}"><span>{text}</span></button>')
    return f'<div class="np-boxed">{_photo(picture)}{"".join(boxes)}</div>'


def _photo(picture: Image.Image) -> str:
    small = on_white(picture).copy()
    small.thumbnail((500, 500))
    return f'<img src="{pictures.data_url(small, "JPEG")}" alt="Your picture">'


def stage(ink: np.ndarray, alt: str) -> str:
    image = pictures.raw(ink[..., None], 1)
    image.thumbnail((168, 168))
    return f'<img class="np-stage" src="{pictures.data_url(image)}" alt="{escape(alt)}">'
