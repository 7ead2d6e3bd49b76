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
from playground.locale import Message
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
        self._statuses = self._ask_statuses()  # by worker
        self._closed = threading.Event()
        threading.Thread(target=self._watch_workers, daemon=True).start()

    @property
    def workers(self) -> list[str]:
        """The addresses of those that take calls now."""
        return [worker for worker, status in self._statuses.items() if status == "running"]

    @property
    def problem(self) -> Message | None:
        """Why the cluster cannot train, if it cannot."""
        if self.workers:
            return None
        if "paused" in self._statuses.values():
            return Message(
                "Dask has paused the cluster's workers, as they are near their memory limit. "
                "Start them again with --memory-limit 0."
            )
        return Message("The cluster has no workers. Start one with `dask worker`.")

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
            if any(isinstance(each, str) and each == "GPU" for each in arguments):
                raise rpc.GpuError(
                    "Several of the cluster's workers died on the GPU, so the CPU trains instead."
                ) from None
            raise PlaygroundError(
                "Several of the cluster's workers died on this, most likely for lack of memory. "
                "Try a smaller network or batch."
            ) from None
        except (OSError, CancelledError):
            raise PlaygroundError(
                "The connection to the cluster at {address} was lost. "
                "Start its scheduler again, then press Train further.",
                address=self._address,
            ) from None

    def _answer(self, call: Callable[[], Any], files: list[Path], on: str | None = None) -> Any:
        names = [f"{file.parent.name}/{file.name}" for file in files]
        while True:
            answer = self._run(on, dask_worker.answer, pickle.dumps(call), names)
            if not isinstance(answer, dask_worker.MissingFiles):
                break
            with self._sending:  # asking again, as another call may have just sent them
                on = answer.worker
                for name in self._run(on, dask_worker.missing, names):
                    self._run(on, dask_worker.store, name, files[names.index(name)].read_bytes())
        if isinstance(answer, PlaygroundError):
            raise answer
        if isinstance(answer, Exception):
            raise PlaygroundError(
                "The engine failed ({reason}). The worker's log has details.", reason=str(answer)
            )
        return answer

    def _run(self, on: str | None, function: Callable[..., Any], *arguments: object) -> Any:
        """If possible on that worker. It may have died by now."""
        place = {"workers": [on], "allow_other_workers": True} if on else {}
        return self._client.submit(function, *arguments, pure=False, **place).result()

    def _every_device(self) -> list[str]:
        """A GPU if any worker has one. A slice that lands on another uses the CPU there."""
        workers = self.workers or [""]
        for worker in set(workers) - set(self._devices):
            try:
                self._devices[worker] = self._answer(rpc.devices, [], worker or None)
            except distributed.KilledWorker:  # by trying out its GPU
                self._devices[worker] = ["CPU"]
        return max((self._devices[worker] for worker in workers), key=len)

    def _ask_statuses(self) -> dict[str, str]:
        workers = self._client.scheduler_info(n_workers=-1)["workers"]
        return {address: worker["status"] for address, worker in workers.items()}

    def _watch_workers(self) -> None:
        while not self._closed.wait(1):
            with suppress(Exception):  # the next call will report a lost connection
                self._statuses = self._ask_statuses()

    def _connect(self) -> Any:
        if self._address.startswith("tls:") and not distributed.Security().tls_client_cert:
            raise PlaygroundError(
                "A tls:// cluster needs a certificate. Set DASK_CONFIG to a file that names it."
            )
        try:
            return distributed.Client(self._address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise PlaygroundError(
                "No Dask scheduler answers at {address} ({reason}). Start one with "
                "`dask scheduler`, and give the address exactly as it prints it.",
                address=self._address,
                reason=str(error),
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
