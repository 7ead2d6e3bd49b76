"""Backwards Sums and the loss surface, against stock Keras and the steps really taken."""

import re

import numpy as np
import pytest

from playground.data.sizing import architecture_of
from playground.data.splits import splits_of
from playground.engine import backward, inference, serialization, surface
from playground.engine.backend import keras, to_device, to_numpy
from playground.engine.network import variables_of
from playground.experiment.layers import ACTIVATIONS
from playground.experiment.optimizers import OPTIMIZERS
from playground.experiment.recipes import recipes
from playground.figures.activation import activated
from playground.figures.backward import Causes
from playground.figures.gradient_maps import Sheet
from playground.model.backward import PADDING, Place
from playground.model.model import Model
from playground.model.surface import Slice
from playground.runs import checkpoints
from playground.runs.driver import Driver
from tests.support import (
    DECODER,
    EVERY_KIND,
    FOR_EXPORT,
    TRANSFORMER,
    InProcess,
    go,
    paused,
    small,
    trained,
)

ALL = 10**6
LINE = recipes()["line"].experiment.with_settings("training", epochs=30)
WARPS = {"shift": 0.1, "rotation": 20}


def after_steps(experiment, count):
    run = paused(experiment)
    run.target = count
    return go(run)


@pytest.fixture(scope="module", params=FOR_EXPORT)
def passed(request):
    model = after_steps(FOR_EXPORT[request.param], 3).model
    return backward.of_samples(model, splits_of(model.experiment).validation[:3])


def test_the_gradients_are_those_of_stock_keras(passed):
    tf = pytest.importorskip("tensorflow")
    model, samples = passed.model, splits_of(passed.model.experiment).validation[:3]
    stock = serialization.as_keras(model)
    with tf.GradientTape() as tape:
        answers = stock(samples.inputs.astype(np.float32))
        if model.task.classes:
            losses = keras.losses.sparse_categorical_crossentropy(samples.labels, answers)
        else:
            losses = ((answers[:, 0] - samples.labels) / model.weights["target/scale"]) ** 2
        loss = tf.reduce_mean(losses)
    variables = {path: variables_of(stock.layers)[path] for path in passed.gradients}
    np.testing.assert_allclose(passed.losses, losses, rtol=1e-4, atol=1e-6)
    for path, expected in tape.gradient(loss, variables).items():
        np.testing.assert_allclose(passed.gradients[path], expected, rtol=2e-3, atol=2e-6)


def products(passed, terms):
    traces = passed.traces
    return sum(
        first * traces[at.stage].slopes[at[1:]] * traces[at.stage].back[at[1:]]
        for first, at, _source in terms
    )


def test_each_number_is_the_sum_of_its_terms(passed):
    rng, weights = np.random.default_rng(0), passed.model.weights
    for number, stage in enumerate(passed.model.architecture.stages):
        if "kernel" not in stage.weight_shapes:
            continue
        kernel, bias = (passed.gradients[f"{stage.name}/{name}"] for name in ("kernel", "bias"))
        expected, trace = np.vstack([kernel.reshape(-1, len(bias)), bias]), passed.traces[number]
        for row in {0, len(expected) - 1, *rng.integers(len(expected), size=8).tolist()}:
            unit = int(rng.integers(len(bias)))
            total = products(passed, passed.weight_terms(number, row, unit, ALL)[0])
            assert total == pytest.approx(expected[row, unit], rel=1e-3, abs=1e-6)
        for at in rng.integers(trace.sums.shape[1], size=8).tolist():
            terms = passed.forward_terms(Place(number, 1, at), ALL)[0]
            total = sum(t.first * trace.inputs[1, t.source] for t in terms if t.source != PADDING)
            own_bias = weights[f"{stage.name}/bias"][at % len(bias)]
            assert total + own_bias == pytest.approx(trace.sums[1, at], rel=1e-3, abs=1e-5)
        for at in rng.integers(trace.inputs.shape[1], size=8 * bool(number)).tolist():
            origin = passed.origin(Place(number, 2, 0), at)
            total = products(passed, passed.back_terms(origin, ALL)[0])
            assert total == pytest.approx(passed.traces[origin.stage].back[2, at], 1e-3, 1e-7)


def test_layers_without_weights_lead_to_the_outputs_that_they_feed(passed):
    for number, stage in enumerate(passed.model.architecture.stages):
        if stage.layer.kind not in ("pool", "global_pool", "crop"):
            continue
        trace, keep = (
            passed.traces[number],
            np.max if dict(stage.layer).get("mode") == "max" else np.mean,
        )
        for at in range(trace.outputs.shape[1]):
            sources = [t.source for t in passed.forward_terms(Place(number, 0, at), ALL)[0]]
            assert keep(trace.inputs[0, sources]) == pytest.approx(trace.outputs[0, at], abs=1e-5)


def test_clicking_on_what_came_back_ends_at_the_loss(passed):
    stages = passed.model.architecture.stages
    first, trail = next(n for n, s in enumerate(stages) if "kernel" in s.weight_shapes), []
    row = int(np.abs(passed.gradients[f"{stages[first].name}/kernel"][..., 0]).argmax())
    for depth in range(len(stages) + 1):
        if "That is a loss of" in (html := Causes(passed).of_weight(first, row, 0, trail)):
            break
        for other in re.findall(rf'data-pick="{depth}:([^"]+)"', html):
            assert len(Causes(passed).of_weight(first, row, 0, [*trail, other])) > len(html)
        trail.append(re.search(rf'data-pick="{depth}:(back[^"]+)"', html)[1])
    assert "That is a loss of" in html


