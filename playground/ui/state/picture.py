from dataclasses import dataclass, field

from PIL import Image

from playground.data.dataset import DataSet
from playground.data.preprocessing.images import ALL_STEPS, Detection, Steps, prepare
from playground.data.preprocessing.strokes import rendered

SIDE = 340  # of the pad; it fits a phone that is 390 px wide


@dataclass(eq=False)
class Picture:
    """The user's drawing or photo, and what has been worked out about it."""

    image: Image.Image
    is_photo: bool = False
    focus: int | None = None  # the digit that the user clicked
    _prepared: dict[tuple[DataSet, Steps], list[Detection]] = field(default_factory=dict)

    @classmethod
    def drawn(cls, strokes: list[dict]) -> "Picture":
        return cls(rendered(strokes, SIDE))

    def prepared(self, source: DataSet, steps: Steps = ALL_STEPS) -> list[Detection]:
        if (source, steps) not in self._prepared:
            self._prepared[source, steps] = prepare(self.image, source, steps)
        return self._prepared[source, steps]

    def look_at(self, digit: str) -> None:
        self.focus = int(digit)
