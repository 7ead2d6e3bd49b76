"""A real Dask scheduler and two real workers on loopback, each with its own data folder."""

import os
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import pytest
from distributed import Client

from playground.data.importing import ImportedData
from playground.data.splits import splits_of
from playground.runs.active_runs import ActiveRuns
from playground.runs.run import Run, Status
from playground.runs.scheduler import Scheduler
from playground.runs.store import Store
from playground.workers.dask_executor import DaskExecutor
from tests.browser.driving import free_port
from tests.support import command, small, trained, wait_until


def dask(stack, home, *arguments):
    line = [Path(sys.executable).with_name("dask"), *arguments, "--host", "127.0.0.1"]
    own = {"PLAYGROUND_HOME": str(home), "PYTHONPATH": str(Path(__file__).parents[1])}
    quiet = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    process = stack.enter_context(subprocess.Popen([*line, *quiet], env=os.environ | own))
    stack.callback(process.kill)
    return process


def test_runs_on_own_data_survive_a_killed_worker_and_the_data_is_sent_once(tmp_path, worker):
    digits = splits_of(small()).training[:]
    name = ImportedData.of(digits.inputs, digits.labels).store("Mine")
    experiments = [small(data={"name": name}, epochs=20, seed=seed) for seed in range(2)]
    runs = [Run(each, "test") for each in experiments]
    address, homes = f"tcp://127.0.0.1:{free_port()}", [tmp_path / "one", tmp_path / "two"]

    with ExitStack() as stack:
        dask(stack, tmp_path, "scheduler", "--port", address.rpartition(":")[2])
        workers = [
            dask(stack, h, "worker", address, "--nthreads", "1", "--no-nanny") for h in homes
        ]
        client = stack.enter_context(Client(address, timeout=60))
        client.wait_for_workers(2, timeout=60)
        cluster, active = (
            stack.enter_context(DaskExecutor(address)),
            ActiveRuns(Store(tmp_path / "runs")),
        )
        stack.enter_context(closing(Scheduler(cluster.lanes, slice_seconds=0.02))).serve(active)
        for run in runs:
            run.slow_motion = 1000  # so that they are still going when the worker is killed
            active.add(run)
        copies = [home / "data" / f"{name}.npz" for home in homes]
        wait_until(lambda: all(each.exists() for each in copies) and all(run.step for run in runs))
        sent = copies[1].stat().st_mtime_ns
        for run in runs:
            run.slow_motion = 0
        victim = next(a for a, pid in client.run(os.getpid).items() if pid == workers[0].pid)
        wait_until(lambda: client.processing()[victim])
        workers[0].kill()
        assert not all(run.is_over for run in runs)
        wait_until(lambda: all(run.is_over for run in runs))
        assert copies[1].stat().st_mtime_ns == sent
        assert "Test accuracy" in command("train", "tumour", "--cluster", address).stdout

    for run in runs:
        assert run.status is Status.FINISHED, run.note
        assert np.array_equal(
            run.test_predictions, trained(run.experiment, worker).test_predictions
        )


@pytest.mark.parametrize(
    ("scheme", "message"), [("pigeon", "No Dask scheduler answers"), ("tls", "needs a certificate")]
)
def test_an_address_that_cannot_be_used_is_explained(scheme, message):
    result = command("--no-browser", "--port", free_port(), "--cluster", f"{scheme}://127.0.0.1")
    assert result.returncode and message in result.stderr
    assert "Traceback" not in result.stderr
