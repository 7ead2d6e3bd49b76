"""A user's picture, as the input that a data set's models expect."""

import numpy as np
from PIL import Image, ImageOps

from playground.data import ink
from playground.data.catalog import DataSet


def to_input(picture: Image.Image, source: DataSet) -> np.ndarray | None:
    """Raw values in the data set's shape, or None for a blank page."""
    height, width, channels = source.shape
    if source.kind == "photo":
        fitted = ImageOps.fit(picture.convert("RGB" if channels == 3 else "L"), (width, height))
        return np.asarray(fitted, np.float32).reshape(source.shape)
    digit = ink.prepare(picture)
    if digit is None:
        return None
    small = Image.fromarray(digit).resize((width, height), Image.Resampling.BOX)
    return np.asarray(small)[..., None] * source.brightest
