"""Which strokes belong together as one digit."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from playground.data.preprocessing.ink_extraction import NEIGHBOURS, bounds
from playground.errors import PlaygroundError

MAX_PIECES = 120


@dataclass(frozen=True, eq=False)
class Component:
    """Some pixels of ink: one stroke, or a whole digit."""

    pixels: np.ndarray  # (count, 2): row, column

    @cached_property
    def box(self) -> tuple[int, int, int, int]:
        """Left, top, right, bottom."""
        (top, left), (bottom, right) = map(np.min, self.pixels.T), map(np.max, self.pixels.T + 1)
        return int(left), int(top), int(right), int(bottom)

    @property
    def height(self) -> int:
        return self.box[3] - self.box[1]

    @property
    def width(self) -> int:
        return self.box[2] - self.box[0]

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self.pixels[:: len(self.pixels) // 1000 + 1])

    def __add__(self, other: "Component") -> "Component":
        return Component(np.concatenate([self.pixels, other.pixels]))

    def cut_from(self, ink: np.ndarray) -> np.ndarray:
        alone = np.zeros_like(ink)
        alone[tuple(self.pixels.T)] = ink[tuple(self.pixels.T)]
        return alone


def find_digits(ink: np.ndarray) -> list[Component]:
    """The digits on a page, in reading order."""
    components = _pieces(ink)
    gaps = {pair: _gap(*pair) for pair in combinations(components, 2)}
    while pair := min(
        (p for p in gaps if _belong_together(*p, gaps[p])), key=gaps.__getitem__, default=None
    ):
        joined = pair[0] + pair[1]
        components = [component for component in components if component not in pair]
        gaps = {p: gap for p, gap in gaps.items() if not set(p) & set(pair)}
        gaps |= {(component, joined): _gap(component, joined) for component in components}
        components.append(joined)
    tallest = max((component.height for component in components), default=0)
    return _in_reading_order(
        [component for component in components if component.height >= 0.4 * tallest]
    )


def without_specks(ink: np.ndarray) -> Component:
    """All the ink as one drawing. Small marks count only if they are near the rest."""
    pieces = _pieces(ink)
    whole = sum(pieces[1:], pieces[0])
    left, top, right, bottom = whole.box
    reach, pixels = max(whole.width, whole.height) / 4, np.argwhere(ink > 0)
    is_near = (pixels >= (top - reach, left - reach)) & (pixels < (bottom + reach, right + reach))
    return Component(pixels[is_near.all(axis=1)])


def _pieces(ink: np.ndarray) -> list[Component]:
    if not (is_inked := ink > 0).any():
        return []
    used = bounds(is_inked)
    labels, _ = ndimage.label(is_inked[used], NEIGHBOURS)
    places = ndimage.find_objects(labels)
    sides = [max(each.stop - each.start for each in place) for place in places]
    speck = max(sides, default=0) / 10
    numbers = [number for number, side in enumerate(sides) if side > speck]
    if len(numbers) > MAX_PIECES:
        raise PlaygroundError(
            "There are over {most} separate marks in this picture. Crop it to the number.",
            most=MAX_PIECES,
        )
    return [
        Component(np.argwhere(labels[places[n]] == n + 1) + _corner(places[n]) + _corner(used))
        for n in numbers
    ]


def _corner(place: tuple[slice, ...]) -> list[int]:
    return [each.start for each in place]


def _gap(one: Component, other: Component) -> float:
    if _overlap(one, other, axis=0) < -max(one.height, other.height):
        return np.inf  # plainly apart
    return float(one.tree.query(other.tree.data)[0].min())


def _overlap(one: Component, other: Component, axis: int) -> int:
    """Across (0) or down (1). Negative where there is space between."""
    return min(one.box[axis + 2], other.box[axis + 2]) - max(one.box[axis], other.box[axis])


def _belong_together(one: Component, other: Component, gap: float) -> bool:
    short, tall = sorted((one, other), key=lambda component: component.height)
    across, down = _overlap(one, other, axis=0), _overlap(one, other, axis=1)
    width, height = one.width + other.width - across, one.height + other.height - down
    gap /= tall.height
    if short.height < 0.5 * tall.height:  # a bar, a hook or a foot
        return gap < 0.35
    if across > 0.5 * min(one.width, other.width):  # one above the other, or two slanted 1s
        return gap < (0.25 if down < 0.7 * short.height else 0.1)
    if short.height < 0.75 * height:  # the arm of a 4, the upstroke of a 1
        return gap < 0.2 and width < 1.1 * height
    return gap < 0.07 and width < 0.9 * height  # the halves of a 0


def _in_reading_order(digits: list[Component]) -> list[Component]:
    lines: list[list[Component]] = []
    for digit in sorted(digits, key=lambda component: component.box[0]):
        line = next((line for line in lines if _overlap(line[-1], digit, axis=1) > 0), None)
        if line is None:
            lines.append([digit])
        else:
            line.append(digit)
    if any(a[-1].box[2] > b[0].box[0] for a, b in pairwise(lines)):
        lines.sort(key=lambda line: line[0].box[1])  # real lines, not one that wanders
    return [digit for line in lines for digit in line]
