"""The truncated SVD of a sparse matrix, for the map, the chain's coordinates and the vectors.

Block Lanczos reads the matrix once for a whole block of vectors, works in the matrix's own
precision, and can start from the answer for a similar matrix.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Block = NDArray[np.floating[Any]]

WIDTH = 32
_MOST_BLOCKS = 200
_NOISE = 0.01  # in the start, which could otherwise lack a direction altogether
_ROUNDING = 100  # times the precision's epsilon
_INDEPENDENT = 0.02  # columns at least this far from dependent need no double precision


def truncated_svd(
    matrix: csr_array,
    rank: int,
    tolerance: float,
    *,
    width: int = WIDTH,
    guess: Block | None = None,
    gram: Callable[[csr_array, Block], Block] = lambda matrix, block: matrix.T @ (matrix @ block),
) -> tuple[Block, Block]:
    """S and V of A = U S V': `rank` of each, largest first, and zero past the matrix's own rank.

    With G = A'A, every |G v - s^2 v| is within `tolerance` of s^2. Of equal values, `width` are
    sure to be found. `gram` gives G times a block, and by default needs no compiling.
    """
    start = _noise(matrix.shape[1], width).astype(matrix.dtype, copy=False)
    if guess is not None:
        start = guess + start * (_NOISE / len(start) ** 0.5)
    # The rows of `basis` span G X, G^2 X, ... and `reduced` is G in that basis.
    kept = rank + WIDTH
    basis = np.empty((kept + max(2 * rank, 8 * WIDTH, 4 * width), len(start)), start.dtype)
    reduced = np.zeros((len(basis), len(basis)), start.dtype)
    block, floor, recent, size = _orthonormal(gram(matrix, start), 0.0), 0.0, 0, 0
    for _ in range(_MOST_BLOCKS + 2 * rank // width):
        newest, size = slice(size, size + width), size + width
        basis[newest] = block.T
        beyond = gram(matrix, block)
        # But for rounding, only the last two blocks overlap the product.
        reduced[newest, recent:size] = _remove(basis[recent:size], beyond).T
        floor = _ROUNDING * np.finfo(start.dtype).eps * reduced.diagonal().max()
        if size >= 2 * rank - width:
            values, vectors = np.linalg.eigh(reduced[:size, :size])
            values, vectors = values[: -kept - 1 : -1], vectors[:, : -kept - 1 : -1].copy()
            last = vectors[newest, :rank]
            squared_residuals = (last * (beyond.T @ beyond @ last)).sum(axis=0)
            if np.all(squared_residuals <= (tolerance * values[:rank] + floor) ** 2):
                break
        reduced[newest, :size] += _remove(basis[:size], beyond).T
        block, recent = _orthonormal(beyond, floor), newest.start
        if size + width > len(basis):  # Start again from the best vectors so far.
            basis[:kept], reduced[:] = vectors.T @ basis[:size], 0
            reduced[:kept, :kept], vectors = np.diag(values), np.eye(kept, dtype=start.dtype)
            recent, size = 0, kept
    real = values[:rank] > floor
    right = basis[:size].T @ (vectors[:, :rank] * real)
    return np.sqrt(values[:rank] * real), right * signs(right)


def signs(columns: Block) -> Block:
    """For each column, the sign that makes its largest entry positive."""
    return np.where(columns.max(axis=0) >= -columns.min(axis=0), 1, -1).astype(columns.dtype)


def _remove(basis: Block, block: Block) -> Block:
    """Take from `block` what the rows of `basis` span, and give its coordinates in them."""
    overlap = basis @ block
    block -= basis.T @ overlap
    return overlap


def _orthonormal(block: Block, floor: float) -> Block:
    """A basis of the columns. A direction that is only rounding error is a zero in it."""
    products = (block.T @ block).astype(np.float64)
    lengths = np.sqrt(products.diagonal())
    if lengths.min() > 10 * floor:
        squares, directions = np.linalg.eigh(products / np.outer(lengths, lengths))
        if squares[0] > _INDEPENDENT:
            return block @ (directions / np.sqrt(squares) / lengths[:, None]).astype(block.dtype)
    if block.dtype == np.float64:
        axes, lengths, _ = np.linalg.svd(np.pad(block, ((0, len(lengths)), (0, 0))), False)
        return axes[: len(block)] * (lengths > max(floor, 1e-14 * lengths[0]))
    wide = block.astype(np.float64)
    squares, directions = np.linalg.eigh(wide.T @ wide)
    real = squares > max(floor**2, 1e-12 * squares[-1])
    return (wide @ (directions * real / np.sqrt(np.where(real, squares, 1)))).astype(np.float32)


@lru_cache(1)
def _noise(rows: int, width: int) -> Block:
    return np.random.default_rng(0).random((rows, width), np.float32) - 0.5
