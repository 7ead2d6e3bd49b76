"""Ctrl-C during start-up."""

import signal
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
