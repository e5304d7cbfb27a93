"""Blocks of vectors in single precision, and how they are made orthogonal."""

import numpy as np
from numpy.typing import NDArray

Block = NDArray[np.float32]

WIDTH = 32
_INDEPENDENT = 0.02  # columns at least this far from dependent need no double precision


def remove(basis: Block, block: Block) -> Block:
    """Take from `block` what the rows of `basis` span, and give its coordinates in them."""
    overlap = basis @ block
    block -= basis.T @ overlap
    return overlap


def orthonormal(block: Block, floor: float) -> Block:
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
