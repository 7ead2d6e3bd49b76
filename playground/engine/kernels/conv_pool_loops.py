"""A convolution and its max pooling, forwards and backwards, as loops that Numba compiles.

A patch is the part of an image under a filter. With one patch in each row of a matrix, the
convolution is a matrix product. A few images are done at a time, so that they stay in the cache.

Each array of samples has one flat row for each. A corner is a place within a pooling square, and
`starts[corner, square, y]` is where in an image's row that patch's line `y` starts.
"""

import numba
import numpy as np
from numpy import ndarray

ROWS_AT_A_TIME = 256
unsigned = np.uint64  # as an index, it spares Numba the check for Python's negative ones
compiled = numba.njit(cache=True, nogil=True, fastmath={"contract"})
inlined = numba.njit(inline="always")


@compiled
def forward(
    images: ndarray, pooled: ndarray, winners: ndarray, weights: ndarray, starts: ndarray, line: int
) -> None:
    """Fill in each square's largest sum, and the corner that it was in."""
    corners, squares, _ = starts.shape
    group, patches = _room_for_patches(starts, len(weights))
    sums = np.empty((len(patches), weights.shape[1]), np.float32)
    by_image = sums.reshape(group, corners, -1)
    for first in range(0, len(images), group):
        count = _cut_patches(images[first : first + group], patches, starts, line)
        np.dot(patches[:count], weights, sums[:count])
        for n in range(count // (corners * squares)):
            best, winner = pooled[first + n], winners[first + n]
            for i in range(len(best)):
                best[i], winner[i] = by_image[n, 0, i], 0
            for corner in range(1, corners):
                for i in range(len(best)):
                    # Without an `if`, so that the processor can do eight at once.
                    value, record = by_image[n, corner, i], best[i]
                    best[i] = max(record, value)
                    winner[i] += np.uint8(value > record) * (np.uint8(corner) - winner[i])


@compiled
def backward(
    images: ndarray,
    winners: ndarray,
    incoming: ndarray,
    for_images: ndarray,
    filters: ndarray,
    starts: ndarray,
    line: int,
) -> ndarray:
    """Returns the filters' gradient, and fills in the images' unless `for_images` is empty."""
    (corners, squares, _), filter_count = starts.shape, len(filters)
    patches = _room_for_patches(starts, filters.shape[1])[1][: corners * squares]
    for_filters, for_patches = np.zeros_like(filters), np.empty_like(patches)
    # Lists of terms, each a row's number and how much of it to add. One list for each corner.
    rows = np.zeros((corners, max(squares, filter_count) + 4), np.uint32)
    amounts, lengths = np.zeros(rows.shape, np.float32), np.zeros(corners, np.uint64)
    for n in range(len(images)):
        winner, gradient = winners[n].reshape(squares, -1), incoming[n].reshape(squares, -1)
        # A filter's gradient is made of the patches where it won.
        _cut_patches(images[n : n + 1], patches, starts, line)
        for f in range(filter_count):
            length = unsigned(0)
            for square in range(squares):
                rows[0, length] = winner[square, f] * squares + square
                amounts[0, length] = gradient[square, f]
                length += unsigned(gradient[square, f] != 0)  # a zero is overwritten by the next
            _add_terms(for_filters, f, patches, rows, amounts, 0, length)
        if not for_images.size:
            continue
        # A patch's gradient is made of the filters that won there.
        for_images[n].fill(0)
        for_patches.fill(0)
        for square in range(squares):
            lengths.fill(0)
            for f in range(filter_count):
                won, amount = winner[square, f], gradient[square, f]
                rows[won, lengths[won]], amounts[won, lengths[won]] = f, amount
                lengths[won] += unsigned(amount != 0)
            for corner in range(corners):
                patch = corner * squares + square
                _add_terms(for_patches, patch, filters, rows, amounts, corner, lengths[corner])
        _add_patches(for_images[n], for_patches, starts, line)
    return for_filters


@compiled
def _room_for_patches(starts: ndarray, length: int) -> tuple[int, ndarray]:
    per_image = starts.shape[0] * starts.shape[1]
    group = max(1, ROWS_AT_A_TIME // per_image)
    patches = np.zeros((group * per_image, length), np.float32)
    for row in range(len(patches)):
        patches[row, -1] = 1  # a bias is a weight whose input is always 1
    return group, patches


@compiled
def _cut_patches(images: ndarray, patches: ndarray, starts: ndarray, line: int) -> int:
    row = 0
    for n, corner, square in np.ndindex(len(images), starts.shape[0], starts.shape[1]):
        for y in range(starts.shape[2]):
            there, here = unsigned(starts[corner, square, y]), unsigned(y * line)
            for i in range(unsigned(line)):
                patches[row, here + i] = images[n, there + i]
        row += 1
    return row


@compiled
def _add_patches(image: ndarray, patches: ndarray, starts: ndarray, line: int) -> None:
    for row, (corner, square) in enumerate(np.ndindex(starts.shape[:2])):
        for y in range(starts.shape[2]):
            there, here = unsigned(starts[corner, square, y]), unsigned(y * line)
            for i in range(unsigned(line)):
                image[there + i] += patches[row, here + i]


@inlined
def _add_terms(
    sums: ndarray,
    to: int,
    matrix: ndarray,
    rows: ndarray,
    amounts: ndarray,
    n: int,
    length: unsigned,
) -> None:
    """Add the terms of list `n` to `sums[to]`, four at a time, which saves trips to memory."""
    for spare in range(np.int64(length), np.int64(length) + 3):
        rows[n, spare], amounts[n, spare] = 0, 0
    for at in range(0, np.int64(length), 4):
        a, b, c, d = amounts[n, at], amounts[n, at + 1], amounts[n, at + 2], amounts[n, at + 3]
        p, q, r, s = rows[n, at], rows[n, at + 1], rows[n, at + 2], rows[n, at + 3]
        for i in range(matrix.shape[1]):
            sums[to, i] += a * matrix[p, i] + b * matrix[q, i] + c * matrix[r, i] + d * matrix[s, i]


# Compile now, for arrays of any size. That takes seconds, once; then Numba keeps the machine code.
_floats, _bytes, _patches = numba.f4[:, ::1], numba.u1[:, ::1], (numba.i8[:, :, ::1], numba.i8)
forward.compile((_floats, _floats, _bytes, _floats, *_patches))
backward.compile((_floats, _bytes, _floats, _floats, _floats, *_patches))
