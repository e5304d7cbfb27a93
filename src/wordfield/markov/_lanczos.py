"""Leading right singular vectors to the precision of a picture, in a fraction of ARPACK's time.

Block Lanczos reads the matrix once for a whole block of vectors, works in single precision,
and can start from the answer for a similar matrix.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Block = NDArray[np.float32]

WIDTH = 32
_MOST_BLOCKS = 16
_TOLERANCE = 0.02  # of |G v - s^2 v| / s^2, for every vector
_NOISE = 0.01  # in the start, which could otherwise lack a direction altogether
_ROUNDING = 1e-5
_INDEPENDENT = 0.02  # columns at least this far from dependent need no double precision


def decompose(matrix: csr_array, guess: Block | None = None) -> tuple[Block, Block]:
    """U S and V of `matrix` = U S V': WIDTH columns, largest first, and zero past the rank.

    With no `guess` at V it uses no kernel, so that a first map waits for no compiling.
    """
    start, times = _noise(matrix.shape[1]), _plain_times
    if guess is not None:
        from ._gram import times

        start = guess + start * np.float32(_NOISE / np.sqrt(len(start)))
    # With G = A'A, the rows of `basis` span G X, G^2 X, ... and `reduced` is G in that basis.
    basis = np.empty((_MOST_BLOCKS * WIDTH, len(start)), np.float32)
    reduced = np.zeros((len(basis), len(basis)), np.float32)
    block = _orthonormal(times(matrix, start, gram=True), 0.0)
    for size in range(WIDTH, len(basis) + 1, WIDTH):
        newest, recent = slice(size - WIDTH, size), slice(max(size - 2 * WIDTH, 0), size)
        basis[newest] = block.T
        beyond = times(matrix, block, gram=True)
        # But for rounding, only the last two blocks overlap the product.
        reduced[newest, recent] = _remove(basis[recent], beyond).T
        values, vectors = np.linalg.eigh(reduced[:size, :size])
        values, vectors = values[: -WIDTH - 1 : -1], vectors[:, : -WIDTH - 1 : -1].copy()
        floor = _ROUNDING * values[0]
        squared_residuals = (vectors[newest] * (beyond.T @ beyond @ vectors[newest])).sum(axis=0)
        if np.all(squared_residuals <= (_TOLERANCE * values + floor) ** 2):
            break
        reduced[newest, :size] += _remove(basis[:size], beyond).T
        block = _orthonormal(beyond, floor)
    right = basis[:size].T @ (vectors * (values > floor))
    return times(matrix, right), right


def _plain_times(matrix: csr_array, block: Block, gram: bool = False) -> Block:
    return matrix.T @ (matrix @ block) if gram else matrix @ block


@lru_cache(1)
def _noise(rows: int) -> Block:
    return np.random.default_rng(0).random((rows, WIDTH), np.float32) - 0.5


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
            return block @ (directions / np.sqrt(squares) / lengths[:, None]).astype(np.float32)
    wide = block.astype(np.float64)
    squares, directions = np.linalg.eigh(wide.T @ wide)
    real = squares > max(floor**2, 1e-12 * squares[-1])
    return (wide @ (directions * real / np.sqrt(np.where(real, squares, 1)))).astype(np.float32)
