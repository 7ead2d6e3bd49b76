"""A list of samples that the user has made. A click removes one, which can be undone."""

from collections.abc import Callable, Sequence
from functools import partial

from markupsafe import Markup

from playground.figures import pictures
from playground.locale import _
from playground.ui.state.user_state import Sample, SampleList
from playground.ui.widgets.components import show
from playground.ui.widgets.controls import button


def thumbnails(
    samples: Sequence[Sample], side: int, brightest: int = 255, caption: Callable = lambda label: ""
) -> Markup:
    images = (pictures.raw(each.inputs, brightest) for each in samples)
    captions = (caption(each.label) for each in samples)
    return pictures.gallery(images, captions, side, picks=[each.id for each in samples])


def removable(samples: SampleList, content: Markup, key: str) -> None:
    show(content, key, on_pick=partial(_remove, samples))
    if samples.past:
        is_removal = len(samples.past[-1]) > len(samples.value)
        button(_("Put it back") if is_removal else _("Take the last one back"), samples.undo)


def _remove(samples: SampleList, id: str) -> None:
    if any(each.id == id for each in samples.value):
        samples.set(tuple(each for each in samples.value if each.id != id))
