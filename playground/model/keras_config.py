"""A Keras model's configuration, translated into our layers. It is only ever treated as data."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from playground.errors import PlaygroundError
from playground.experiment import layers as ours
from playground.experiment.layers import ACTIVATIONS, BATCH_NORM_EPSILON, Shape

Config = dict[str, Any]
Read = Callable[[int, Shape], np.ndarray]  # a layer's stored array, by number, if it has this shape
ONLY_IN_TRAINING = ("Random", "Gaussian", "SpatialDropout", "AlphaDropout", "Identity")


class UnsupportedError(Exception):
    """Why one layer cannot be translated."""


@dataclass
class ParsedLayer:
    layer: ours.Layer
    config: Config
    read: Read

    def weights(self, shapes: dict[str, Shape]) -> dict[str, np.ndarray]:
        """What the file leaves out, such as a bias, is filled in so that it changes nothing."""
        switches = {"bias": "use_bias", "gamma": "scale", "beta": "center"}
        stored = [name for name in shapes if self.config.get(switches.get(name, ""), True)]
        weights = {
            name: np.full(shape, name == "gamma", np.float32) for name, shape in shapes.items()
        }
        weights |= {name: self.read(number, shapes[name]) for number, name in enumerate(stored)}
        if "moving_variance" in weights and self.config["epsilon"] != BATCH_NORM_EPSILON:
            weights["moving_variance"] += self.config["epsilon"] - BATCH_NORM_EPSILON
        return weights


@dataclass
class ParsedModel:
    shape: Shape
    links: list[ParsedLayer] = field(default_factory=list)
    scale: np.ndarray | None = None  # of the input, if the model does that itself
    offset: np.ndarray = field(default_factory=lambda: np.zeros(1))
    is_flat: bool = False
    has_softmax: bool = False

    def add(self, kind: str, config: Config, read: Read) -> None:
        if kind.startswith(ONLY_IN_TRAINING):
            return
        _require(not self.has_softmax, "it comes after the softmax")
        _require(
            config.get("data_format", "channels_last") == "channels_last", "its channels come first"
        )
        _require(
            not config.get("lora_rank") and not config.get("quantization_config"),
            "it is quantised or uses LoRA",
        )
        if kind in ("Rescaling", "Normalization"):
            self._rescale(kind, config, read)
        elif kind == "Reshape":
            _require(not self.links, "it reshapes in the middle of the network")
            self.shape = np.empty(self.shape, "V0").reshape(config["target_shape"]).shape
        elif kind == "Flatten":
            self.is_flat = True
        elif kind in ("Activation", "ReLU", "LeakyReLU", "Softmax"):
            self._add_activation(_activation(kind, config))
        else:
            self._append(_layer(kind, config), config, read)

    def _append(self, layer: ours.Layer, config: Config, read: Read) -> None:
        is_flat = self.is_flat or len(self.shape) == 1
        if isinstance(layer, ours.Dense):
            _require(is_flat, "it acts on rows of an image, with no Flatten before it")
        if isinstance(layer, ours.Pool) and config["padding"] == "same":
            shape = (*self.shape, 1)[:3]
            for link in self.links:
                shape = link.layer.output_shape(shape)
            _require(shape[0] % layer.size == shape[1] % layer.size == 0, "it pads its input")
        self.is_flat |= layer.window() is None
        self.links.append(ParsedLayer(layer, config, read))
        if "activation" in config:
            self._add_activation(_activation("Activation", config))

    def _add_activation(self, activation: str) -> None:
        """Ours is a setting of a layer. It may move up past dropout and max pooling."""
        if activation in ("none", "softmax"):
            self.has_softmax = activation == "softmax"
            return
        for link in reversed(self.links):
            if getattr(link.layer, "activation", None) == "none":
                link.layer = link.layer.changed(activation=activation)
                return
            keeps_order = getattr(link.layer, "mode", None) == "max" and activation != "gelu"
            if not (keeps_order or isinstance(link.layer, ours.Dropout)):
                break
        raise UnsupportedError("it does not follow a convolution, dense or normalisation layer")

    def _rescale(self, kind: str, config: Config, read: Read) -> None:
        _require(not self.links, "it rescales in the middle of the network")
        if kind == "Rescaling":
            scale, offset = np.array(config["scale"], float), np.array(config["offset"], float)
        else:
            _require(not config.get("invert"), "it is inverted")
            _require(
                config["axis"] in (None, [], [-1], [len(self.shape)]), "its axis is not the last"
            )
            if config.get("mean") is None:
                mean, variance = (
                    read(n, self.shape[-1:] if config["axis"] else ()) for n in (0, 1)
                )
            else:
                mean, variance = (
                    np.array(config["mean"], float),
                    np.array(config["variance"], float),
                )
            scale = 1 / np.sqrt(variance).clip(1e-7)
            offset = -mean * scale
        self.scale = scale * (1 if self.scale is None else self.scale)
        self.offset = self.offset * scale + offset


def _require(condition: object, reason: str) -> None:
    if not condition:
        raise UnsupportedError(reason)


def _square(config: Config, key: str) -> int:
    _require(len(set(config[key])) == 1, f"its {key} is not square")
    return config[key][0]


def _layer(kind: str, config: Config) -> ours.Layer:
    mode = "max" if "Max" in kind else "average"
    if kind == "Conv2D":
        _require(
            _square(config, "dilation_rate") == config["groups"] == 1, "it is dilated or grouped"
        )
        window = {"size": _square(config, "kernel_size"), "stride": _square(config, "strides")}
        return ours.Conv.parse(
            {
                "filters": config["filters"],
                "padding": config["padding"],
                "activation": "none",
                **window,
            }
        )
    if kind in ("MaxPooling2D", "AveragePooling2D"):
        _require(config["strides"] == config["pool_size"], "its stride differs from its size")
        return ours.Pool.parse({"mode": mode, "size": _square(config, "pool_size")})
    if kind in ("GlobalMaxPooling2D", "GlobalAveragePooling2D"):
        return ours.GlobalPool(mode=mode)
    if kind == "Dropout":
        return ours.Dropout(rate=min(config["rate"], 0.9))
    if kind == "BatchNormalization":
        _require(config["axis"] in (-1, 3) and not config.get("renorm"), "its axis is not the last")
        return ours.BatchNorm()
    # Any other kind of ours needs no case here, if its settings have the same names as Keras's.
    for each in ours.LAYER_KINDS:
        if each.parse({}).in_keras()[0] == kind:
            names = set(each.model_fields) - {"activation"}
            layer = each.parse({name: config[name] for name in names & set(config)})
            return layer.changed(activation="none") if hasattr(layer, "activation") else layer
    raise UnsupportedError("that is not a kind of layer that the playground has")


def _activation(kind: str, config: Config) -> str:
    if kind == "Softmax":
        return "softmax"
    if kind == "Activation":
        name = "none" if config["activation"] in ("linear", None) else config["activation"]
        _require(
            name in (*ACTIVATIONS, "softmax"), f"its activation, {name!s:.30}, is not one of ours"
        )
        return name
    slope = round(config.get("negative_slope", 0), 6)
    _require(
        not config.get("max_value") and not config.get("threshold"),
        "it is capped or has a threshold",
    )
    _require(slope in (0, 0.2), f"its slope is {slope}, and our leaky ReLU's is 0.2")
    return "leaky_relu" if slope else "relu"


def parse_config(model: Config, reader: Callable[[str], Read]) -> ParsedModel:
    """`reader` is called once for each layer, in order, with its class's name."""
    if model["class_name"] not in ("Sequential", "Functional") or not _is_stock(model):
        raise PlaygroundError("It is a custom kind of model. Build it with keras.Sequential.")
    first, *others = model["config"]["layers"]
    if first["class_name"] != "InputLayer":
        raise PlaygroundError("It does not say what its input is. Begin it with keras.Input.")
    shape = first["config"]["batch_shape"][1:]
    if not all(isinstance(side, int) for side in shape):
        raise PlaygroundError("Its input has no fixed size. Give keras.Input a full shape.")
    chain = ParsedModel(tuple(shape))
    for before, layer in zip([first, *others], others, strict=False):
        kind, config = layer["class_name"], layer["config"]
        try:
            _require(_is_stock(layer), "it is a custom layer")
            if model["class_name"] == "Functional":
                _require(
                    _sources(layer) == [before["config"]["name"]], "it is not in one simple chain"
                )
            chain.add(kind, config, reader(kind))
        except (UnsupportedError, PlaygroundError) as error:
            raise PlaygroundError(
                f"The layer {config['name']!r:.60} ({kind:.40}) cannot be opened: "
                f"{str(error).rstrip('.')}. Remove or replace it, and save the model again."
            ) from None
    if not chain.links or chain.links[-1].layer != ours.Dense(
        units=getattr(chain.links[-1].layer, "units", 1), activation="none"
    ):
        name = (chain.links[-1].config if chain.links else first["config"])["name"]
        raise PlaygroundError(
            f"The last layer, {name!r:.60}, should be Dense, with softmax or no activation."
        )
    return chain


def _is_stock(entry: Config) -> bool:
    return str(entry.get("module")).split(".")[0] == "keras"


def _sources(layer: Config) -> list[object]:
    arguments = [argument for node in layer["inbound_nodes"] for argument in node["args"]]
    return [
        each["config"]["keras_history"][0] if isinstance(each, dict) else None for each in arguments
    ]
