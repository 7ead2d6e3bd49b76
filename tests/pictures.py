"""Pictures of digits, as people might bring them."""

import io

import numpy as np
from PIL import Image, ImageDraw

from playground.data.preprocessing.strokes import draw_line

# Straight strokes in a box 100 high, which owe nothing to the forms that reader learned from.
STROKES = {
    "1": [[(30, 0), (28, 100)]],
    "2": [[(4, 22), (16, 3), (40, 0), (54, 18), (46, 46), (2, 100), (60, 100)]],
    "4": [[(14, 0), (2, 58), (38, 58)], [(54, 6), (52, 100)]],  # the two do not touch
    "5": [[(10, 8), (8, 46), (36, 44), (54, 64), (46, 92), (24, 100), (2, 92)], [(26, 2), (64, 0)]],
    "7": [[(0, 0), (60, 0), (24, 100)]],
}


def written(text, size=(300, 300), height=150, at=(70, 60), pen=9):
    """How much ink is on each pixel, from 0 to 1."""
    image = Image.new("L", size)
    for place, digit in enumerate(text):
        for stroke in STROKES[digit]:
            points = np.add(stroke, (place * 95, 0)) * height / 100 + at
            draw_line(ImageDraw.Draw(image), points, pen, 255)
    return np.asarray(image) / 255


def on_paper(ink, colour=(0, 0, 0), paper=(255, 255, 255), light=1.0, grain=0):
    pixels = np.where(ink[..., None] > 0, colour, paper) * np.atleast_3d(light)
    pixels = pixels + np.random.default_rng(0).normal(0, grain, pixels.shape)
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def saved(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    file.seek(0)
    return file
