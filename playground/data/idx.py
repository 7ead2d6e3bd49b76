from typing import IO, Any

import numpy as np

UNSIGNED_BYTES = b"\x00\x00\x08"


def read_header(file: IO[bytes] | Any) -> tuple[int, ...]:
    """The shape of the array in an IDX file, the format that MNIST was published in."""
    start = file.read(4)
    if len(start) < 4 or start[:3] != UNSIGNED_BYTES:
        raise ValueError("not an IDX file of bytes")
    return tuple(np.frombuffer(file.read(4 * start[3]), ">u4").tolist())
