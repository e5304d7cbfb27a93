"""Leading right singular vectors to the precision of a picture, in a fraction of ARPACK's time.

Block Lanczos reads the matrix once for a whole block of vectors, works in single precision,
and can start from the answer for a similar matrix.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh
from scipy.sparse import csr_array

Block = NDArray[np.float32]

WIDTH = 32
_MOST_BLOCKS = 16
_TOLERANCE = 0.02  # of |G v - s^2 v| / s^2, for every vector
_NOISE = 0.01  # in the start, which could otherwise lack a direction altogether
_ROUNDING = 1e-5


def decompose(matrix: csr_array, guess: Block | None = None) -> tuple[Block, Block]:
    """U S and V of `matrix` = U S V': WIDTH columns, largest first, and zero past the rank.

    With no `guess` at V it uses no kernel, so that a first map waits for no compiling.
    """
    start = np.random.default_rng(0).random((matrix.shape[1], WIDTH), np.float32) - 0.5
    times = _plain_times
    if guess is not None:
        from ._gram import times

        start = guess + start * np.float32(_NOISE / np.sqrt(len(start)))
    # With G = A'A, the rows of `basis` span G X, G^2 X, ... and `reduced` is G in that basis.
    basis = np.empty((_MOST_BLOCKS * WIDTH, len(start)), np.float32)
    reduced = np.zeros((len(basis), len(basis)), np.float32)
    block, _ = _orthonormal(times(matrix, start, gram=True), 0.0)
    for size in range(WIDTH, len(basis) + 1, WIDTH):
        newest, recent = slice(size - WIDTH, size), slice(max(size - 2 * WIDTH, 0), size)
        basis[newest] = block.T
        beyond = times(matrix, block, gram=True)
        # But for rounding, only the last two blocks overlap the product.
        for known in (recent, slice(size)):
            overlap = basis[known] @ beyond
            reduced[newest, known] += overlap.T
            beyond -= basis[known].T @ overlap
        values, vectors = eigh(reduced[:size, :size], subset_by_index=(size - WIDTH, size - 1))
        values, vectors = values[::-1], vectors[:, ::-1].copy()
        floor = _ROUNDING * values[0]
        block, factor = _orthonormal(beyond, floor)
        residuals = np.linalg.norm(factor @ vectors[newest], axis=0)
        if np.all(residuals <= _TOLERANCE * values + floor):
            break
    right = basis[:size].T @ (vectors * (values > floor))
    return times(matrix, right), right


def _plain_times(matrix: csr_array, block: Block, gram: bool = False) -> Block:
    return matrix.T @ (matrix @ block) if gram else matrix @ block


def _orthonormal(block: Block, floor: float) -> tuple[Block, Block]:
    """Q and R with `block` = Q R. A direction that is only rounding error is a zero in Q."""
    wide = block.astype(np.float64)
    squares, directions = eigh(wide.T @ wide)
    real = squares > max(floor**2, 1e-12 * squares[-1])
    lengths = np.sqrt(np.where(real, squares, 1))
    q, r = wide @ (directions * real / lengths), (directions * real * lengths).T
    return q.astype(np.float32), r.astype(np.float32)
