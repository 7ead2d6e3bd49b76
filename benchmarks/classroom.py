"""A whole class presses Train on quick-cnn at once, against the real server on loopback.

python -m benchmarks.classroom [LEARNERS ...]
"""

import random
import re
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil

from benchmarks.common import header, megabytes, row
from playground.experiment.recipes import recipes
from playground.experiment.serialization import to_query
from playground.runs.store import Store
from tests.browser.driving import SEVEN, serving
from tests.browser.wire import Visitor

DRAWERS, SECONDS_BETWEEN_DRAWINGS = 3, 3
MOST_LEARNERS, SECONDS_FOR_EACH = 300, 10  # the bounds, past which it gives up


def watch(tab, began, deadline):
    """Press Train. Returns when each new point came, when the score came, and any errors."""
    tab.press("Train")
    moments, points, errors = [], 0, []
    while "test accuracy" not in tab.panels["status"] and time.monotonic() < deadline:
        asked = time.monotonic()
        errors += tab.follow().errors
        if (count := len(tab.panels["loss"]["figure"]["data"][2]["x"])) > points:
            moments, points = [*moments, time.monotonic() - began], count
        time.sleep(max(0, asked + tab.seconds - time.monotonic()))
    score = re.search(r"test accuracy ([\d.]+)", tab.panels["status"])
    return moments, time.monotonic() - began, float(score[1]) if score else None, errors


def keep_drawing(tab, done):
    rng, waits, errors = random.Random(0), [], []
    while not done.wait(rng.uniform(0.5, 1.5) * SECONDS_BETWEEN_DRAWINGS):
        points = [(340 * x + rng.uniform(-9, 9), 340 * y + rng.uniform(-9, 9)) for x, y in SEVEN]
        asked = time.monotonic()
        errors += tab.draw(points).errors
        waits.append(time.monotonic() - asked)
        errors += ["no prediction"] * ("Prediction" not in tab.panels["answer"])
    return waits, errors


def measure(count):
    with (
        tempfile.TemporaryDirectory() as home,
        serving(home, "--classroom", "--host", "127.0.0.1") as server,
        ThreadPoolExecutor(count + DRAWERS) as threads,
    ):
        quick, done = recipes()["quick-cnn"].experiment, threading.Event()
        pads = [Visitor(server).join(server.code, f"d{n}").open("draw") for n in range(DRAWERS)]
        for pad in pads:
            pad.draw([(170, 60), (170, 280)])
        # Each has a seed of their own, so no two runs are the same.
        tabs = [
            Visitor(server)
            .join(server.code, f"learner {n}")
            .open(query=to_query(quick.with_settings("training", seed=n)))
            for n in range(count)
        ]
        process = psutil.Process(server.process.pid)
        while psutil.cpu_percent(1) > 30:  # the trainers are still starting
            pass

        began = time.monotonic()
        watchers = [threads.submit(watch, t, began, began + SECONDS_FOR_EACH * count) for t in tabs]
        drawers = [threads.submit(keep_drawing, pad, done) for pad in pads]
        memory = []
        while not all(each.done() for each in watchers):
            memory.append(megabytes(process))
            time.sleep(3)
        done.set()
        moments, ends, scores, errors = zip(*(each.result() for each in watchers), strict=True)
        waits, faults = zip(*(each.result() for each in drawers), strict=True)
        waits = np.concatenate(waits)
        stores = map(Store, (server.home / "classroom").glob("people/*/runs"))
        kept = sum(run.status == "finished" for store in stores for run in store.summaries())
        workers = sum(sum(each.cpu_times()[:2]) for each in process.children())
        print(
            f"(processor seconds: pages {sum(process.cpu_times()[:2]):.0f}, workers {workers:.0f})"
        )

    return (
        f"{max(each[0] for each in moments):.1f} s",
        f"{max(np.diff(each).max() for each in moments):.1f} s",
        f"{max(ends):.0f} s",
        f"{np.percentile(waits, 95):.2f} s ({len(waits)} drawings)",
        f"{max(memory) / 1000:.2f} GB",
        sum(map(len, errors + faults)),
        count - min(kept, sum(score is not None for score in scores)),
    )


TARGETS = {
    "The last learner's first point": "10 s",
    "The longest wait for a next point": "5 s",
    "All have their scores": "90 s",
    "A drawing is answered, 95th percentile": "1 s",
    "Peak memory in all": "4 GB",
    "Errors": 0,
    "Lost or unfinished runs": 0,
}

if __name__ == "__main__":
    counts = [min(int(each), MOST_LEARNERS) for each in sys.argv[1:]] or [30, 100]
    columns = [measure(count) for count in counts]
    header("What", "Target for 30", *(f"{count} learners" for count in counts))
    for target, *cells in zip(TARGETS.items(), *columns, strict=True):
        row(*target, *cells)
