"""The addresses by which people reach a class."""

import os
import socket
from functools import cache

import streamlit as st

from playground.classroom.classroom import Classroom
from playground.ui.server import resources


def join_link(room: Classroom) -> str:
    return f"{site()}/join" + (f"?code={room.roster.code}" if resources.needs_code() else "")


def teacher_link(room: Classroom) -> str:
    # On the teacher's own computer, the key need not cross the network.
    is_everywhere = resources.PUBLIC_URL not in os.environ and _listens_on() == "0.0.0.0"
    start = f"http://localhost:{st.get_option('server.port')}" if is_everywhere else site()
    return f"{start}/teach?key={room.roster.teacher_key}"


def site() -> str:
    name = _own_address() if _listens_on() == "0.0.0.0" else _listens_on()
    usual = f"http://{name}:{st.get_option('server.port')}"
    return os.environ.get(resources.PUBLIC_URL, usual).rstrip("/")


def _listens_on() -> str:
    return st.get_option("server.address")


@cache
def _own_address() -> str:
    """Connecting a UDP socket sends nothing. It only picks the network that would be used."""
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        try:
            probe.connect(("192.0.2.1", 9))  # an address that is reserved for examples
        except OSError:
            return socket.gethostname()
        return probe.getsockname()[0]
