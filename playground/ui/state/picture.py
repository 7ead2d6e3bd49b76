"""The user's drawing or photo, and the inputs that it gives a network."""

import base64
import io
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import IO, Any

import numpy as np
from PIL import Image

from playground.data.dataset import DataSet
from playground.data.preprocessing.disturbance import Disturbance, farthest_shift
from playground.data.preprocessing.images import Detection, Steps, open_picture, prepare
from playground.data.preprocessing.strokes import rendered
from playground.errors import PlaygroundError
from playground.figures.predictions import least_sure
from playground.model.model import Model
from playground.ui.state.options import DrawView, PictureSource
from playground.ui.state.user_state import Stroke, UserState
from playground.workers import rpc

PAD_SIDE = 340  # it fits a phone that is 390 px wide


@dataclass(eq=False)
class Picture:
    image: Image.Image
    file_name: str = ""  # a drawing or a webcam's frame has none
    focus: int | None = None  # the digit that the user clicked
    _prepared: dict[tuple[DataSet, Steps], list[Detection]] = field(default_factory=dict)

    @classmethod
    def drawn(cls, strokes: list[Stroke]) -> "Picture":
        return cls(rendered(strokes, PAD_SIDE))

    @classmethod
    def opened(cls, file: IO[bytes]) -> "Picture":
        return cls(open_picture(file), file.name)

    def prepared(self, source: DataSet, steps: Steps) -> list[Detection]:
        if (source, steps) not in self._prepared:
            self._prepared[source, steps] = prepare(self.image, source, steps)
        return self._prepared[source, steps]


@dataclass(frozen=True)
class Reading:
    """What a network makes of the user's picture. Every page shows this one."""

    picture: Picture
    detections: list[Detection]
    probabilities: np.ndarray  # a row for each

    @property
    def focus(self) -> int:
        chosen = self.picture.focus
        is_there = chosen is not None and chosen < len(self.detections)
        return chosen if chosen is not None and is_there else least_sure(self.probabilities)


def sources_for(source: DataSet) -> list[PictureSource]:
    return [each for each in PictureSource if each is not PictureSource.PAD or source.kind == "ink"]


def take_frame(state: UserState, fields: dict[str, Any]) -> None:
    """From the webcam, as a data URL."""
    with suppress(KeyError, ValueError, AttributeError):
        content = base64.b64decode(fields["frame"].partition(",")[2])
        state.photo = Picture(open_picture(io.BytesIO(content)))


def current_picture(state: UserState, source: DataSet) -> Picture | None:
    is_drawn = state.options.draw.source is PictureSource.PAD and source.kind == "ink"
    return state.drawing if is_drawn else state.photo


def disturbance(state: UserState, source: DataSet) -> Disturbance:
    """Like the switches of Steps, it applies only while its view is chosen."""
    options, reach = state.options.draw, farthest_shift(source.shape)
    if options.view is not DrawView.DISTURB:
        return Disturbance()
    right, down = np.clip([options.right, options.down], -reach, reach).tolist()
    return Disturbance(right, down, options.turn, options.noise)


def steps(state: UserState) -> Steps:
    options = state.options.draw
    chosen = Steps(options.ink, options.crop, options.pen, options.centre)
    return chosen if options.view is DrawView.STEPS else Steps()


def read(state: UserState, model: Model, picture: Picture) -> Reading:
    source = model.data_set
    disturb = disturbance(state, source).apply
    detections = [
        replace(each, pixels=disturb(each.pixels, source.brightest))
        for each in picture.prepared(source, steps(state))
    ]
    if not detections:
        raise PlaygroundError("There is no ink in this picture. Use a darker pen, or more light.")
    inputs = np.stack([each.pixels for each in detections])
    return Reading(picture, detections, state.account.workers.call(rpc.predict, model, inputs))


def reading_if_any(state: UserState, model: Model) -> Reading | None:
    picture = current_picture(state, model.data_set)
    try:
        return read(state, model, picture) if picture else None
    except PlaygroundError:  # the Draw page says why
        return None
