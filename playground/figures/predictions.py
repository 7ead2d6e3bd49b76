"""What a network made of a drawing or photo."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup
from PIL import Image

from playground.data.preprocessing.images import Detection, on_white
from playground.experiment.task import Reconstruction, Task
from playground.figures import pictures
from playground.figures.html import macros
from playground.locale import Text, _

SURE_LEAD = 0.5  # how far the best class must be ahead of the next


def label_of(predictions: np.ndarray, task: Task) -> str:
    """From a prediction for each digit."""
    if task.picture_shape:
        return task.prediction_text(predictions[0])
    return "".join(map(task.label_text, task.answers(predictions)))


def least_sure(probabilities: np.ndarray) -> int:
    return int(probabilities.max(axis=1).argmin())


def details(prediction: np.ndarray, task: Task, side: int = 168) -> Markup:
    """A bar for each class, if there are any."""
    if isinstance(task, Reconstruction):
        drawn = pictures.raw(prediction.reshape(task.shape), task.brightest)
        return pictures.picture(drawn, side, _("What comes back"))
    return pictures.bars(prediction, task.classes) if task.classes else Markup()


def verdict(probabilities: np.ndarray, task: Task) -> Markup:
    if task.picture_shape:
        return pictures.heading(_("What comes back"))
    doubts, classes = [], task.classes
    for place, row in enumerate(probabilities if classes else (), start=1):
        runner_up, best = np.argsort(row)[-2:]
        if row[best] - row[runner_up] < SURE_LEAD:
            first, second = (f"{classes[each]} ({row[each]:.0%})" for each in (best, runner_up))
            if len(probabilities) > 1:
                doubt = _(
                    "Not sure about digit {place}: {first}, but it could be {second}.",
                    place=place,
                    first=first,
                    second=second,
                )
            else:
                doubt = _(
                    "Not sure: {first}, but it could be {second}.", first=first, second=second
                )
            doubts.append(pictures.hint(doubt))
    return macros("predictions").verdict(label_of(probabilities, task), doubts)


def boxed(
    picture: Image.Image,
    found: Sequence[Detection],
    probabilities: np.ndarray,
    classes: Sequence[str],
) -> Markup:
    """The picture with a box around each digit. A click on a box reports which."""
    boxes = [
        (np.divide(each.box, picture.size * 2), classes[row.argmax()], row.max())
        for each, row in zip(found, probabilities, strict=True)
    ]
    small = on_white(picture).copy()
    small.thumbnail((500, 500))
    return macros("predictions").boxed(pictures.data_url(small, "JPEG"), boxes)


def stage(ink: np.ndarray, alt: Text) -> Markup:
    image = pictures.raw(ink[..., None], 1)
    image.thumbnail((168, 168))
    return macros("predictions").stage(pictures.data_url(image), alt)
