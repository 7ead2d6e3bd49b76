"""The pretrained networks that can be a network's first, frozen block."""

from dataclasses import dataclass

from playground.locale import Message

PHOTO_SIDE = 168  # twelve of DINOv2's patches


@dataclass(frozen=True)
class Pretrained:
    title: str
    credit: Message
    repository: str  # on Hugging Face
    revision: str
    size: int  # of its model.safetensors
    sha256: str
    parameters: int  # of the part that is used
    features: tuple[int, ...]  # how many of each kind it gives


PRETRAINED = {
    "mobilenet": Pretrained(
        "MobileNetV3",
        Message(
            "MobileNetV3 is by Andrew Howard and others, trained by Ross Wightman. Apache 2.0."
        ),
        "timm/mobilenetv3_large_100.ra_in1k",
        "96f46a1c52932f27492dff66c72378eb99b443a7",
        22_058_321,
        "f425af34cc1cead2b5d6211f789a1f30b94835dc32f9c0fcc5a916e4fd2dde85",
        4_189_832,
        (1280, 4 * 4 * 112),
    ),
    "dinov2": Pretrained(
        "DINOv2",
        Message("DINOv2 is by Maxime Oquab and others, Meta AI. Apache 2.0."),
        "facebook/dinov2-small",
        "ed25f3a31f01632728cabb09d1542f84ab7b0056",
        88_249_960,
        "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
        21_576_576,
        (384,),
    ),
}
