"""A saved Keras model as our layers and weights. What we lack is folded in, where that is exact."""

import math
from dataclasses import dataclass, replace

import numpy as np

from playground.errors import PlaygroundError
from playground.experiment import Architecture, Experiment, Stage
from playground.experiment import layers as ours
from playground.experiment.blocks import Skip
from playground.experiment.layers import BATCH_NORM_EPSILON, Shape
from playground.experiment.task import Classification
from playground.locale import Message
from playground.model import keras_layers
from playground.model.keras_layers import RESIZES, SKIPPED, WRONG_AXIS
from playground.model.keras_storage import SavedLayer, SavedModel, blaming, require
from playground.model.model import Weights

Scaling = tuple[np.ndarray, np.ndarray]  # a scale and an offset
RANDOM_CROP_IS_SKIPPED_SINCE = (3, 8)  # when predicting; earlier versions resize or shift
NOT_AT_THE_START = Message("It is not at the start of the network.")


@dataclass
class Link:
    """A layer of ours, and the saved one that it comes from."""

    layer: ours.Layer
    saved: SavedLayer
    normalised_by: "Link | None" = None  # a batch normalisation that is folded into its weights

    def weights(self, shapes: dict[str, Shape]) -> Weights:
        """What the file leaves out, such as a bias, is filled in so that it changes nothing."""
        config, switches = (
            self.saved.config,
            {"bias": "use_bias", "gamma": "scale", "beta": "center"},
        )
        stored = [name for name in shapes if config.get(switches.get(name, ""), True)]
        weights = {
            name: np.full(shape, name == "gamma", np.float32) for name, shape in shapes.items()
        }
        weights |= {name: self.saved.read(n, name, shapes[name]) for n, name in enumerate(stored)}
        if "moving_variance" in weights:
            epsilon = config.get("epsilon", BATCH_NORM_EPSILON)
            weights["moving_variance"] += epsilon - BATCH_NORM_EPSILON
        if norm := self.normalised_by:
            own = norm.weights(norm.layer.weight_shapes(shapes["kernel"][:1]))
            scale = own["gamma"] / np.sqrt(
                own["moving_variance"].astype(float) + BATCH_NORM_EPSILON
            )
            weights["bias"] += (own["beta"] - own["moving_mean"] * scale) @ weights["kernel"]
            weights["kernel"] *= scale[:, None]
        return weights


class Chain:
    """Takes the saved layers one by one."""

    def __init__(self, shape: Shape) -> None:
        self.input_shape = shape
        self.shape = shape  # of the latest output, as Keras sees it
        self.links: list[Link] = []
        self.scaling: Scaling | None = None  # of the input, if the model does that itself
        self.has_softmax = False
        self._is_flattened = False  # whether the latest output is maps, laid out in a row
        self._waiting: Link | None = None  # a batch normalisation of such a row
        self.ends: dict[str, int] = {}  # by a saved layer's name: the links that give its output

    def add(self, saved: SavedLayer) -> None:
        kind, config = saved.kind, saved.config
        require(not self.has_softmax, Message("It comes after the softmax."))
        require(config.get("data_format") != "channels_first", Message("Its channels come first."))
        require(
            not any(map(config.get, ("lora_rank", "quantization_config", "renorm"))),
            Message("It is quantised, or uses LoRA or renormalisation."),
        )
        require(
            not self._waiting or kind in ("Dense", "Dropout"),
            Message("It parts a Dense from the batch normalisation of flattened maps."),
        )
        if kind in ("Rescaling", "Normalization"):
            self._rescale(saved)
            self.ends.clear()
        elif kind == "Add":
            start = self.ends.get(saved.skips_from, len(self.links))
            require(
                start < len(self.links),
                Message("Its skip begins before an activation or a scaling."),
            )
            self._append(Link(Skip.parse({"over": len(self.links) - start}), saved))
        elif kind == "Resizing":
            require((config["height"], config["width"]) == self.shape[:2], RESIZES)
        elif kind in ("Flatten", "Reshape"):
            self._reshape(config.get("target_shape", [-1]))
        elif kind in keras_layers.ACTIVATION_LAYERS:
            self._activate(keras_layers.activation_from(kind, config))
        else:
            self._append(Link(keras_layers.layer_from(kind, config, self.shape), saved))

    def _reshape(self, target: list[int]) -> None:
        shape = np.empty(self.shape, "V0").reshape(target).shape
        if len(shape) == 1:
            self._is_flattened |= len(self.shape) > 1
        else:
            require(not self.links, NOT_AT_THE_START)
            self.input_shape, self._is_flattened = shape, False
        self.shape = shape

    def _append(self, link: Link) -> None:
        layer = link.layer
        if isinstance(layer, ours.BatchNorm) and self._is_flattened:
            self._waiting = link  # ours has weights for each map, and this one for each pixel
            return
        if isinstance(layer, ours.Dense):
            require(
                len(self.shape) == 1,
                Message("It acts on rows of an image, with no Flatten before it."),
            )
            link.normalised_by, self._waiting, self._is_flattened = self._waiting, None, False
        if layer.needs_maps:
            require(len(self.shape) == 3, Message("Its input is not an image with channels."))
        self.shape = layer.output_shape(self.shape)
        self.links.append(link)
        if "activation" in link.saved.config:
            self._activate(keras_layers.activation_from("Activation", link.saved.config))

    def _activate(self, settings: dict[str, object]) -> None:
        """Ours is a setting of a layer. It may move up past dropout and max pooling."""
        name = settings["activation"]
        if name in ("none", "softmax"):
            self.has_softmax = name == "softmax"
            return
        for number, link in reversed([*enumerate(self.links)]):
            if getattr(link.layer, "activation", None) == "none":
                self.ends = {key: count for key, count in self.ends.items() if count <= number}
                link.layer = link.layer.changed(**settings)
                return
            keeps_order = getattr(link.layer, "mode", None) == "max" and name != "gelu"
            if not (keeps_order or isinstance(link.layer, ours.Dropout)):
                break
        raise PlaygroundError("It does not follow a convolution, dense or normalisation layer.")

    def _rescale(self, saved: SavedLayer) -> None:
        config = saved.config
        require(all(isinstance(link.layer, ours.Crop) for link in self.links), NOT_AT_THE_START)
        if saved.kind == "Rescaling":
            scale, offset = np.array(config["scale"], float), np.array(config["offset"], float)
        else:
            require(not config.get("invert"), Message("It is inverted."))
            axes = keras_layers.axes(config, self.shape)
            require(axes in ([], [len(self.shape)]), WRONG_AXIS)
            mean, variance = (
                saved.read(number, name, self.shape[-1:] if axes else ())
                if config.get("mean") is None
                else np.array(config[name], float)
                for number, name in enumerate(("mean", "variance"))
            )
            scale = 1 / np.sqrt(variance).clip(1e-7)
            offset = -mean * scale
        has_channels = len(self.shape) != 2 and not self._is_flattened
        sizes = ((), (1,), self.shape[-1:] if has_channels else ())
        require(scale.shape in sizes and offset.shape in sizes, WRONG_AXIS)
        earlier_scale, earlier_offset = self.scaling or (1, 0)
        self.scaling = earlier_scale * scale, earlier_offset * scale + offset


