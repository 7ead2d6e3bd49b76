"""Running the backbones: features, heat maps and the maps inside."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from typing import Any

import numpy as np
from PIL import Image
from safetensors import SafetensorError
from safetensors.numpy import load_file

from playground.data.dataset import DataSet
from playground.data.pretrained_files import FILES
from playground.engine import backend, jit
from playground.engine.backbones import dinov2, mobilenet
from playground.engine.backend import Tensor, keras, to_device, to_numpy
from playground.errors import PlaygroundError
from playground.experiment.backbones import PHOTO_SIDE, PRETRAINED
from playground.workers import threads

MODULES = {"mobilenet": mobilenet, "dinov2": dinov2}
MEAN, SPREAD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])  # ImageNet's
PICTURES_AT_ONCE = 4
HEAT_SIDE = 24
MAPS_SHOWN = 8


class Backbone:
    def __init__(self, name: str) -> None:
        path, self._module = FILES[name].path, MODULES[name]
        try:
            weights = load_file(path)
        except (OSError, SafetensorError):
            path.unlink(missing_ok=True)
            raise PlaygroundError(
                "The pretrained {name} is not on this computer. Download it on the Train page, or "
                "with: playground download",
                name=PRETRAINED[name].title,
            ) from None
        self.trunk, self.top = self._module.build(weights, PHOTO_SIDE)
        self.trunk.name, self.top.name = name, f"{name}_top"
        self._features = jit.compiled(lambda _, x: self.top(self.trunk(x)), xla=False)
        self._features(
            (), to_device(np.zeros((1, PHOTO_SIDE, PHOTO_SIDE, 3), np.float32))
        )  # traces it
        self._evidence = jit.compiled(self._gradient_times_maps, xla=False)

    def features(self, pictures: np.ndarray, source: DataSet) -> np.ndarray:
        def of(part: np.ndarray) -> np.ndarray:
            with backend.on("CPU"):
                return to_numpy(self._features((), _standardised(part, source)))

        parts = np.array_split(pictures, -(-len(pictures) // PICTURES_AT_ONCE))
        with ThreadPoolExecutor(threads.side_by_side()) as pool:
            return np.concatenate(list(pool.map(of, parts)))

    def heat(self, picture: np.ndarray, source: DataSet, gradient: np.ndarray) -> np.ndarray:
        """Each place's part in a score, given the score's gradient at the features."""
        maps = self._evidence(to_device(gradient), _standardised(picture[None], source))
        spread = (Image.fromarray(each * each.size / HEAT_SIDE**2) for each in to_numpy(maps))
        size = HEAT_SIDE, HEAT_SIDE
        return np.sum(
            [np.asarray(each.resize(size, Image.Resampling.BILINEAR)) for each in spread], axis=0
        )

    def filters(self) -> np.ndarray:
        """The first layer's, as (count, height, width, 3)."""
        return np.moveaxis(self.trunk.get_layer(self._module.SHOWN[0]).get_weights()[0], -1, 0)

    def maps(self, picture: np.ndarray, source: DataSet) -> list[tuple[np.ndarray, int]]:
        """From shallow to deep: a layer's first few maps, and how many it has."""
        shown = []
        for values in to_numpy(self._viewer((), _standardised(picture[None], source))):
            if values.ndim == 3:  # the class token, and then the patches row by row
                side = round((values.shape[1] - 1) ** 0.5)
                values = values[:, 1:].reshape(1, side, side, -1)
            shown.append((np.moveaxis(values[0, ..., :MAPS_SHOWN], -1, 0), values.shape[-1]))
        return shown

    @cached_property
    def _viewer(self) -> Any:
        outputs = [self.trunk.get_layer(name).output for name in self._module.SHOWN]
        viewer = keras.Model(self.trunk.input, outputs)
        return jit.compiled(lambda _, x: viewer(x), xla=False)

    def _gradient_times_maps(self, gradient: Tensor, pictures: Tensor) -> list[Tensor]:
        def score(at: list[Tensor]) -> tuple[Tensor, None]:
            return keras.ops.sum(self.top(at) * gradient), None

        maps = self.trunk(pictures)
        pairs = zip(jit.gradients(score, maps)[0], maps, strict=True)
        return [keras.ops.sum(slope * each, -1)[0] for slope, each in pairs if len(each.shape) == 4]


backbone = cache(Backbone)


def as_one_model(networks: tuple[str, ...], source: DataSet) -> Any:
    """From raw pixels to all the features."""
    pixels = keras.Input(source.shape)
    x = _front(source.shape, source.brightest)(pixels)
    parts = [backbone(name).top(backbone(name).trunk(x)) for name in networks]
    model = keras.Model(
        pixels, keras.layers.Concatenate()(parts) if parts[1:] else parts[0], name="backbone"
    )
    model.trainable = False
    return model


def _standardised(pictures: np.ndarray, source: DataSet) -> Tensor:
    return _front(source.shape, source.brightest)(to_device(pictures.astype(np.float32)))


@cache
def _front(shape: tuple[int, ...], brightest: int) -> Any:
    x = pixels = keras.Input(shape)
    if shape[:2] != (PHOTO_SIDE, PHOTO_SIDE):
        x = keras.layers.Resizing(PHOTO_SIDE, PHOTO_SIDE)(x)
    if shape[2] == 1:
        x = keras.layers.Concatenate()([x] * 3)
    scaling = (1 / brightest / SPREAD).tolist(), (-MEAN / SPREAD).tolist()
    return keras.Model(pixels, keras.layers.Rescaling(*scaling)(x), name="standardise_pixels")
