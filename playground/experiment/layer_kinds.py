"""Every kind of layer that an experiment can have."""

from functools import reduce
from operator import or_
from typing import TYPE_CHECKING

from playground.experiment import blocks, layers  # noqa: F401 (it defines some of them)

LAYER_KINDS = tuple(each for each in layers.Layer.__subclasses__() if not each.is_part)
if TYPE_CHECKING:
    AnyLayer = layers.Layer
else:
    AnyLayer = reduce(or_, LAYER_KINDS)