def translated(model: SavedModel) -> tuple[Architecture, Weights, Scaling | None]:
    if not model.batch_shape:
        raise PlaygroundError("It does not say what its input is. Begin it with keras.Input.")
    shape = tuple(side or 0 for side in model.batch_shape[1:])
    if not (shape and all(isinstance(side, int) and side > 0 for side in shape)):
        raise PlaygroundError("Its input has no fixed size. Give keras.Input a full shape.")
    chain = Chain(shape)
    for saved in model.layers:
        with blaming(saved.kind, saved.config):
            if saved.kind == "RandomCrop" and model.keras_version < RANDOM_CROP_IS_SKIPPED_SINCE:
                require((saved.config["height"], saved.config["width"]) == chain.shape[:2], RESIZES)
            if saved.kind not in SKIPPED:
                chain.add(saved)
            chain.ends[saved.config["name"]] = len(chain.links)
    _check_output(chain, model.layers[-1])
    links = _as_predicting(chain)
    architecture = _architecture(links, chain.input_shape)
    # Asking for the stages checks the limits, before any weight is read.
    weights = {
        f"{stage.name}/{name}": array
        for stage, link in zip(architecture.stages, links, strict=True)
        for name, array in _weights(stage, link).items()
    }
    if len(architecture.task.outputs) == 1:
        # The sigmoid of z is the second share in the softmax of 0 and z.
        architecture = replace(architecture, task=_unnamed(2))
        for path in "output/kernel", "output/bias":
            weights[path] = np.insert(weights[path], 0, 0, axis=-1)
    return architecture, weights, chain.scaling


def _check_output(chain: Chain, last: SavedLayer) -> None:
    match chain.links[-1].layer if chain.links else None:
        case ours.Dense(units=1, activation="none" | "sigmoid") if not chain.has_softmax:
            return
        case ours.Dense(units=units, activation="none") if units > 1:
            return
    raise PlaygroundError(
        "It ends in {name!r}. It should end in a Dense layer: with softmax, with no activation, "
        "or with one sigmoid unit.",
        name=str(last.config["name"])[:60],
    )


def _as_predicting(chain: Chain) -> list[Link]:
    """Keras skips a RandomCrop when predicting, and fails if the later layers need its size.

    Then the middle is cropped.
    """
    uncropped = [link for link in chain.links if link.saved.kind != "RandomCrop"]
    with_crop, without = (
        _architecture(links, chain.input_shape).parameters for links in (chain.links, uncropped)
    )
    return uncropped if with_crop == without else chain.links


def _architecture(links: list[Link], shape: Shape) -> Architecture:
    *hidden, output = (link.layer for link in links)
    layers = Experiment.parse({"layers": hidden}).layers
    classes = output.output_shape(shape)[0]
    return Architecture(layers, (*shape, 1) if len(shape) == 2 else shape, _unnamed(classes))


def _unnamed(classes: int) -> Classification:
    return Classification(tuple(map(str, range(classes))))


def _weights(stage: Stage, link: Link) -> Weights:
    if isinstance(stage.layer, ours.Pool) and link.saved.config.get("padding") == "same":
        with blaming(link.saved.kind, link.saved.config):
            is_exact = math.gcd(*stage.input_shape[:2]) % stage.layer.size == 0
            require(is_exact, Message("It pads its input."))
    return link.weights(stage.weight_shapes)
