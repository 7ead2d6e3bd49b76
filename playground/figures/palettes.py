"""How each task's labels and predictions become colours."""

import numpy as np
from PIL import Image, ImageColor

from playground.experiment.task import Classification, Regression, Task
from playground.figures import colours
from playground.formatting import significant


class Palette:
    def __init__(self, task: Task, labels: np.ndarray) -> None:
        self.task, (self.low, self.high) = task, np.quantile(labels, [0.01, 0.99])

    def groups(self, labels: np.ndarray) -> np.ndarray:
        """For each label, its place in the key."""
        raise NotImplementedError

    def key(self) -> list[tuple[str, str]]:
        """Each colour's name, and the colour."""
        raise NotImplementedError

    def shading(self, predictions: np.ndarray, side: int) -> Image.Image:
        raise NotImplementedError

    def of_labels(self, labels: np.ndarray) -> np.ndarray:
        return np.array([colour for _name, colour in self.key()])[self.groups(labels)]


class ByClass(Palette):
    def groups(self, labels: np.ndarray) -> np.ndarray:
        return labels

    def key(self) -> list[tuple[str, str]]:
        return [(name, colours.nth(label)) for label, name in enumerate(self.task.classes)]

    def shading(self, predictions: np.ndarray, side: int) -> Image.Image:
        """The likeliest class's colour, fading to nothing where the runner-up is as likely."""
        runner_up, best = np.sort(predictions, axis=1)[:, -2:].T
        shades = np.array([ImageColor.getrgb(colour) for _name, colour in self.key()])
        return _image(shades[predictions.argmax(axis=1)], best - runner_up, side)


class ByValue(Palette):
    """From blue for the lowest values, through grey, to orange for the highest."""

    LEVELS = 7
    STOPS = np.array([ImageColor.getrgb(c) for c in (colours.BLUE, "#d0d0d0", colours.ORANGE)])

    def groups(self, labels: np.ndarray) -> np.ndarray:
        return np.rint(self._shares(labels) * (self.LEVELS - 1)).astype(int)

    def key(self) -> list[tuple[str, str]]:
        values = np.linspace(self.low, self.high, self.LEVELS)
        shades = self._colours(np.linspace(0, 1, self.LEVELS)).tolist()
        return [
            (
                significant(value, 2 if abs(value) < self.high - self.low else 3),
                "#" + bytes(shade).hex(),
            )
            for value, shade in zip(values, shades, strict=True)
        ]

    def shading(self, predictions: np.ndarray, side: int) -> Image.Image:
        shades = self._colours(self._shares(predictions[:, 0]))
        return _image(shades, np.ones(len(shades)), side)

    def _shares(self, values: np.ndarray) -> np.ndarray:
        return np.clip((values - self.low) / (self.high - self.low or 1), 0, 1)

    def _colours(self, shares: np.ndarray) -> np.ndarray:
        channels = [np.interp(shares, [0, 0.5, 1], each) for each in self.STOPS.T]
        return np.column_stack(channels).astype(np.uint8)


def palette_for(task: Task, labels: np.ndarray) -> Palette:
    return {Classification: ByClass, Regression: ByValue}[type(task.labelling)](
        task.labelling, labels
    )


def _image(shades: np.ndarray, strength: np.ndarray, side: int) -> Image.Image:
    pixels = np.column_stack([shades, strength * 150]).astype(np.uint8)
    return Image.fromarray(pixels.reshape(side, side, 4))
