"""A X and A' (A X) for a sparse A in single precision, each in one pass for 32 columns of X."""

from functools import reduce
from itertools import pairwise
from operator import iadd
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .._compile import aligned_zeros, kernel
from .._workers import Workers, ranges
from ._svd import WIDTH, Block

_ENTRIES_A_COLUMN = 100  # in a piece of work, which adds up a product of its own
_ROW = ir.VectorType(ir.FloatType(), WIDTH)


def multiply(matrix: csr_array, dense: Block, workers: Workers | None = None) -> Block:
    """`matrix @ dense`"""
    out = np.empty((matrix.shape[0], dense.shape[1]), np.float32)

    def columns(piece: tuple[int, int]) -> None:
        part = _product(matrix, _aligned(dense[:, slice(*piece)]), (0, len(out)), False)
        out[:, slice(*piece)] = part[:, : piece[1] - piece[0]]

    list((workers.map if workers else map)(columns, ranges(dense.shape[1], WIDTH)))
    return out


def gram(matrix: csr_array, block: Block, workers: Workers | None = None) -> Block:
    """`matrix.T @ (matrix @ block)`. The pieces of work do not depend on the threads."""
    source, size = _aligned(block), max(_ENTRIES_A_COLUMN * len(block), 1 << 19)
    cuts = [0, *matrix.indptr.searchsorted(range(size, matrix.nnz, size)).tolist(), matrix.shape[0]]
    run = workers.map if workers else map
    parts = run(lambda rows: _product(matrix, source, rows, True), pairwise(cuts))
    return reduce(iadd, parts)


def _aligned(block: Block) -> Block:
    source = aligned_zeros(len(block), WIDTH)
    source[:, : block.shape[1]] = block
    return source


def _product(matrix: csr_array, source: Block, rows: tuple[int, int], gram: bool) -> Block:
    product, starts = aligned_zeros(matrix.shape[gram], WIDTH), matrix.indptr[rows[0] : rows[1] + 1]
    _add_rows(starts, matrix.indices, matrix.data, source, product, gram)
    return product


@intrinsic
def _add_row(_: Any, first: Any, last: Any, arrays: Any, own: Any) -> Any:
    """For the row a that `first` and `last` bound, product[own] = a block.

    With `own` negative, product += a' (a block).

    Written for LLVM, which keeps the 32 sums in vector registers. Numba's own loop is scalar.
    """

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> None:
        columns, values, block, product = (
            context.make_array(kind)(context, builder, array).data
            for kind, array in zip(arrays, cgutils.unpack_tuple(builder, given[2]), strict=True)
        )

        def add_scaled(at: Any, source: Any, target: Any) -> None:
            scale = builder.load(builder.gep(values, [at]))
            lane = builder.insert_element(ir.Constant(_ROW, None), scale, ir.IntType(32)(0))
            zeros = ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), None)
            scales, fused = builder.shuffle_vector(lane, lane, zeros), ("contract",)
            term = builder.fmul(scales, builder.load(source, align=4), flags=fused)
            total = builder.fadd(builder.load(target, align=4), term, flags=fused)
            builder.store(total, target, align=4)

        def row(array: Any, at: Any) -> Any:
            column = builder.load(builder.gep(columns, [at]))
            return builder.gep(builder.bitcast(array, _ROW.as_pointer()), [column])

        image = cgutils.alloca_once_value(builder, ir.Constant(_ROW, None))
        entries = (builder, given[0], given[1], given[0].type(1))
        with cgutils.for_range_slice(*entries) as (at, _):
            add_scaled(at, row(block, at), image)
        with builder.if_else(cgutils.is_neg_int(builder, given[3])) as (gram, plain):
            with gram, cgutils.for_range_slice(*entries) as (at, _):
                add_scaled(at, image, row(product, at))
            with plain:
                target = builder.gep(builder.bitcast(product, _ROW.as_pointer()), [given[3]])
                builder.store(builder.load(image), target, align=4)

    return types.void(types.intp, types.intp, arrays, types.intp), generate


@kernel()
def _add_rows(
    starts: NDArray[np.int32],
    columns: NDArray[np.int32],
    values: Block,
    block: Block,
    product: Block,
    gram: bool,
) -> None:
    arrays = columns, values, block, product
    for row in range(len(starts) - 1):
        _add_row(starts[row], starts[row + 1], arrays, -1 if gram else row)  # type: ignore[call-arg]
