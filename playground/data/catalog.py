"""The data sets there are: the built-in ones, and the user's own."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from playground.data import user_datasets
from playground.data.builtin import images, points, shapes, tables
from playground.data.dataset import DIGITS, DataSet
from playground.data.samples import TrainAndTest
from playground.errors import PlaygroundError
from playground.experiment import Data
from playground.experiment.backbones import PHOTO_SIDE
from playground.experiment.task import Classification
from playground.locale import Message


def _kept(read: Callable[[], TrainAndTest]) -> Callable[[Data, int], TrainAndTest]:
    read_once = cache(read)
    return lambda data, seed: read_once()


def _shapes(title: Message, backgrounds: str) -> DataSet:
    return DataSet(
        title,
        Message("Generated here, on photos by danielbuechele and vultilion (Flickr, CC BY 2.0)."),
        "photo",
        (PHOTO_SIDE, PHOTO_SIDE, 3),
        Classification(shapes.CLASSES),
        shapes.POOL,
        _kept(
            lambda: (
                shapes.shapes(shapes.POOL, 0, backgrounds),
                shapes.shapes(shapes.TEST, 1, backgrounds),
            )
        ),
    )


DATA_SETS = {
    "mnist": DataSet(
        Message("MNIST digits"),
        Message(
            "By Yann LeCun, Corinna Cortes and Christopher Burges, from NIST's data. CC BY-SA 3.0."
        ),
        "ink",
        (28, 28, 1),
        Classification(DIGITS),
        60_000,
        _kept(images.mnist),
    ),
    "digits": DataSet(
        Message("8×8 digits"),
        Message(
            "By E. Alpaydin and C. Kaynak (UCI Machine Learning Repository), from scikit-learn."
        ),
        "ink",
        (8, 8, 1),
        Classification(DIGITS),
        1_397,
        _kept(images.small_digits),
        brightest=16,
    ),
    "fashion-mnist": DataSet(
        Message("Fashion-MNIST"),
        Message("By Han Xiao, Kashif Rasul and Roland Vollgraf, Zalando Research. MIT licence."),
        "photo",
        (28, 28, 1),
        Classification(images.FASHION_CLASSES),
        60_000,
        _kept(images.fashion_mnist),
        files=images.FASHION_FILES,
    ),
    "cifar-10": DataSet(
        Message("CIFAR-10 photos"),
        Message("By Alex Krizhevsky, Vinod Nair and Geoffrey Hinton."),
        "photo",
        (32, 32, 3),
        Classification(images.CIFAR_CLASSES),
        50_000,
        _kept(images.cifar10),
        files=(images.CIFAR_FILE,),
    ),
    "shapes": _shapes(Message("Shapes on photos"), "any"),
    "telltale-shapes": _shapes(Message("Shapes on telltale photos"), "own"),
    **points.POINT_SETS,
    **tables.TABLES,
}


def data_sets(owner: str = "") -> dict[str, DataSet]:
    return DATA_SETS | user_datasets.everything(owner)


def data_set(data: Data) -> DataSet:
    """The data set that these settings ask for."""
    if user_datasets.is_own(data.name):
        return user_datasets.load(data.name).with_target(data.target)
    found = DATA_SETS.get(data.name)
    if found is None:
        raise PlaygroundError(
            "data.name: there is no data set {name!r:.40}. Choose one of {names}.",
            name=data.name,
            names=", ".join(DATA_SETS),
        )
    if "points" in found.settings:
        found = replace(found, size=data.points)
    if "classes" in found.settings:
        found = replace(found, task=Classification(tuple("ABCDEFGH"[: data.classes])))
    return found.with_target(data.target)
