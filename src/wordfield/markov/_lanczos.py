"""Leading right singular vectors to the precision of a picture, in a fraction of ARPACK's time.

Block Lanczos reads the matrix once for a whole block of vectors, works in single precision,
and can start from the answer for a similar matrix.
"""

import numpy as np
from scipy.sparse import csr_array

from ._gram import WIDTH, Block, gram_times

_MOST_BLOCKS = 16
_TOLERANCE = 0.02  # of |G v - s^2 v| / s^2, for every vector
_NOISE = 0.01  # in the start, which could otherwise lack a direction altogether
_ROUNDING = 1e-5


def right_vectors(matrix: csr_array, guess: Block | None = None) -> Block:
    """V of `matrix` = U S V', largest first: WIDTH columns, zero where the rank has run out."""
    start = np.random.default_rng(0).random((matrix.shape[1], WIDTH), np.float32) - 0.5
    if guess is not None:
        start = guess + start * np.float32(_NOISE / np.sqrt(len(start)))
    # With G = A'A, `basis` spans G X, G^2 X, ... and `reduced` is G in that basis.
    basis = np.empty((_MOST_BLOCKS * WIDTH, len(start)), np.float32)
    reduced = np.zeros((len(basis), len(basis)), np.float32)
    block = _orthonormal(gram_times(matrix, start), 0.0)
    for size in range(WIDTH, len(basis) + 1, WIDTH):
        newest = slice(size - WIDTH, size)
        basis[newest] = block.T
        known, beyond = basis[:size], gram_times(matrix, block)
        overlap = known @ beyond
        reduced[newest, :size] = overlap.T
        beyond -= known.T @ overlap
        values, vectors = np.linalg.eigh(reduced[:size, :size])
        values, vectors = values[: -WIDTH - 1 : -1], vectors[:, : -WIDTH - 1 : -1]
        floor = _ROUNDING * values[0]
        residuals = np.linalg.norm(beyond @ vectors[newest], axis=0)
        if np.all(residuals <= _TOLERANCE * values + floor):
            break
        block = _orthonormal(beyond, floor)
        block -= known.T @ (known @ block)
    return known.T @ (vectors * (values > floor))


def _orthonormal(block: Block, floor: float) -> Block:
    """The same span. A direction that is only rounding error becomes a zero column."""
    wide = block.astype(np.float64)
    squares, directions = np.linalg.eigh(wide.T @ wide)
    real = squares > max(floor**2, 1e-12 * squares[-1])
    return (wide @ (directions * real / np.sqrt(np.where(real, squares, 1)))).astype(np.float32)
