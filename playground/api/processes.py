"""Keras runs in a process beside the caller's, which stays for the next call.

So a script needs no main guard, and whatever the caller has imported makes no difference.
"""

import atexit

from playground.workers import rpc, threads
from playground.workers.process_executor import CPU_ONLY, ProcessExecutor

_started: dict[str, ProcessExecutor] = {}


def trainer() -> ProcessExecutor:
    return _start("trainer", threads.environment())


def predictor() -> ProcessExecutor:
    """The trainer, if there is one. Otherwise it is not worth waking a GPU."""
    return _started.get("trainer") or _start("predictor", CPU_ONLY)


@atexit.register
def close() -> None:
    while _started:
        _started.popitem()[1].shutdown()


def _start(name: str, environment: dict[str, str]) -> ProcessExecutor:
    if name not in _started:
        _started[name] = ProcessExecutor(f"command-{name}", environment=environment)
        _started[name].submit(rpc.devices)  # Keras starts while the caller reads its data
    return _started[name]