def test_every_weight_and_the_bias_can_be_pointed_at(passed):
    for stage in passed.model.architecture.stages:
        if "kernel" in stage.weight_shapes:
            sheet, rows = Sheet.of(stage), np.prod(stage.weight_shapes["kernel"][:-1])
            middles = (np.argwhere(sheet.rows < ALL) + 0.5) / sheet.rows.shape
            assert {sheet.row_at(x, y) for y, x in middles} - {None} == set(range(rows + 1))


@pytest.mark.parametrize(
    ("experiment", "step"),
    [
        (small(EVERY_KIND, augmentation=WARPS, optimizer="sgd", l2=0.01), 2),
        (small([{"kind": "conv"}, {"kind": "dropout"}], augmentation=WARPS, optimizer="sgd"), 12),
        (small([{"kind": "dense"}, {"kind": "dropout"}], optimizer="sgd", epochs=400), 1),
        (FOR_EXPORT["blocks"].with_settings("training", optimizer="sgd"), 1),
        (small(TRANSFORMER, optimizer="sgd"), 1),
        (small(DECODER, {"target": "inputs"}, {"input_noise": 0.5}, optimizer="sgd"), 1),
    ],
    ids=["every layer", "a short last batch", "under XLA", "blocks", "transformer", "denoiser"],
)
def test_the_batchs_gradient_is_the_one_that_the_step_takes(experiment, step):
    run = after_steps(experiment, step)
    shown, before = (
        backward.of_next_step(run.experiment, run.state, run.phase, "CPU"),
        run.state.weights,
    )
    Driver(run).step_batch()
    go(run)
    assert shown.losses.mean() == pytest.approx(run.history.batches[-1, 0], rel=1e-5)
    for path, gradient in shown.gradients.items():
        penalty = 2 * experiment.training.l2 * before[path] * path.endswith("kernel")
        expected = before[path] - shown.next_step.rate * (gradient + penalty)
        np.testing.assert_allclose(run.state.weights[path], expected, atol=2e-7)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_the_weight_becomes_the_number_that_was_shown(optimizer):
    run = after_steps(small(optimizer=optimizer, schedule="cosine"), 4)

    def shown():
        passed = backward.of_next_step(run.experiment, run.state, run.phase, "CPU")
        return re.search(
            'data-old="(.+?)" data-new="(.+?)"', Causes(passed).of_weight(0, 27, 3, [])
        )

    promised = shown()
    Driver(run).step_batch()
    go(run)
    assert promised[1] != promised[2] == shown()[1]


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_the_graphs_are_of_kerass_activation_functions(name):
    stage = architecture_of(small([{"kind": "dense", "activation": name}])).stages[0]
    sums = np.linspace(-9, 9, 50, dtype=np.float32)
    expected = keras.activations.get(None if name == "none" else name)(to_device(sums))
    np.testing.assert_allclose(activated(stage, sums), to_numpy(expected), atol=1e-5)


def test_a_lines_path_goes_down_its_true_surface():
    run, samples = trained(LINE), splits_of(LINE).training[:]
    x, y, place, expected = samples.inputs[:, 0], samples.labels, np.zeros(2), []
    for _ in range(30):
        errors = place[0] * x + place[1] - y
        expected.append((*place, np.mean(errors**2)))
        place = place - 0.05 * 2 * np.array([np.mean(errors * x), errors.mean()])
    losses = surface.of_line(run.model, run.history.path, 1000)
    np.testing.assert_allclose(np.column_stack([run.history.path, losses]), expected, atol=1e-5)


def test_a_slice_holds_the_true_loss_and_the_paths_main_directions():
    run = trained(small(EVERY_KIND))
    path, samples = [*run.snapshots.values(), run.state.weights], splits_of(run.experiment).training
    plane, places = Slice.along(path), np.array([[0, 0], [-1.5, 0.7]])
    losses = surface.of_slice(run.experiment, plane, places, 50)
    for place, loss in zip(places, losses, strict=True):
        answers = inference.predict(
            Model(run.experiment, plane.weights_at(place)), samples[:50].inputs
        )
        assert loss == pytest.approx(-np.log(answers[range(50), samples.labels[:50]]).mean(), 1e-4)
        np.testing.assert_allclose(plane.place_of(plane.weights_at(place)), place, atol=1e-4)
    moves = [np.hstack([(w[p] - path[-1][p]).ravel() for p in plane.directions]) for w in path]
    sizes = np.linalg.svd(moves, compute_uv=False) ** 2
    assert plane.share == pytest.approx(sizes[:2].sum() / sizes.sum(), 1e-4)
    assert sum(np.sum(plane.place_of(w) ** 2) for w in path) == pytest.approx(sizes[:2].sum(), 1e-3)


def test_a_weight_that_is_set_during_a_slice_counts_and_is_recorded(tmp_path):
    run = after_steps(LINE, 5)
    driver = Driver(run)

    class Meddling(InProcess):
        def submit(self, function, /, *arguments):
            if not run.edited_at and len(arguments) == 5:  # the slice
                driver.set_weight("output/bias", 0, -2)
            return super().submit(function, *arguments)

    driver.resume()
    checkpoints.write(go(run, Meddling()), tmp_path)
    again = checkpoints.read(tmp_path)
    assert again.history.path[5, 1] == -2 and len(again.history.path) == 30
    assert [str(each) for each in again.departures] == ["weights set by hand at step 5"]
