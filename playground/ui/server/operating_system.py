"""What a server has to set right in the operating system."""

import asyncio
import socket
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import psutil

OPEN_FILES = 10_240  # the most that every macOS allows; it starts with 256, and a learner takes 15
# Windows' error codes for a client that has gone: netname deleted, timeout, aborted, reset.
CLIENT_GONE = (64, 121, 1236, 10053, 10054)

Accept = Callable[..., Awaitable[Any]]


def prepare() -> None:
    """Before the server accepts its first connection."""
    if sys.platform == "win32":
        # The selector loop has no such fault, but ends at 512 sockets, which a class can reach.
        proactor: Any = asyncio.IocpProactor
        proactor.accept = outlasting_resets(proactor.accept)
    else:
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < OPEN_FILES:
            wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
        _send_at_once()


def _send_at_once() -> None:
    """Streamlit leaves Nagle's algorithm on, which holds a page's last message back for 40 ms."""
    for each in psutil.Process().net_connections("tcp"):
        if each.status == psutil.CONN_LISTEN:  # its connections inherit the option
            with socket.fromfd(each.fd, each.family, each.type) as listener:
                listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)


def outlasting_resets(accept: Accept) -> Accept:
    """Windows' event loop stops listening if a client leaves while accepted (CPython 93821)."""

    async def next_client(*arguments: object) -> Any:
        while True:
            try:
                return await accept(*arguments)
            except OSError as error:
                if getattr(error, "winerror", None) not in CLIENT_GONE:
                    raise

    return lambda *arguments: asyncio.ensure_future(next_client(*arguments))


def is_free(port: int) -> bool:
    """Windows and macOS let one server have a port on 127.0.0.1, and another on all addresses."""
    with suppress(OSError):
        for address in ("127.0.0.1", "0.0.0.0"):
            with socket.socket() as probe:
                # As the server does, or the connections of one that has just closed would count.
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, sys.platform != "win32")
                probe.bind((address, port))
        return True
    return False
