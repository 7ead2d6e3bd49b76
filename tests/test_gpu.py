"""A GPU that fails gives way to the CPU. The CPU stands in for it here, with injected faults."""

import os
from contextlib import contextmanager

import numpy as np
import pytest

from playground.errors import PlaygroundError
from playground.model.train_state import Phase
from playground.workers import gpu, rpc
from playground.workers.process_executor import ProcessExecutor
from tests.support import small

EXPERIMENT = small()
BACKENDS = ["tensorflow", "jax"]


def pretend_gpu(fault):
    """Runs in the worker. The fault strikes whenever a result is fetched from the GPU."""
    from playground.engine import backend

    real = vars(backend).setdefault(
        "real", (backend._placed_on, backend.keras.ops.convert_to_numpy)
    )
    placed_on, fetch = real
    scopes = []

    @contextmanager
    def place(device):
        scopes.append(device)
        try:
            with placed_on("CPU"):
                yield
        finally:
            scopes.pop()

    def faulty_fetch(tensor):
        return fetch(fault(backend, tensor) if fault and scopes[-1] == "GPU" else tensor)

    backend._finds_gpu, backend._placed_on = lambda: True, place
    backend.keras.ops.convert_to_numpy = faulty_fetch


def out_of_memory(backend, tensor):
    if backend.USES_JAX:
        return backend.keras.ops.ones(2**47).block_until_ready()
    # TensorFlow's allocator would wait ten seconds before it raised this.
    raise backend.tf.errors.ResourceExhaustedError(None, None, "OOM when allocating tensor")


def device_error(backend, tensor):
    if backend.USES_JAX:
        raise backend.jax.errors.JaxRuntimeError("INTERNAL: CUDNN_STATUS_EXECUTION_FAILED")
    raise backend.tf.errors.InternalError(None, None, "CUDNN_STATUS_EXECUTION_FAILED")


def wrong_answer(backend, tensor):
    return tensor * 0


def crash(backend, tensor):
    os._exit(134)


def our_own_mistake(backend, tensor):
    raise KeyError


def forget_the_trial():
    from playground.engine import backend

    backend._gpu_works.cache_clear()
    os.environ.pop(gpu.HAS_FAILED)


def try_out_as_on_a_cluster(fault):
    """Where no parent listens, and so the process goes on."""
    listener = gpu.listeners.pop()
    pretend_gpu(fault)
    found = rpc.devices(), rpc.gpu_problem()
    forget_the_trial()
    gpu.listeners.append(listener)
    return found


def uses_tf32():
    from playground.engine import backend

    if backend.USES_JAX:
        return backend.jax.config.jax_default_matmul_precision != "float32"
    return backend.tf.config.experimental.tensor_float_32_execution_enabled()


def weights_after_a_step(worker, device):
    state, phase = worker.call(rpc.initial_state, EXPERIMENT), Phase(0, 1, 0.01, "constant")
    result = worker.call(rpc.advance, EXPERIMENT, state, phase, 1, device)
    assert result.state.step == 1
    return result.state.weights["output/kernel"]


@pytest.mark.parametrize("name", BACKENDS)
def test_each_fault_of_a_gpu_is_named_and_the_cpu_goes_on(name):
    with ProcessExecutor("gpu", environment={"KERAS_BACKEND": name}) as worker:
        assert not worker.call(uses_tf32)
        for fault in (device_error, wrong_answer, out_of_memory):
            devices, problem = worker.call(try_out_as_on_a_cluster, fault)
            assert devices == ["CPU"] and "The GPU failed" in str(problem)

        worker.call(pretend_gpu, None)
        assert worker.call(rpc.devices) == ["GPU", "CPU"] and worker.call(rpc.gpu_problem) is None
        expected = weights_after_a_step(worker, "GPU")

        worker.call(pretend_gpu, our_own_mistake)
        with pytest.raises(PlaygroundError, match="The engine failed"):
            weights_after_a_step(worker, "GPU")

        worker.call(pretend_gpu, out_of_memory)
        with pytest.raises(rpc.GpuError, match="ran out of memory"):
            weights_after_a_step(worker, "GPU")
        np.testing.assert_allclose(weights_after_a_step(worker, "CPU"), expected, atol=1e-6)
        assert worker.call(rpc.devices) == ["GPU", "CPU"]  # for a smaller network

        worker.call(pretend_gpu, device_error)
        with pytest.raises(rpc.GpuError, match="The GPU failed"):
            weights_after_a_step(worker, "GPU")
        np.testing.assert_allclose(weights_after_a_step(worker, "CPU"), expected, atol=1e-6)
        assert worker.call(os.getenv, "CUDA_VISIBLE_DEVICES") == "-1"


def test_a_gpu_that_crashes_the_worker_when_tried_out_is_left_out():
    with ProcessExecutor("gpu") as worker:
        worker.call(pretend_gpu, crash)
        assert worker.call(rpc.devices) == ["CPU"]
        assert "The GPU failed" in str(worker.call(rpc.gpu_problem))
        with pytest.raises(rpc.GpuError, match="The GPU failed"):
            worker.call(rpc.load_data, EXPERIMENT, "GPU")
