"""The parts of the server that there is just one of."""

import os
from functools import cache

from playground.classroom.classroom import Classroom
from playground.limits import in_classroom
from playground.runs.worker_pool import WorkerPool

# `playground` passes its options on to the app in these environment variables.
CLUSTER = "PLAYGROUND_CLUSTER"
PUBLIC_URL = "PLAYGROUND_PUBLIC_URL"
NO_JOIN_CODE = "PLAYGROUND_NO_JOIN_CODE"
OPEN_BROWSER = "PLAYGROUND_OPEN_BROWSER"


@cache
def workshop() -> WorkerPool:
    return WorkerPool(os.environ.get(CLUSTER))


@cache
def room() -> Classroom | None:
    return Classroom(workshop()) if in_classroom() else None


def needs_code() -> bool:
    return NO_JOIN_CODE not in os.environ
