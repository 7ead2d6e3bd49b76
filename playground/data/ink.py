"""A drawing, prepared as MNIST's digits were: cropped, fitted to 20 pixels and centred by mass."""

import numpy as np
from PIL import Image

SIDE, BOX = 28, 20


def prepare(picture: Image.Image) -> np.ndarray | None:
    """Light ink on black, (28, 28) from 0 to 1; or None if there is no ink."""
    paper = Image.new("RGBA", picture.size, "white")
    grey = np.asarray(Image.alpha_composite(paper, picture.convert("RGBA")).convert("L")) / 255
    ink = np.abs(grey - np.median(grey))
    if ink.max() < 0.1:
        return None
    image = Image.fromarray((ink / ink.max()).astype(np.float32))
    image = image.crop(Image.fromarray(ink > ink.max() / 4).getbbox())
    size = [max(1, round(side * BOX / max(image.size))) for side in image.size]
    small = np.asarray(image.resize((size[0], size[1]), Image.Resampling.LANCZOS)).clip(0, 1)
    middle = [(small * place).sum() / small.sum() for place in np.indices(small.shape)]
    top, left = (
        int(np.clip(round(14 - at), 0, SIDE - n)) for at, n in zip(middle, small.shape, strict=True)
    )
    result = np.zeros((SIDE, SIDE), np.float32)
    result[top : top + small.shape[0], left : left + small.shape[1]] = small / small.max()
    return result
