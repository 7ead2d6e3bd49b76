"""Asking a model questions. Nothing here is compiled, so even the first answer is quick."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from playground.data.samples import Samples
from playground.engine import jit
from playground.engine.backbones.running import backbone
from playground.engine.backend import Tensor, keras, to_device, to_numpy
from playground.engine.features import network_inputs, network_splits
from playground.engine.network import Tensors, network_for
from playground.engine.objectives import objective_for
from playground.experiment import Architecture
from playground.experiment.backbones import PRETRAINED
from playground.model import importance
from playground.model.grad_cam import explained_stage, grad_cam
from playground.model.model import Explanation, Model, UnitStats, Weights

ops = keras.ops
BATCH_BYTES = 40_000_000  # small enough to stay in the processor's cache
TOP_ROWS = 12


def in_batches(count: int, architecture: Architecture) -> list[slice]:
    size = int(np.clip(BATCH_BYTES // architecture.bytes_per_sample, 16, 5000))
    return [slice(start, start + size) for start in range(0, count, size)]


def apply(architecture: Architecture, weights: Weights, inputs: np.ndarray) -> Weights:
    """Every stage's output by name, and "prediction"."""
    return to_numpy(_outputs(architecture, to_device(weights), inputs))


def activations(model: Model, inputs: np.ndarray) -> Weights:
    return apply(model.architecture, model.weights, network_inputs(model.experiment, inputs))


def predict(model: Model, inputs: np.ndarray) -> np.ndarray:
    return np.concatenate([to_numpy(each["prediction"]) for each in _batches(model, inputs)])


def encode(model: Model, inputs: np.ndarray) -> np.ndarray:
    code = model.architecture.code
    assert code
    return np.concatenate([to_numpy(each[code.name]) for each in _batches(model, inputs)])


def decode(model: Model, codes: np.ndarray) -> np.ndarray:
    architecture, weights = model.architecture, to_device(model.weights)
    assert architecture.code
    outputs = network_for(architecture).outputs_after(
        weights, architecture.code.name, to_device(codes)
    )
    return to_numpy(objective_for(model.task).prediction(outputs["output"], weights))


