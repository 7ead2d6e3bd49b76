"""Small changes to an image that a person would hardly notice, and a network may."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage


def farthest_shift(shape: tuple[int, ...]) -> int:
    """In pixels, for a slider: a quarter of the image, and never nothing, however thin that is."""
    return max(min(shape[:2]) // 4, 1)


@dataclass(frozen=True)
class Disturbance:
    right: int = 0  # pixels
    down: int = 0
    turn: int = 0  # degrees, clockwise
    noise: float = 0  # as a share of the brightest value

    def apply(self, pixels: np.ndarray, brightest: int) -> np.ndarray:
        if self.turn:
            pixels = ndimage.rotate(pixels, -self.turn, reshape=False, order=1)
        pixels = ndimage.shift(pixels, (self.down, self.right, 0), order=0)
        # Always the same grains, so that moving one slider changes one thing.
        grains = np.random.default_rng(0).standard_normal(pixels.shape, np.float32)
        return (pixels + grains * self.noise * brightest).clip(0, brightest)
