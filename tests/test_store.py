import errno
import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from playground.data import user_datasets
from playground.data.importing import ImportedData
from playground.data.splits import splits_of
from playground.errors import PlaygroundError
from playground.experiment.serialization import to_toml
from playground.runs import checkpoints, sweeps
from playground.runs.active_runs import ActiveRuns
from playground.runs.driver import Driver
from playground.runs.run import Run, Status
from playground.runs.scheduler import Scheduler
from playground.runs.store import Store
from playground.workers import rpc
from tests.support import InProcess, command, go, paused, small, trained, wait_until

LAYERS = [{"kind": "dense"}, {"kind": "batch_norm"}, {"kind": "dropout"}]


def through_scheduler(run, worker, store):
    active = ActiveRuns(store)
    with closing(Scheduler(lambda: [worker])) as scheduler:
        scheduler.serve(active)
        driver = active.activate(run) if run.number else active.add(run)
        wait_until(lambda: driver.is_at_rest)
    return active


@pytest.mark.parametrize("optimizer", ["sgd", "adam"])
def test_a_run_read_from_disk_goes_on_as_if_nothing_had_happened(home, worker, optimizer):
    experiment = small(LAYERS, optimizer=optimizer, patience=3, schedule="cosine")
    run = Run(experiment, "half")
    Driver(run).pause()
    Driver(run).step_epoch()
    through_scheduler(run, worker, Store())
    again = Store().load(run.id)
    assert (again.status, str(again.title), again.step) == (Status.PAUSED, "Run 1 · half", 13)
    assert (again.history.checks, again.history.layer_stats, again.seconds) == (
        run.history.checks,
        run.history.layer_stats,
        run.seconds,
    )
    assert np.array_equal(again.snapshots[5]["layer1/kernel"], run.snapshots[5]["layer1/kernel"])
    Driver(again).resume()
    assert np.array_equal(
        go(again, worker).test_predictions, trained(experiment, worker).test_predictions
    )


def test_after_a_kill_the_run_resumes_and_meanwhile_no_one_else_can_touch_it(
    home, worker, tmp_path
):
    (tmp_path / "long.toml").write_text(to_toml(small(epochs=5000)))
    store = Store()
    with subprocess.Popen(
        [sys.executable, "-m", "playground", "train", tmp_path / "long.toml"]
    ) as process:
        try:
            (summary,) = wait_until(lambda: [each for each in store.summaries() if each.epochs])
            for action in (
                lambda: store.delete(summary.id),
                lambda: store.claim(store.load(summary.id)),
            ):
                with pytest.raises(PlaygroundError, match="Another program"):
                    action()
            assert store.summaries()[0].status is Status.TRAINING
            through_scheduler(Run(small(), "beside it"), worker, store)
        finally:
            process.kill()
    run = store.load(summary.id)
    step = run.step
    assert step == len(run.history.batches) > 0
    Driver(run).step_batch()
    through_scheduler(run, worker, store)
    assert Store().load(run.id).step == step + 1
    assert [each.status for each in store.summaries()] == ["finished", "paused"]


def test_a_stale_copy_cannot_overwrite_newer_work(home, worker):
    run, first, second = Run(small(), "test"), Store(), Store()
    Driver(run).pause()
    through_scheduler(run, worker, first)
    stale = second.load(run.id)
    Driver(run).resume()
    through_scheduler(run, worker, first)
    with pytest.raises(PlaygroundError, match="has just changed"):
        second.save(stale)
    assert second.load(run.id).status is Status.FINISHED


def test_a_full_disk_is_reported_harms_nothing_and_is_made_up_for(home, worker, monkeypatch):
    store, run = Store(), paused(small())
    Driver(run).step_epoch()
    through_scheduler(run, worker, store)

    def fill_up(file, **_):
        file.write(b"PK")
        raise OSError(errno.ENOSPC, "No space left on device")

    Driver(run).resume()
    with monkeypatch.context() as patch:
        patch.setattr(np, "savez", fill_up)
        active = through_scheduler(run, worker, store)
    (driver,) = active.drivers
    assert run.step == 26 and "No space left" in str(driver.save_problem)
    assert Store().load(run.id).step == 13
    active.save(driver)
    assert Store().load(run.id).step == 26 and not driver.save_problem


@pytest.fixture
def two_runs(home, worker):
    store, runs = Store(), [Run(small(), name) for name in ("first", "my secret")]
    for run in runs:
        through_scheduler(run, worker, store)
    return store, *runs


