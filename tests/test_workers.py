import os
import subprocess
import sys

import numpy as np
import psutil
import pytest

from playground.errors import PlaygroundError
from playground.runs.driver import Driver
from playground.runs.run import Run, Status
from playground.workers import rpc
from playground.workers.process_executor import ProcessExecutor
from tests.support import EVERY_KIND, go, small, trained, wait_until


def test_a_killed_worker_is_replaced_and_the_run_is_the_same(worker):
    run = Run(small(), "test")
    Driver(run).pause()
    Driver(run).step_epoch()
    go(run, worker)
    killed = worker.process
    killed.kill()
    Driver(run).resume()
    assert go(run, worker).status is Status.FINISHED and worker.process is not killed
    assert np.array_equal(run.test_predictions, trained(small(), worker).test_predictions)


def test_a_worn_worker_hands_over_to_a_fresh_one():
    wear_out = "from playground.workers import recycling; recycling.MOST_UNUSED = 0"
    with ProcessExecutor("worn") as worker:
        worker.warm_up = os.getpid
        old = worker.submit(os.getpid).result()
        worker.submit(exec, wear_out, {}).result()
        wait_until(lambda: worker.submit(os.getpid).result() != old and not psutil.pid_exists(old))
        assert worker.submit(abs, -1).result() == 1


def test_a_call_that_kills_every_worker_gives_up_with_a_message():
    with (
        ProcessExecutor("doomed") as worker,
        pytest.raises(PlaygroundError, match="killed 3 times"),
    ):
        worker.submit(os._exit, 1).result()


def test_an_error_in_the_engine_becomes_a_message(worker):
    with pytest.raises(PlaygroundError, match=r"The engine failed .* Details are in"):
        worker.submit(rpc.predict, None, None).result()


def test_asking_for_a_gpu_that_is_not_there_is_explained(worker):
    if "GPU" in worker.submit(rpc.devices).result():
        pytest.skip("there is a GPU")
    with pytest.raises(PlaygroundError, match="No GPU"):
        go(Run(small(), "test", "GPU"), worker)


def test_jax_trains_and_predicts_as_tensorflow_does(worker):
    experiment = small(EVERY_KIND[:-1], optimizer="momentum", epochs=1)
    start = worker.submit(rpc.initial_state, experiment).result()
    runs = [Run(experiment, name) for name in ("tensorflow", "jax")]
    for run in runs:
        run.state = start
    with ProcessExecutor("jax", environment={"KERAS_BACKEND": "jax"}) as jax:
        go(runs[0], worker), go(runs[1], jax)
        lively = small([{"kind": "dense"}, {"kind": "dropout"}], augmentation={"shift": 0.05})
        assert trained(lively, jax).test_score > 0.7
    np.testing.assert_allclose(runs[0].test_predictions, runs[1].test_predictions, atol=1e-3)


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [("playground.cli", "streamlit keras pandas"), ("playground.engine.training", "streamlit")],
)
def test_what_an_import_leaves_out(module, unwanted):
    script = f"import sys, {module}; print(set({unwanted.split()}) & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
