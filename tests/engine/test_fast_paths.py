"""Whichever way the engine chooses to compute a step, it is the same step."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from playground.data.sizing import architecture_of
from playground.engine import backend, jit, plan, train_step, training, updates
from playground.engine.backend import keras, to_device, to_numpy
from playground.engine.kernels.conv_pool import ConvolveAndPool
from playground.engine.plan import Plan, plan_for
from playground.errors import PlaygroundError
from playground.experiment import Architecture
from playground.experiment.layers import Conv, Pool
from playground.experiment.recipes import recipes
from playground.model.train_state import Phase
from playground.workers import threads
from tests.engine.test_against_keras import assert_steps_match
from tests.support import EVERY_KIND, classes, small, trained

convolutions = st.builds(
    Conv,
    filters=st.integers(1, 20),
    size=st.integers(1, 5),
    stride=st.integers(1, 3),
    padding=st.sampled_from(["valid", "same"]),
)


@given(convolutions, st.integers(2, 4), st.integers(1, 9), st.integers(1, 9))
@settings(max_examples=60)
def test_our_loops_give_the_values_and_gradients_of_keras(conv, pool, channels, count):
    shape, rng = (19, 14, channels), np.random.default_rng(0)
    try:
        stages = Architecture((conv, Pool(size=pool)), shape, classes(2)).stages
    except PlaygroundError:
        assume(False)
    shapes = [(count, *shape), *conv.weight_shapes(shape).values()]
    at = to_device([rng.normal(size=each).astype("float32") for each in shapes])
    incoming = rng.normal(size=(count, *stages[1].output_shape)).clip(0).astype("float32")

    def stock(images, kernel, bias):
        return keras.ops.max_pool(
            keras.ops.conv(images, kernel, conv.stride, conv.padding) + bias, pool
        )

    def results(operation):
        def total(given):
            values = operation(*given)
            return keras.ops.sum(values * incoming), values

        return keras.tree.flatten(to_numpy(jit.gradients(total, at)))

    ours = results(ConvolveAndPool(*stages[:2], follows_weights=True))
    for mine, theirs in zip(ours, results(stock), strict=True):
        np.testing.assert_allclose(mine, theirs, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(
    ("activation", "between", "samples"),
    [("relu", [], 51), ("tanh", [], 1), ("none", [{"kind": "batch_norm"}], 50)],
)
def test_whole_steps_through_our_loops_match_keras(activation, between, samples, monkeypatch):
    monkeypatch.setattr(plan, "LEAST_POOLED_WORK", 0)
    monkeypatch.setattr(updates, "LEAST_WEIGHTS_TO_FUSE", 100)
    block = [{"kind": "conv", "padding": "same", "activation": activation}, {"kind": "pool"}]
    experiment = small(block + between + block, {"training_size": samples}, optimizer="momentum")
    assert len(plan_for(architecture_of(experiment), 3, "CPU").pooled) == 2
    assert_steps_match(experiment, "categorical_crossentropy")


@pytest.mark.parametrize(("parts", "samples"), [(2, 51), (3, 2)])
def test_a_batch_in_parts_teaches_the_same(parts, samples, monkeypatch):
    monkeypatch.setattr(train_step, "plan_for", lambda *_: Plan(xla=False, parts=parts))
    experiment = small(EVERY_KIND[:-1], {"training_size": samples}, optimizer="sgd")
    assert_steps_match(experiment, "categorical_crossentropy")


@pytest.mark.parametrize("xla", [False, True])
def test_a_batch_that_is_filled_with_blanks_teaches_the_same(xla, monkeypatch):
    experiment = small(data={"training_size": 130}, optimizer="sgd", learning_rate=0.5)
    monkeypatch.setattr(train_step, "plan_for", lambda *_: Plan(xla=xla))
    filled, next_batches = trained(experiment), training._next_batches
    monkeypatch.setattr(training, "_next_batches", lambda *given: next_batches(*given[:-1], False))
    short = trained(experiment)
    assert filled.history.batches[:, 2].tolist() == [100, 30, 100, 30]
    np.testing.assert_allclose(filled.history.batches, short.history.batches, atol=1e-5)
    np.testing.assert_allclose(filled.test_predictions, short.test_predictions, atol=1e-5)


@pytest.mark.parametrize("device", ["GPU", "CPU"])
def test_a_plan_in_bfloat16_works_and_stays_close_to_float32(device, monkeypatch):
    if device == "CPU" and not backend.cpu_has_bfloat16():
        pytest.skip("this processor has no bfloat16, so that plan is never chosen here")
    experiment = small(EVERY_KIND[:-1], optimizer="sgd", learning_rate=0.1)
    start, phase = training.initial_state(experiment), Phase(0, 5, 0.1, "constant")
    exact = training.advance(experiment, start, phase, 5, "CPU")
    monkeypatch.setattr(backend, "gpu_has_bfloat16", lambda: True)
    monkeypatch.setattr(plan, "LEAST_BFLOAT16_WORK", 0)
    monkeypatch.setattr(plan, "LEAST_BFLOAT16_WORK_FOR_AN_OUTPUT", 0)
    monkeypatch.setattr(train_step, "plan_for", lambda *given: plan_for(*given[:2], device))
    mixed = training.advance(experiment, start, phase, 5, "CPU")
    assert {array.dtype for array in mixed.state.weights.values()} == {np.dtype("float32")}
    assert 1e-5 < np.abs(mixed.history.batches - exact.history.batches)[:, 0].max() < 0.03


@pytest.mark.parametrize(
    ("recipe", "has_bfloat16", "expected"),
    [
        ("small-cnn", False, Plan(xla=False, parts=2)),
        ("lenet", False, Plan(xla=False, pooled=("layer1", "layer3"), parts=2)),
        ("lenet", True, Plan(xla=False, precision="mixed_bfloat16", parts=2)),
        ("digits-cnn", True, Plan(xla=False)),
        ("mlp-100", True, Plan(xla=True)),
    ],
)
def test_the_plan_suits_the_network_and_the_processor(recipe, has_bfloat16, expected, monkeypatch):
    monkeypatch.setattr(backend, "cpu_has_bfloat16", lambda: has_bfloat16)
    monkeypatch.setenv(threads.WITHIN, "1")
    monkeypatch.setenv(threads.BETWEEN, "2")
    assert plan_for(architecture_of(recipes()[recipe].experiment), 5000, "CPU") == expected


@pytest.mark.parametrize(
    ("name", "value"), [("TF_ENABLE_ONEDNN_OPTS", "0"), ("ONEDNN_MAX_CPU_ISA", "AVX2")]
)
def test_bfloat16_is_not_chosen_where_it_would_be_emulated(name, value, monkeypatch):
    monkeypatch.setitem(backend.__cpu_features__, "AVX512BF16", True)
    monkeypatch.setenv("TF_ENABLE_ONEDNN_OPTS", "1")
    monkeypatch.delenv("ONEDNN_MAX_CPU_ISA", raising=False)
    assert backend.cpu_has_bfloat16()
    monkeypatch.setenv(name, value)
    assert not backend.cpu_has_bfloat16()
