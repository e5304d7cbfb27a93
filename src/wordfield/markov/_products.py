"""A X and A' (A X) for a sparse A in single precision, each in one pass for 32 columns of X."""

from functools import reduce
from itertools import pairwise
from operator import iadd
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from .. import _lanes
from .._compile import aligned_zeros, kernel
from .._lanes import LANES, Memory, emitted
from .._workers import Workers, ranges
from ._svd import WIDTH, Block

_ENTRIES_A_COLUMN = 100  # in a piece of work, which adds up a product of its own
_ROWS, _ENTRIES = 512, 100  # a tile has so many rows, and about so many entries of each
_VECTORS = WIDTH // LANES


def multiply(matrix: csr_array, dense: Block, workers: Workers | None = None) -> Block:
    """`matrix @ dense`"""
    out = np.empty((matrix.shape[0], dense.shape[1]), np.float32)

    def columns(piece: tuple[int, int]) -> None:
        image, block = aligned_zeros(len(out), WIDTH), _aligned(dense[:, slice(*piece)])
        _products(matrix.indptr, matrix.indices, matrix.data, block, image, image[:0])
        out[:, slice(*piece)] = image[:, : piece[1] - piece[0]]

    list((workers.map if workers else map)(columns, ranges(dense.shape[1], WIDTH)))
    return out


def gram(matrix: csr_array, block: Block, workers: Workers | None = None) -> Block:
    """`matrix.T @ (matrix @ block)`. The pieces of work do not depend on the threads."""
    block, size = _aligned(block), max(_ENTRIES_A_COLUMN * len(block), 1 << 19)
    cuts = [0, *matrix.indptr.searchsorted(range(size, matrix.nnz, size)).tolist(), matrix.shape[0]]

    def rows(piece: tuple[int, int]) -> Block:
        starts = matrix.indptr[piece[0] : piece[1] + 1]
        image, back = aligned_zeros(len(starts), WIDTH), aligned_zeros(len(block), WIDTH)
        _products(starts, matrix.indices, matrix.data, block, image, back)
        return back

    return reduce(iadd, (workers.map if workers else map)(rows, pairwise(cuts)))


def _aligned(block: Block) -> Block:
    source = aligned_zeros(len(block), WIDTH)
    source[:, : block.shape[1]] = block
    return source


@kernel(_lanes)
def _products(
    starts: Any, columns: Any, values: Block, block: Block, image: Block, back: Block
) -> None:
    """image += A block; and back += A' image, unless `back` is empty.

    Like parts of neighbouring rows have like columns. So a tile of them needs few rows of `block`,
    which stay in the cache.
    """
    for low in range(0, len(starts) - 1, _ROWS):
        high = min(low + _ROWS, len(starts) - 1)
        parts = 1 + (starts[high] - starts[low]) // (_ROWS * _ENTRIES)
        for turn in range(2 * parts if len(back) else parts):
            for row in range(low, high):
                size, part = starts[row + 1] - starts[row], turn % parts
                first = starts[row] + size * part // parts
                last = starts[row] + size * (part + 1) // parts
                if turn < parts:
                    _gather((image, row, block, columns, values, first, last))
                else:
                    _scatter((image, row, back, columns, values, first, last))


@emitted
def _gather(
    image: Memory,
    row: Any,
    block: Memory,
    columns: Any,
    values: Memory,
    *span: Any,
) -> None:
    own, total = image.at(row, _VECTORS), image.temporary(_VECTORS)
    total.write(own.read(_VECTORS))
    with image.loop(*span) as at:
        _add(total, values.everywhere(at), block.at(columns(at), _VECTORS).read(_VECTORS))
    own.write(total.read(_VECTORS))


@emitted
def _scatter(
    image: Memory, row: Any, back: Memory, columns: Any, values: Memory, *span: Any
) -> None:
    own = image.at(row, _VECTORS).read(_VECTORS)
    with image.loop(*span) as at:
        _add(back.at(columns(at), _VECTORS), values.everywhere(at), own)


def _add(target: Memory, scale: _lanes.Lanes, row: list[_lanes.Lanes]) -> None:
    target.write([target[i] + scale * part for i, part in enumerate(row)])