def test_a_damaged_run_or_index_harms_no_other(two_runs):
    store, good, bad = two_runs
    (store.folder / bad.id / checkpoints.CHECKPOINT).write_bytes(b"PK\x03\x04 oops")
    (store.folder / "index.sqlite").write_bytes(b"oops" * 1000)
    store = Store()
    assert [each.status for each in store.summaries()] == ["finished", "damaged"]
    with pytest.raises(PlaygroundError, match="damaged"):
        store.load(bad.id)
    store.delete(bad.id)
    assert [store.load(each.id).test_score for each in store.summaries()] == [good.test_score]


def test_a_damaged_snapshot_costs_only_that_moment(two_runs):
    store, run, _ = two_runs
    (store.folder / run.id / "step-3.npz").write_bytes(b"")
    again = Store().load(run.id)
    assert set(run.snapshots) - set(again.snapshots) == {3}
    assert again.test_score == run.test_score


def test_the_index_follows_the_folders_and_numbers_stay_unique(two_runs):
    store, first, second = two_runs
    with closing(sqlite3.connect(store.folder / "index.sqlite")) as index:
        index.execute("ALTER TABLE runs ADD COLUMN from_a_later_release")
    assert [each.id for each in Store().summaries()] == [second.id, first.id]
    (store.folder / "index.sqlite").unlink()
    assert store.next_number() == 3
    shutil.rmtree(store.folder / second.id)
    assert [each.id for each in store.summaries()] == [first.id]


def test_a_deleted_run_leaves_no_trace_and_cannot_be_saved_back(two_runs):
    store, _, second = two_runs
    store.delete(second.id)
    with pytest.raises(PlaygroundError, match="has just changed"):
        store.save(second)
    assert not (store.folder / second.id).exists()
    assert b"my secret" not in (store.folder / "index.sqlite").read_bytes()


def test_a_later_format_is_called_that(two_runs, monkeypatch):
    store, first, _ = two_runs
    with monkeypatch.context() as patch:
        patch.setattr(checkpoints, "FORMAT", 99)
        checkpoints.write(first, store.folder / first.id)
    assert Store().summaries()[-1].status is Status.TOO_NEW
    with pytest.raises(PlaygroundError, match="Upgrade"):
        store.load(first.id)


def test_a_run_is_back_as_soon_as_its_data_is(home):
    digits = splits_of(small()).training[:200]
    imported = ImportedData.of(digits.inputs, digits.labels)
    Store().save(run := trained(small(data={"name": imported.store("Mine")})))
    user_datasets.delete(run.experiment.data.name)
    (home / "runs" / "index.sqlite").unlink()
    store = Store()
    assert store.summaries()[0].status is Status.NO_DATA
    imported.store("Mine")
    assert store.summaries()[0].test_accuracy == run.test_score


def test_training_further_leaves_the_original_as_it_was(worker):
    run = trained(small(), worker)
    before = dict(vars(run))
    copy = go(run.continued(1, 0.03), worker)
    assert vars(run).keys() == before.keys() and all(vars(run)[k] is before[k] for k in before)
    assert (copy.step, copy.settings) == (39, small(epochs=3, learning_rate=0.03))


def test_a_gpu_that_fails_gives_way_to_the_cpu_and_the_run_goes_on():
    class FailingGpu(InProcess):
        def submit(self, task, /, *arguments):
            if task is rpc.devices:
                return super().submit(lambda: ["GPU", "CPU"])
            if task is rpc.advance and arguments[-1] == "GPU" and arguments[1].step:
                raise rpc.GpuError("The GPU ran out of memory.")
            return super().submit(task, *arguments)

    run = trained(small(), FailingGpu())
    assert (run.status, run.device, str(run.note)) == (
        "finished",
        "CPU",
        "The GPU ran out of memory.",
    )
    assert np.array_equal(run.test_predictions, trained(small()).test_predictions)


def test_the_command_line_takes_a_runs_id(home, worker):
    run = Run(small(), "test")
    through_scheduler(run, worker, Store())
    assert run.id in command("runs").stdout
    assert (
        json.loads(command("evaluate", run.id, "digits", "--json").stdout)["accuracy"]
        == run.test_score
    )


def test_racers_start_from_the_same_weights_and_samples(worker):
    entrants = sweeps.entrants(small(), "optimizer", ["sgd", "adam"], seeds=2)
    assert [str(label) for label, _ in entrants] == ["SGD", "Adam"] * 2
    sgd, adam, other_seed, _ = (trained(each, worker).history.batches[:, 0] for _, each in entrants)
    assert sgd[0] == pytest.approx(adam[0]) and sgd[0] != other_seed[0] and sgd[-1] != adam[-1]
    bent = sweeps.entrants(small(LAYERS), "activation", ["tanh", "gelu"], seeds=1)[0][1]
    assert [layer.activation for layer in bent.layers[:2]] == ["tanh", "none"]
