"""The store under strain: a thousand runs, a hundred networks, and fifty kills.

python -m benchmarks.store [listing] [memory] [kills]
"""

import os
import pickle
import random
import subprocess
import sys
import time

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.common import header, megabytes, row
from benchmarks.stopwatch import spread
from playground import paths
from playground.data.splits import splits_of
from playground.runs.account import Account
from playground.runs.run import Run, Status
from playground.runs.store import Store
from playground.runs.worker_pool import WorkerPool
from playground.workers import rpc
from playground.workers.process_executor import ProcessExecutor
from tests import chromium
from tests.browser.driving import go_to, panel, serving
from tests.support import go, small, trained, wait_until

# The app's own scheduler and store, which say when a page would show a run as finished. The worker
# is a stand-in that plays back real slices, so that most kills land while something is being saved.
VICTIM = """
import pickle, sys, time
from playground.runs.run import Run
from playground.runs.active_runs import ActiveRuns
from playground.runs.scheduler import Scheduler
from playground.runs.store import Store
from tests.support import InProcess, small

class Playback(InProcess):
    answers = pickle.loads(open(sys.argv[1], "rb").read())
    def submit(self, task, *arguments):
        name = task.args[0]
        step = arguments[1].step if "advance" in name else 0
        return super().submit(self.answers.get, (name, step))

active, trainers = ActiveRuns(Store()), [Playback()]
Scheduler(lambda: trainers).serve(active)
while True:
    active.add(run := Run(small(), "test"))
    while not run.is_over:
        time.sleep(0.001)
    print(run.id, run.test_score, flush=True)
"""


def varied(rng):
    layers = [{"kind": "conv", "filters": rng.randint(4, 24)}, {"kind": "pool"}] * rng.randint(0, 1)
    layers += [{"kind": "dense", "units": rng.randint(8, 200)} for _ in range(rng.randint(1, 2))]
    return small(layers, optimizer=rng.choice(["sgd", "adam", "rmsprop"]), seed=rng.randint(0, 99))


def listing():
    with ProcessExecutor("benchmark") as worker:
        model = trained(small(), worker)
    store = Store()
    for number in range(1000):
        run = Run(model.experiment, f"Run {number}")
        vars(run).update(vars(model), id=run.id, name=run.name)
        store.save(run)
        store.release(run.id)
    with serving(os.environ["PLAYGROUND_HOME"]) as server, sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=chromium.find(), args=chromium.FLAGS
        ).new_page()
        page.goto(f"{server.url}/inside")
        panel(page, "overview").wait_for()
        times = []
        for _ in range(5):
            go_to(page, "Draw")
            page.wait_for_timeout(1500)
            started = time.perf_counter()
            go_to(page, "Runs")
            page.wait_for_function(
                "document.querySelector('[data-testid=stDataFrame] canvas')", polling=10
            )
            times.append(1000 * (time.perf_counter() - started))
    row("Runs opens with 1,000 runs", "1 s", f"{spread(times)}; the first time {times[0]:.0f} ms")


def memory(count=100):
    account, rng, sizes = Account(WorkerPool(), paths.folder()), random.Random(0), []
    for _ in range(count):
        account.runs.start(run := Run.to_train(varied(rng)))
        wait_until(lambda run=run: run.is_over)
        account.holdout.predictions(run)
        account.workers.call(rpc.predict, run.model, splits_of(run.experiment).test.inputs)
        sizes.append(megabytes(psutil.Process()))
    account.workers.close()
    early, late = sizes[9], sizes[-1]
    growth = f"{late / early - 1:+.1%} ({early:,.0f} to {late:,.0f} MB; peak {max(sizes):,.0f})"
    row(f"Memory after run {count}, against run 10", "within 10%", growth)


def kills():
    answers, recording = {}, paths.folder("benchmark") / "answers.pickle"

    class Recorder(ProcessExecutor):
        def submit(self, task, *arguments):
            future, name = super().submit(task, *arguments), task.args[0]
            answers[name, arguments[1].step if "advance" in name else 0] = future.result()
            return future

    with Recorder("benchmark") as worker:
        trained(small(), worker)
    recording.write_bytes(pickle.dumps(answers))
    finished, rng = {}, random.Random(0)
    for _ in range(50):
        with subprocess.Popen(
            [sys.executable, "-c", VICTIM, recording], stdout=subprocess.PIPE, text=True
        ) as victim:
            first = victim.stdout.readline()
            time.sleep(rng.uniform(0, 0.3))
            victim.kill()
            finished |= dict(
                line.split() for line in [first, *victim.stdout] if line.endswith("\n")
            )

    store, lost = Store(), 0
    stored = {
        each.id: store.load(each.id) for each in store.summaries()
    }  # raises for a damaged one
    with ProcessExecutor("benchmark") as worker:
        for id, accuracy in finished.items():
            run = stored.get(id) and go(stored[id], worker)
            lost += not (
                run and run.status is Status.FINISHED and run.test_score == float(accuracy)
            )
    row(
        "Finished runs lost in 50 kills",
        "0",
        f"{lost} of {len(finished):,}; all {len(stored):,} stored runs open",
    )


if __name__ == "__main__":
    header("What", "Target", "Measured")
    for name in sys.argv[1:] or ("memory", "kills", "listing"):
        globals()[name]()
