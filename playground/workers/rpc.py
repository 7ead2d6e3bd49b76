"""The engine's functions, as handles that can be passed to a worker without importing Keras."""

import pkgutil
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from playground.data.samples import Samples
from playground.errors import PlaygroundError
from playground.experiment import Architecture, Experiment
from playground.locale import Message
from playground.model.backward import Backward
from playground.model.model import Explanation, Model, UnitStats, Weights
from playground.model.surface import Slice
from playground.model.train_state import Phase, SliceResult, TrainState


class GpuError(PlaygroundError):
    """The GPU cannot do this. The same call with the device "CPU" may well succeed."""


def call(name: str, *arguments: object) -> object:
    # Only a function that is given a device uses the GPU, so only those can fail there.
    with pkgutil.resolve_name("playground.engine.backend:on")("CPU"):
        return pkgutil.resolve_name(name)(*arguments)


def outcome_of(call: Callable[[], object]) -> object:
    """Its answer, or an error that is safe to send back from a worker."""
    try:
        return call()
    except PlaygroundError as error:
        return error
    except Exception as error:
        traceback.print_exc()
        # As text: unpickling a TensorFlow error would import TensorFlow in the receiver.
        return RuntimeError(type(error).__name__)


def _task(name: str) -> Callable[..., Any]:
    return partial(call, f"playground.engine.{name}")


devices: Callable[[], list[str]] = _task("backend:devices")
gpu_problem: Callable[[], Message | None] = _task("backend:gpu_problem")
load_data: Callable[[Experiment, str], None] = _task("training:load_data")
compute_features: Callable[[Experiment, float], float] = _task("features:compute_features")
warm_up: Callable[[Experiment], None] = _task("training:warm_up")
initial_state: Callable[[Experiment], TrainState] = _task("training:initial_state")
advance: Callable[[Experiment, TrainState, Phase, int, str], SliceResult] = _task(
    "training:advance"
)
score_test: Callable[[Model, str], np.ndarray] = _task("training:score_test")
temperature: Callable[[Model, str], float] = _task("training:temperature")
predict: Callable[[Model, np.ndarray], np.ndarray] = _task("inference:predict")
contributions: Callable[[Model, np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]] = _task(
    "inference:contributions"
)
permutation_importance: Callable[[Model, Samples], np.ndarray] = _task(
    "inference:permutation_importance"
)
activations: Callable[[Model, np.ndarray], Weights] = _task("inference:activations")
apply: Callable[[Architecture, Weights, np.ndarray], Weights] = _task("inference:apply")
unit_stats: Callable[[Model, np.ndarray], UnitStats] = _task("inference:unit_stats")
explain: Callable[[Model, np.ndarray, int], Explanation] = _task("inference:explain")
principal_components: Callable[[Model, str, np.ndarray, int], np.ndarray] = _task(
    "inference:principal_components"
)
backbone_maps: Callable[[Model, np.ndarray], dict[str, list[tuple[np.ndarray, int]]]] = _task(
    "inference:backbone_maps"
)
backbone_filters: Callable[[tuple[str, ...]], dict[str, np.ndarray]] = _task(
    "inference:backbone_filters"
)
similarities: Callable[[Model, str, np.ndarray, int], np.ndarray] = _task("inference:similarities")
backward_of_samples: Callable[[Model, Samples], Backward] = _task("backward:of_samples")
backward_of_next_step: Callable[[Experiment, TrainState, Phase, str], Backward] = _task(
    "backward:of_next_step"
)
line_losses: Callable[[Model, np.ndarray, int], np.ndarray] = _task("surface:of_line")
slice_losses: Callable[[Experiment, Slice, np.ndarray, int], np.ndarray] = _task("surface:of_slice")
encode: Callable[[Model, np.ndarray], np.ndarray] = _task("inference:encode")
decode: Callable[[Model, np.ndarray], np.ndarray] = _task("inference:decode")
fooled: Callable[[Model, np.ndarray, int, float], np.ndarray] = _task("attack:fooled")
tsne_round: Callable[[np.ndarray, np.ndarray, bool], np.ndarray] = _task("inference:tsne_round")
augmented: Callable[[Experiment, np.ndarray], np.ndarray] = _task("augmentation:preview")
keras_file: Callable[[Model], bytes] = _task("serialization:keras_file")
backbone_file: Callable[[Model], bytes] = _task("serialization:backbone_file")
onnx_file: Callable[[Model], bytes] = _task("serialization:onnx_file")
tflite_file: Callable[[Model], bytes] = _task("serialization:tflite_file")
fine_tune: Callable[[Model, Samples], Model] = _task("fine_tuning:fine_tune")
