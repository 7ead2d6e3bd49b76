"""Ctrl-C, where libraries may be in the middle of an import."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def ending_at_ctrl_c() -> Iterator[None]:
    """For imports. There is nothing to save yet, and libraries turn KeyboardInterrupt into
    other errors, with a traceback."""
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


@contextmanager
def holding_back_ctrl_c() -> Iterator[None]:
    """Until the block ends. A half-imported library would stay broken for the whole process."""
    is_ours = threading.current_thread() is threading.main_thread()
    if not (is_ours and callable(handler := signal.getsignal(signal.SIGINT))):
        yield
        return
    pressed: list[int] = []
    signal.signal(signal.SIGINT, lambda number, frame: pressed.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
    if pressed:
        handler(signal.SIGINT, None)
