"""Leading right singular vectors to the precision of a picture, in a fraction of ARPACK's time.

Block Lanczos reads the matrix once for a whole block of vectors, works in single precision,
and can start from the answer for a similar matrix.
"""

from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from ._blocks import WIDTH, Block, orthonormal, remove

_MOST_BLOCKS = 16
_TOLERANCE = 0.02  # of |G v - s^2 v| / s^2, for every vector
_NOISE = 0.01  # in the start, which could otherwise lack a direction altogether
_ROUNDING = 1e-5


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
    block = orthonormal(times(matrix, start, gram=True), 0.0)
    for size in range(WIDTH, len(basis) + 1, WIDTH):
        newest, recent = slice(size - WIDTH, size), slice(max(size - 2 * WIDTH, 0), size)
        basis[newest] = block.T
        beyond = times(matrix, block, gram=True)
        # But for rounding, only the last two blocks overlap the product.
        reduced[newest, recent] = remove(basis[recent], beyond).T
        values, vectors = np.linalg.eigh(reduced[:size, :size])
        values, vectors = values[: -WIDTH - 1 : -1], vectors[:, : -WIDTH - 1 : -1].copy()
        floor = _ROUNDING * values[0]
        squared_residuals = (vectors[newest] * (beyond.T @ beyond @ vectors[newest])).sum(axis=0)
        if np.all(squared_residuals <= (_TOLERANCE * values + floor) ** 2):
            break
        reduced[newest, :size] += remove(basis[:size], beyond).T
        block = orthonormal(beyond, floor)
    right = basis[:size].T @ (vectors * (values > floor))
    return times(matrix, right), right


def _plain_times(matrix: csr_array, block: Block, gram: bool = False) -> Block:
    return matrix.T @ (matrix @ block) if gram else matrix @ block


@lru_cache(1)
def _noise(rows: int) -> Block:
    return np.random.default_rng(0).random((rows, WIDTH), np.float32) - 0.5