def contributions(
    model: Model, row: np.ndarray, typical: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The row's prediction, and each column's part in it."""
    return predict(model, row[None])[0], importance.contributions(
        partial(predict, model), row, typical
    )


def permutation_importance(model: Model, samples: Samples) -> np.ndarray:
    return importance.permutation_importance(model.task, partial(predict, model), samples)


def unit_stats(model: Model, inputs: np.ndarray) -> UnitStats:
    """Which inputs excite each unit most, and which units none of them moves."""
    parts: dict[str, list[np.ndarray]] = {stage.name: [] for stage in model.architecture.stages}
    for outputs in _batches(model, inputs):
        for name, peaks in parts.items():
            values = outputs[name]
            if len(values.shape) == 4:
                values = ops.max_pool(values, tuple(values.shape[1:3]))[:, 0, 0]
            peaks.append(to_numpy(values))
    by_stage = {name: np.concatenate(peaks) for name, peaks in parts.items()}
    return UnitStats(
        {
            name: np.argsort(-peaks.T, kind="stable")[:, :TOP_ROWS]
            for name, peaks in by_stage.items()
        },
        {name: (peaks == 0).all(axis=0) for name, peaks in by_stage.items()},
    )


def principal_components(model: Model, stage: str, inputs: np.ndarray, extra: int) -> np.ndarray:
    """A layer's outputs in their main directions. The last `extra` inputs only get placed."""
    from sklearn.decomposition import PCA

    outputs = (to_numpy(each[stage]) for each in _batches(model, inputs))
    features = np.concatenate(list(outputs)).reshape(len(inputs), -1)
    features = np.pad(features, [(0, 0), (0, max(0, 2 - features.shape[1]))])
    known = features[: len(features) - extra]
    pca = PCA(min(20, *known.shape), svd_solver="randomized", iterated_power=3, random_state=0)
    with np.errstate(invalid="ignore"):  # a dead layer has no variance to share out
        return pca.fit(known).transform(features)


def tsne_round(features: np.ndarray, places: np.ndarray, is_first: bool) -> np.ndarray:
    """Some iterations of t-SNE, going on from these places."""
    from sklearn.manifold import TSNE

    perplexity, pull = min(30, len(places) / 4), 12 if is_first else 1
    tsne = TSNE(init=places, perplexity=perplexity, early_exaggeration=pull, max_iter=251)
    return tsne.fit_transform(features)


def explain(model: Model, pixels: np.ndarray, label: int) -> Explanation:
    """What raises one output: its gradient at the input, and Grad-CAM."""
    network, weights = network_for(model.architecture), to_device(model.weights)
    if model.architecture.pretrained:
        return Explanation(None, _heat_map(model, pixels, label))
    last = explained_stage(model.architecture)
    # The gradient at a layer's output is the gradient at a nudge of zero added to it.
    nudges = {f"{last.name}/nudge": np.zeros(last.output_shape, np.float32)} if last else {}

    def score(at: Tensors) -> tuple[Tensor, Tensors]:
        outputs = network.outputs(weights | at, at["pixels"][None])
        return outputs["output"][0, label], outputs

    at = to_device({"pixels": pixels.astype(np.float32), **nudges})
    gradients, outputs = to_numpy(jit.gradients(score, at))
    if last is None:
        return Explanation(gradients["pixels"], None)
    evidence = grad_cam(outputs[last.name][0], gradients[f"{last.name}/nudge"])
    return Explanation(gradients["pixels"], evidence)


def _heat_map(model: Model, pixels: np.ndarray, label: int) -> np.ndarray:
    network, weights = network_for(model.architecture), to_device(model.weights)

    def lead(features: Tensor) -> tuple[Tensor, None]:
        """Over the other outputs, since adding to all of them alike changes nothing."""
        sums = network.outputs(weights, features)["output"][0]
        return sums[label] - ops.mean(sums) * (sums.shape[0] > 1), None

    features = to_device(network_inputs(model.experiment, pixels[None]))
    gradient, heat = to_numpy(jit.gradients(lead, features)[0]), 0
    for name in model.architecture.pretrained:
        own, gradient = np.split(gradient, [sum(PRETRAINED[name].features)], axis=1)
        heat += backbone(name).heat(pixels, model.data_set, own)
    return np.asarray(heat)


def backbone_maps(model: Model, pixels: np.ndarray) -> dict[str, list[tuple[np.ndarray, int]]]:
    networks = model.architecture.pretrained
    return {name: backbone(name).maps(pixels, model.data_set) for name in networks}


def backbone_filters(networks: tuple[str, ...]) -> dict[str, np.ndarray]:
    return {name: backbone(name).filters() for name in networks}


def similarities(model: Model, stage: str, sample: np.ndarray, count: int) -> np.ndarray:
    """The cosine between a layer's output for this and for each of the first training samples."""
    architecture, weights = model.architecture, to_device(model.weights)

    def directions(inputs: np.ndarray) -> np.ndarray:
        values = to_numpy(_outputs(architecture, weights, inputs)[stage]).reshape(len(inputs), -1)
        return values / np.linalg.norm(values, axis=1, keepdims=True).clip(1e-12)

    own = directions(network_inputs(model.experiment, sample[None]))[0]
    others = network_splits(model.experiment).training[:count].inputs
    return np.concatenate(
        [directions(others[r]) @ own for r in in_batches(len(others), architecture)]
    )


def _batches(model: Model, inputs: np.ndarray) -> Iterator[Tensors]:
    architecture, weights = model.architecture, to_device(model.weights)
    inputs = network_inputs(model.experiment, inputs)
    for rows in in_batches(len(inputs), architecture):
        yield _outputs(architecture, weights, inputs[rows])


def _outputs(architecture: Architecture, weights: Tensors, inputs: np.ndarray) -> Tensors:
    outputs = network_for(architecture).outputs(weights, to_device(inputs))
    prediction = objective_for(architecture.task).prediction(outputs["output"], weights)
    return outputs | {"prediction": prediction}
