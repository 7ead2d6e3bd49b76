import errno
import json
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from playground.errors import PlaygroundError
from playground.experiment.serialization import to_toml
from playground.runs import checkpoints, sweeps
from playground.runs.active_runs import ActiveRuns
from playground.runs.run import Run, Status
from playground.runs.scheduler import Scheduler
from playground.runs.store import Store
from tests.support import command, go, small, trained, wait_until

LAYERS = [{"kind": "dense"}, {"kind": "batch_norm"}, {"kind": "dropout"}]


def through_scheduler(run, worker, store):
    keeper = ActiveRuns(store)
    with closing(Scheduler(lambda: [worker])) as scheduler:
        scheduler.serve(keeper)
        keeper.add(run)
        wait_until(lambda: run.is_at_rest)
    return keeper


@pytest.mark.parametrize("optimizer", ["sgd", "adam"])
def test_a_run_read_from_disk_goes_on_as_if_nothing_had_happened(home, worker, optimizer):
    experiment = small(LAYERS, optimizer=optimizer, patience=3, schedule="cosine")
    run = Run(experiment, "half")
    run.pause()
    run.step_epoch()
    through_scheduler(run, worker, Store())
    again = Store().load(run.id)
    assert (again.status, again.name, again.step) == (Status.PAUSED, "Run 1 · half", 13)
    assert (again.history.checks, again.history.layer_stats, again.seconds) == (
        run.history.checks,
        run.history.layer_stats,
        run.seconds,
    )
    assert np.array_equal(again.snapshots[5]["layer1/kernel"], run.snapshots[5]["layer1/kernel"])
    again.resume()
    assert np.array_equal(
        go(again, worker).test_probabilities, trained(experiment, worker).test_probabilities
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
            through_scheduler(Run(small(), "beside it"), worker, store)
        finally:
            process.kill()
    run = store.load(summary.id)
    step = run.step
    assert step == len(run.history.batches) > 0
    run.step_batch()
    through_scheduler(run, worker, store)
    assert Store().load(run.id).step == step + 1
    assert [each.status for each in store.summaries()] == ["Finished", "Unfinished"]


def test_a_stale_copy_cannot_overwrite_newer_work(home, worker):
    run, first, second = Run(small(), "test"), Store(), Store()
    run.pause()
    through_scheduler(run, worker, first)
    stale = second.load(run.id)
    run.resume()
    through_scheduler(run, worker, first)
    with pytest.raises(PlaygroundError, match="has just changed"):
        second.save(stale)
    assert second.load(run.id).status is Status.FINISHED


def test_a_full_disk_is_reported_harms_nothing_and_is_made_up_for(home, worker, monkeypatch):
    store, run = Store(), Run(small(), "test")
    through_scheduler(run, worker, store)

    def fill_up(file, **_):
        file.write(b"PK")
        raise OSError(errno.ENOSPC, "No space left on device")

    run.train_further(1, 0.01)
    with monkeypatch.context() as patch:
        patch.setattr(np, "savez", fill_up)
        keeper = through_scheduler(run, worker, store)
    assert run.step == 39 and "No space left" in run.save_problem
    assert Store().load(run.id).step == 26
    keeper.save(run)
    assert Store().load(run.id).step == 39 and not run.save_problem


@pytest.mark.parametrize("victim", [checkpoints.CHECKPOINT, "step-3.npz"])
def test_a_damaged_run_or_index_harms_no_other(home, worker, victim):
    store, runs = Store(), [Run(small(), name) for name in ("good", "bad")]
    for run in runs:
        through_scheduler(run, worker, store)
    (store.folder / runs[1].id / victim).write_bytes(b"PK\x03\x04 oops")
    (store.folder / "index.sqlite").write_bytes(b"oops" * 1000)
    store = Store()
    assert [each.status for each in store.summaries()] == ["Finished", "Damaged"]
    with pytest.raises(PlaygroundError, match="damaged"):
        store.load(runs[1].id)
    store.delete(runs[1].id)
    assert [store.load(each.id).test_accuracy for each in store.summaries()] == [
        runs[0].test_accuracy
    ]


def test_the_command_line_takes_a_runs_id(home, worker):
    run = Run(small(), "test")
    through_scheduler(run, worker, Store())
    assert run.id in command("runs").stdout
    assert (
        json.loads(command("evaluate", run.id, "digits", "--json").stdout)["accuracy"]
        == run.test_accuracy
    )


def test_racers_start_from_the_same_weights_and_samples(worker):
    entrants = sweeps.entrants(small(), "optimizer", ["sgd", "adam"], seeds=2)
    assert [label for label, _ in entrants] == ["SGD", "Adam"] * 2
    sgd, adam, other_seed, _ = (trained(each, worker).history.batches[:, 0] for _, each in entrants)
    assert sgd[0] == pytest.approx(adam[0]) and sgd[0] != other_seed[0] and sgd[-1] != adam[-1]
    bent = sweeps.entrants(small(LAYERS), "activation", ["tanh", "gelu"], seeds=1)[0][1]
    assert [layer.activation for layer in bent.layers[:2]] == ["tanh", "none"]
