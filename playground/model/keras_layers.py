"""One Keras layer or activation function as ours. A missing setting has Keras's default."""

from typing import Any

from playground.errors import PlaygroundError
from playground.experiment import layers as ours
from playground.experiment.layer_kinds import LAYER_KINDS
from playground.experiment.layers import ACTIVATIONS, Shape
from playground.locale import Message
from playground.model.keras_storage import Config, is_stock, require

ACTIVATION_LAYERS = ("Activation", "ReLU", "LeakyReLU", "Softmax")
# These pass their input on unchanged, except while training.
SKIPPED = (
    *("InputLayer", "Identity", "ActivityRegularization"),
    *("AlphaDropout", "GaussianDropout", "GaussianNoise", "SpatialDropout2D"),
    *("RandomBrightness", "RandomColorDegeneration", "RandomColorJitter", "RandomContrast"),
    *("RandomElasticTransform", "RandomErasing", "RandomFlip", "RandomGaussianBlur"),
    *("RandomGrayscale", "RandomHue", "RandomInvert", "RandomPerspective", "RandomPosterization"),
    *("RandomRotation", "RandomSaturation", "RandomSharpness", "RandomShear"),
    *("RandomTranslation", "RandomZoom"),
)
RESIZES = Message("It resizes the image when predicting.")
WRONG_AXIS = Message("It works along an axis that the playground does not use.")


def layer_from(kind: str, config: Config, shape: Shape) -> ours.Layer:
    """Without its activation. `shape` is that of its input, as Keras sees it."""
    mode = "max" if "Max" in kind else "average"
    if kind == "Conv2D":
        require(
            _square(config.get("dilation_rate", 1)) == config.get("groups", 1) == 1,
            Message("It is dilated or grouped."),
        )
        window = {"size": _square(config["kernel_size"]), "stride": _square(config["strides"])}
        same = {name: config[name] for name in ("filters", "padding")}
        return ours.Conv.parse({**window, **same, "activation": "none"})
    if kind in ("MaxPooling2D", "AveragePooling2D"):
        size = _square(config["pool_size"])
        require(
            _square(config.get("strides") or size) == size,
            Message("Its stride differs from its size."),
        )
        return ours.Pool.parse({"mode": mode, "size": size})
    if kind in ("GlobalMaxPooling2D", "GlobalAveragePooling2D"):
        return ours.GlobalPool(mode=mode)
    if kind == "Dropout":
        return ours.Dropout(rate=min(config["rate"], 0.9))
    if kind == "BatchNormalization":
        require(len(shape) != 2 and axes(config, shape) == [len(shape)], WRONG_AXIS)
        return ours.BatchNorm()
    if kind == "UnitNormalization":
        along = {(1,): "columns", (2,): "rows", tuple(range(1, len(shape) + 1)): "all"}
        require(tuple(axes(config, shape)) in along, WRONG_AXIS)
        return ours.UnitLength(along=along[tuple(axes(config, shape))])
    if kind == "Cropping2D":
        (top, bottom), (left, right) = config["cropping"]
        require({bottom - top, right - left} <= {0, 1}, Message("It does not keep the middle."))
        config = {"height": shape[0] - top - bottom, "width": shape[1] - left - right}
    if kind in ("Cropping2D", "CenterCrop", "RandomCrop"):
        require(config["height"] <= shape[0] and config["width"] <= shape[1], RESIZES)
        return ours.Crop.parse({name: config[name] for name in ("height", "width")})
    if kind == "LayerNormalization":
        require(len(shape) != 2 and axes(config, shape) == [len(shape)], WRONG_AXIS)
        is_usual = config.get("epsilon", 1e-3) == 1e-3 and not config.get("rms_scaling")
        require(is_usual, Message("It has another epsilon than Keras's own, or RMS scaling."))
    if kind == "UpSampling2D":
        require(config.get("interpolation", "nearest") == "nearest", Message("It interpolates."))
        return ours.Upsample.parse({"size": _square(config["size"])})
    # Any other kind of ours needs no case here, if its settings have the same names as Keras's.
    for each in LAYER_KINDS:
        is_one_layer = each.parts is ours.Layer.parts and not each.comes_first
        if is_one_layer and each.parse({}).in_keras((7, 7, 1))[0] == kind:
            names = set(each.model_fields) - {"activation"}
            layer = each.parse({name: config[name] for name in names & set(config)})
            return layer.changed(activation="none") if hasattr(layer, "activation") else layer
    raise PlaygroundError("The playground has no such kind of layer.")


def axes(config: Config, shape: Shape) -> list[int]:
    """Counted from the front, where 0 is the batch."""
    axis = config.get("axis", -1)
    listed = [axis] if isinstance(axis, int) else axis or []
    return sorted(each % (len(shape) + 1) for each in listed)


def activation_from(kind: str, config: Config) -> dict[str, Any]:
    """The settings of a layer of ours that give it. They may also ask for "softmax"."""
    if kind == "Softmax":
        return {"activation": "softmax"}
    if kind == "Activation":
        return _function(config["activation"])
    require(
        config.get("max_value") is None and not config.get("threshold"),
        Message("It is capped or has a threshold."),
    )
    # Keras 2 calls it alpha, and keeps it as a float32.
    slope = round(config.get("negative_slope") or config.get("alpha") or 0, 7)
    return {"activation": "leaky_relu", "slope": slope} if slope else {"activation": "relu"}


def _function(function: str | Config | None) -> dict[str, Any]:
    if isinstance(function, dict):  # such as tf.nn.relu, or a layer given as an activation
        require(is_stock(function), Message("Its activation function is a custom one."))
        if function["class_name"] in ACTIVATION_LAYERS:
            return activation_from(function["class_name"], function["config"])
        function = function["config" if function["class_name"] == "function" else "class_name"]
    name = {None: "none", "linear": "none", "softmax_v2": "softmax"}.get(function, function)
    require(
        name in (*ACTIVATIONS, "softmax"),
        Message("The playground has no activation function {name!r}.", name=str(name)[:30]),
    )
    return {"activation": name}


def _square(sides: int | list[int]) -> int:
    height, width = (sides, sides) if isinstance(sides, int) else sides
    require(height == width, Message("Its window or its stride is not square."))
    return height
