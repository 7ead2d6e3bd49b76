"""An Executor whose calls run on a Dask cluster. Dask picks the worker, and retries if it dies."""

import pickle
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from playground.data.catalog import data_set
from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.workers import dask_worker, rpc

try:
    import distributed
except ImportError:
    raise PlaygroundError("--cluster needs Dask. Install the extra named cluster.") from None

T = TypeVar("T")
MOST_LANES = 256
CONNECT_SECONDS = 10


class DaskExecutor(Executor):
    def __init__(self, address: str) -> None:
        self._address = address
        self._connecting, self._sending = threading.Lock(), threading.Lock()
        self._client = self._connect()
        self._calls = ThreadPoolExecutor(MOST_LANES + 1, thread_name_prefix="cluster")
        self._devices: dict[str, list[str]] = {}  # by worker
        self.workers: list[str] = list(self._client.nthreads())
        self._closed = threading.Event()
        threading.Thread(target=self._keep_count, daemon=True).start()

    def lanes(self) -> list[Executor]:
        """Itself, once for each slice that it can take at a time."""
        return [self] * min(max(len(self.workers), 1), MOST_LANES)

    def submit(self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return self._calls.submit(self._call, function, args)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._closed.set()
        self._calls.shutdown(wait=False, cancel_futures=True)
        self._client.close()

    def _call(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        try:
            with self._connecting:
                if self._client.status != "running":
                    self._client = self._connect()
            if function is rpc.devices:
                return self._every_device()
            return self._answer(partial(function, *arguments), list(_files_for(arguments)))
        except distributed.KilledWorker:
            raise PlaygroundError(
                "Several of the cluster's workers died on this, most likely for lack of memory. "
                "Try a smaller network or batch."
            ) from None
        except (OSError, CancelledError):
            raise PlaygroundError(
                f"The connection to the cluster at {self._address} was lost. "
                "Start its scheduler again, then press Train further."
            ) from None

    def _answer(self, call: Callable[[], Any], files: list[Path], on: str | None = None) -> Any:
        names = [f"{file.parent.name}/{file.name}" for file in files]
        while True:
            answer = self._run(on, dask_worker.answer, pickle.dumps(call), names)
            if not isinstance(answer, dask_worker.Lacking):
                break
            with self._sending:  # asking again, as another call may have just sent them
                on = answer.worker
                for name in self._run(on, dask_worker.lacking, names):
                    self._run(on, dask_worker.keep, name, files[names.index(name)].read_bytes())
        if isinstance(answer, PlaygroundError):
            raise answer
        if isinstance(answer, Exception):
            raise PlaygroundError(f"The engine failed ({answer}). The worker's log has details.")
        return answer

    def _run(self, on: str | None, function: Callable[..., Any], *arguments: object) -> Any:
        """If possible on that worker. It may have died by now."""
        place = {"workers": [on], "allow_other_workers": True} if on else {}
        return self._client.submit(function, *arguments, pure=False, **place).result()

    def _every_device(self) -> list[str]:
        """A GPU if any worker has one. A slice that lands on another uses the CPU there."""
        workers = self.workers or [""]
        for worker in set(workers) - set(self._devices):
            self._devices[worker] = self._answer(rpc.devices, [], worker or None)
        return max((self._devices[worker] for worker in workers), key=len)

    def _keep_count(self) -> None:
        while not self._closed.wait(1):
            with suppress(Exception):  # the next call will report a lost connection
                self.workers = list(self._client.nthreads())

    def _connect(self) -> Any:
        if self._address.startswith("tls:") and not distributed.Security().tls_client_cert:
            raise PlaygroundError(
                "A tls:// cluster needs a certificate. Set DASK_CONFIG to a file that names it."
            )
        try:
            return distributed.Client(self._address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise PlaygroundError(
                f"No Dask scheduler answers at {self._address} ({error}). Start one with "
                "`dask scheduler`, and give the address exactly as it prints it."
            ) from None


def _files_for(arguments: Iterable[object]) -> Iterator[Path]:
    """The data of the experiment or model among the arguments, unless it comes with the app."""
    for argument in arguments:
        if isinstance(experiment := getattr(argument, "experiment", argument), Experiment):
            source = data_set(experiment.data)
            paths = [file.path for file in source.files]
            if source.stored_at:
                paths += [source.stored_at, source.stored_at.with_suffix(".json")]
            yield from filter(Path.exists, paths)
