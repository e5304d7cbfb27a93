"""A randomised SVD of a sparse matrix (Halko, Martinsson and Tropp, 2011), on threads."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .._compile import kernel
from .._workers import Workers, ranges

Floats = NDArray[np.float32]

_EXTRA_COLUMNS = 31
_ROUNDS = 3


def right_singular(matrix: csr_array, rank: int, workers: Workers) -> tuple[Floats, Floats]:
    """Up to `rank` singular values, largest first, and right singular vectors as columns.

    The start is fixed and each vector's largest entry is positive, so the result is repeatable.
    """
    transposed = matrix.T.tocsr()
    width = min(rank + _EXTRA_COLUMNS, *matrix.shape)
    left = np.random.default_rng(0).standard_normal((matrix.shape[0], width), np.float32)
    for _ in range(_ROUNDS):
        right = multiply(transposed, left, workers)
        lengths, turn = _principal_axes(right)
        right = right @ (turn / lengths)
        left = multiply(matrix, right, workers)
    values, turn = _principal_axes(left)
    right = right @ turn[:, :rank]
    signs = np.sign(right[np.abs(right).argmax(axis=0), np.arange(right.shape[1])])
    return values[:rank], right * signs


def _principal_axes(tall: Floats) -> tuple[Floats, Floats]:
    """Singular values and right vectors of a tall matrix, less those lost in rounding."""
    precise = tall.astype(np.float64)
    squares, axes = np.linalg.eigh(precise.T @ precise)
    kept = np.flatnonzero(squares > 1e-11 * squares.max(initial=0))[::-1]
    return np.sqrt(squares[kept]).astype(np.float32), axes[:, kept].astype(np.float32)


def multiply(matrix: csr_array, dense: Floats, workers: Workers) -> Floats:
    """matrix @ dense, in single precision."""
    dense = np.ascontiguousarray(dense, np.float32)
    out = np.zeros((matrix.shape[0], dense.shape[1]), np.float32)
    parts = matrix.indptr, matrix.indices, matrix.data
    workers.run(lambda rows: _multiply(*parts, dense, out, *rows), ranges(len(out), 512))
    return out


@kernel(fastmath={"contract"})
def _multiply(
    rows: NDArray[np.int32],
    columns: NDArray[np.int32],
    values: Floats,
    dense: Floats,
    out: Floats,
    start: int,
    stop: int,
) -> None:
    """Take the columns in bands, so that the rows of `dense` in use stay in the cache."""
    band = 512
    cursors = rows[start:stop].copy()
    for edge in range(band, len(dense) + band, band):
        for row in range(start, stop):
            at, end = cursors[row - start], rows[row + 1]
            while at + 3 < end and columns[at + 3] < edge:
                a, b = np.uint32(columns[at]), np.uint32(columns[at + 1])
                c, d = np.uint32(columns[at + 2]), np.uint32(columns[at + 3])
                p, q, r, s = values[at], values[at + 1], values[at + 2], values[at + 3]
                for i in range(out.shape[1]):
                    out[row, i] += (
                        p * dense[a, i] + q * dense[b, i] + r * dense[c, i] + s * dense[d, i]
                    )
                at += 4
            cursors[row - start] = at
    for row in range(start, stop):
        for at in range(cursors[row - start], rows[row + 1]):
            a, p = np.uint32(columns[at]), values[at]
            for i in range(out.shape[1]):
                out[row, i] += p * dense[a, i]
