"""A thread that gives each unfinished run one slice at a time, in turn."""

import logging
import threading
import time
from concurrent.futures import Executor

from playground.runs.run import Run, Status

IDLE_SECONDS = 0.02


class Scheduler:
    def __init__(self, worker: Executor) -> None:
        self.runs: list[Run] = []
        self._worker = worker
        self._closed = threading.Event()
        threading.Thread(target=self._take_turns, name="scheduler", daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def _take_turns(self) -> None:
        while not self._closed.is_set():
            now = time.monotonic()
            waiting = [
                run for run in self.runs if run.pace.due <= now and run.status is Status.TRAINING
            ]
            for run in waiting:
                try:
                    run.take_turn(self._worker)
                except Exception:  # one run's fault must not end the others
                    if not self._closed.is_set():
                        logging.getLogger(__name__).exception("%s failed", run.name)
                        run.fail("Something went wrong; the terminal has the details.")
            if not waiting:
                self._closed.wait(IDLE_SECONDS)
