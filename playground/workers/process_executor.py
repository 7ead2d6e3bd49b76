"""An Executor over one freshly started Python process, which is replaced if it dies.

ProcessPoolExecutor will not do: it waits for ever if its process is killed halfway through an
answer, and its children import the parent's main script, which here means Streamlit.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from playground import paths
from playground.errors import PlaygroundError
from playground.workers import gpu, rpc

T = TypeVar("T")
ATTEMPTS = 3
CPU_ONLY = {"CUDA_VISIBLE_DEVICES": "-1", "JAX_PLATFORMS": "cpu"}
PIPE_BYTES = 2**20  # the most that Linux allows; a state then crosses in few pieces
# For glibc: share freed memory among threads, and keep a step's worth for the next step.
MALLOC = {
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**26),
}


class ProcessExecutor(Executor):
    def __init__(
        self, name: str, niceness: int = 0, environment: dict[str, str] | None = None
    ) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self._log = paths.folder("logs") / f"{name}.log"
        self.warm_up: Callable[[], object] = rpc.devices  # for a successor to do first
        self._name, self._niceness = name, niceness
        self._successor: ProcessExecutor | None = None
        self._environment = dict(environment or {})
        self._queue = ThreadPoolExecutor(max_workers=1, thread_name_prefix=name)
        self._lock = threading.Lock()
        self._closed = False

    def submit(self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return self._queue.submit(self._call, partial(function, *args, **kwargs))

    def call(self, function: Callable[..., T], /, *args: Any) -> T:
        return self.submit(function, *args).result()

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """End the process at once. It holds nothing that is not also held here."""
        with self._lock:
            self._closed = True
            if self.process:
                self.process.kill()
        if self._successor:
            self._successor.shutdown()
        self._queue.shutdown(cancel_futures=True)
        self._discard()

    def _call(self, call: Callable[[], Any]) -> Any:
        # The engine's functions depend on their arguments alone, so a call can safely be repeated.
        for _ in range(ATTEMPTS):
            if (reply := self._exchange(call)) is None:
                self._discard()
                continue
            answer, needs_recycling = reply
            if needs_recycling:
                self._start_successor()
            if isinstance(answer, PlaygroundError):
                raise answer
            if isinstance(answer, Exception):
                raise PlaygroundError(
                    "The engine failed ({reason}). Details are in {log}.",
                    reason=str(answer),
                    log=str(self._log),
                )
            return answer
        raise PlaygroundError(
            "The engine was killed {count} times in a row, most likely for lack of memory. "
            "Try a smaller network or batch. Details are in {log}.",
            count=ATTEMPTS,
            log=str(self._log),
        )

    def _exchange(self, call: Callable[[], Any]) -> tuple[Any, bool] | None:
        """The process's reply, or None if the call needs a fresh process."""
        process, signal = self._running(), None
        assert process.stdin and process.stdout
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            pickle.dump(call, process.stdin, pickle.HIGHEST_PROTOCOL)
            process.stdin.flush()
            while signal is not gpu.Signal.FAILED:
                if not isinstance(reply := pickle.load(process.stdout), gpu.Signal):
                    return reply
                signal = reply
        if signal:  # a failed GPU can spoil a process for the CPU too, so the next never sees it
            self._environment |= CPU_ONLY | {gpu.HAS_FAILED: "1"}
        return None

    def _start_successor(self) -> None:
        """This process carries on until a fresh one is warm, so nobody waits."""
        with self._lock:
            if self._successor or self._closed:
                return
            successor = self._successor = ProcessExecutor(
                self._name, self._niceness, self._environment
            )

        def hand_over() -> None:
            with self._lock:
                if successor._environment == self._environment:  # unless the GPU has failed since
                    self.process, successor.process = successor.process, self.process
                self._successor = None
            successor.shutdown()

        def when_warm(_: object) -> None:
            with suppress(RuntimeError):  # we have shut down meanwhile
                self._queue.submit(hand_over)

        successor.submit(self.warm_up).add_done_callback(when_warm)

    def _running(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed:
                raise PlaygroundError("The playground is shutting down.")
            if self.process is None:
                search_path = {"PYTHONPATH": os.pathsep.join(sys.path)}
                # The log must still say why the GPU failed.
                with self._log.open("ab" if gpu.HAS_FAILED in self._environment else "wb") as log:
                    self.process = subprocess.Popen(
                        [sys.executable, "-P", "-m", "playground.workers", str(self._niceness)],
                        stdin=subprocess.PIPE,
                        stdout=subprocess.PIPE,
                        stderr=log,
                        pipesize=PIPE_BYTES,
                        env=os.environ | search_path | MALLOC | self._environment,
                    )
            return self.process

    def _discard(self) -> None:
        with self._lock:
            process, self.process = self.process, None
        if process:
            with suppress(OSError), process:  # closes the pipes, and waits for the end
                process.kill()
