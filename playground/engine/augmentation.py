"""Random shifts, turns, zooms, slants and mirrorings of a batch of images, on the device."""

import math

import numpy as np

from playground.engine.backend import Tensor, keras, to_device, to_numpy
from playground.experiment import Augmentation, Experiment

ops = keras.ops
_seeds = keras.random.SeedGenerator(0)  # its state is replaced by each step's seed


def augment(images: Tensor, settings: Augmentation, seed: Tensor) -> Tensor:
    height, width = images.shape[1:3]
    with keras.StatelessScope([(_seeds.state, ops.cast(seed, _seeds.state.dtype))]):
        chance = keras.random.uniform((7, ops.shape(images)[0], 1, 1), -1.0, 1.0, seed=_seeds)
    angle = chance[0] * math.radians(settings.rotation)
    cos, sin = ops.cos(angle), ops.sin(angle)

    # For every pixel of the result, find where in the original it comes from.
    y, x = np.indices((height, width), dtype="float32")
    middle_y, middle_x = (height - 1) / 2, (width - 1) / 2
    y = (chance[1] * (settings.shift * height) + (y - middle_y)) / (1 + chance[2] * settings.zoom)
    x = (chance[3] * (settings.shift * width) + (x - middle_x)) / (1 + chance[4] * settings.zoom)
    x = x + y * chance[5] * settings.shear
    if settings.flip:
        x = ops.where(chance[6] < 0, -x, x)
    return sample(images, cos * y + sin * x + middle_y, cos * x - sin * y + middle_x)


def sample(images: Tensor, y: Tensor, x: Tensor) -> Tensor:
    """Read images between their pixels; beyond the edge, the edge goes on.

    Keras's own affine_transform cannot be compiled by XLA on TensorFlow.
    """
    height, width, channels = images.shape[1:]
    pixels = ops.reshape(images, (-1, channels))
    first_pixel = ops.arange(ops.shape(images)[0], dtype="int32")[:, None, None] * (height * width)
    y, x = ops.clip(y, 0, height - 1), ops.clip(x, 0, width - 1)
    top, left = ops.minimum(ops.floor(y), height - 2), ops.minimum(ops.floor(x), width - 2)
    corner = first_pixel + ops.cast(top * width + left, "int32")
    down, right = (y - top)[..., None], (x - left)[..., None]

    def at(offset: int) -> Tensor:
        return ops.cast(ops.take(pixels, corner + offset, axis=0), "float32")

    upper = at(0) * (1 - right) + at(1) * right
    lower = at(width) * (1 - right) + at(width + 1) * right
    return upper * (1 - down) + lower * down


def warped_and_noisy(settings: Augmentation, images: Tensor, seed: Tensor, scale: Tensor) -> Tensor:
    """`scale` is what standardises the images."""
    images = augment(images, settings, seed) if settings.warps else ops.cast(images, "float32")
    if not settings.input_noise:
        return images
    own_seed = seed + ops.convert_to_tensor([0, 63], "int32")  # the last of the step's
    with keras.StatelessScope([(_seeds.state, ops.cast(own_seed, _seeds.state.dtype))]):
        noise = keras.random.normal(ops.shape(images), 0, settings.input_noise, seed=_seeds)
    return images + noise / scale


def preview(experiment: Experiment, images: np.ndarray) -> np.ndarray:
    seed = to_device(np.array([experiment.training.seed, 0], np.int32))
    return to_numpy(augment(to_device(images), experiment.augmentation, seed))
