"""What there is just one of in a server: its workers, its class, and each person's state."""

import os
import threading
from functools import cache

from playground import paths
from playground.classroom.classroom import Classroom
from playground.errors import PlaygroundError
from playground.limits import in_classroom
from playground.runs.account import Account
from playground.runs.worker_pool import WorkerPool
from playground.ui.state import storage
from playground.ui.state.user_state import UserState

# `playground` passes its options on to the app in these environment variables.
CLUSTER = "PLAYGROUND_CLUSTER"
PUBLIC_URL = "PLAYGROUND_PUBLIC_URL"
NO_JOIN_CODE = "PLAYGROUND_NO_JOIN_CODE"
OPEN_BROWSER = "PLAYGROUND_OPEN_BROWSER"
COOKIE = "playground-key"

states: dict[str, UserState] = {}  # by member; outside a class there is one, under ""
_loading = threading.Lock()


@cache
def workers() -> WorkerPool:
    return WorkerPool(os.environ.get(CLUSTER))


@cache
def classroom() -> Classroom | None:
    return Classroom(workers()) if in_classroom() else None


def needs_code() -> bool:
    return NO_JOIN_CODE not in os.environ


def state_for(key: str) -> UserState:
    """Of whoever's browser holds this key. Outside a class, every browser shares one."""
    room = classroom()
    member = room.member(key) if room else None
    if room and member is None:
        raise PlaygroundError("You are no longer in this class. Reload the page to join again.")
    id = member.id if member else ""
    if known := states.get(id):  # without waiting while someone else's is read from disk
        return known
    with _loading:
        if id not in states:
            own = room.account(member) if room and member else Account(workers(), paths.folder())
            states[id] = storage.load(own, member)
        return states[id]
