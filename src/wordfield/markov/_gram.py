"""A X and A' (A X) for a sparse A and a block X of 32 columns, in one pass over A."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .._compile import kernel
from ._blocks import WIDTH, Block

_ROW = ir.VectorType(ir.FloatType(), WIDTH)


def times(matrix: csr_array, block: Block, gram: bool = False) -> Block:
    """`matrix @ block`, or with `gram` `matrix.T @ (matrix @ block)`, for a float32 matrix."""
    source, product = _aligned_zeros(len(block)), _aligned_zeros(matrix.shape[gram])
    source[:] = block
    _add_rows(matrix.indptr, matrix.indices, matrix.data, source, product, gram)
    return product


def _aligned_zeros(rows: int) -> Block:
    """Zeros whose rows begin on cache lines."""
    room = np.zeros(rows * WIDTH + 16, np.float32)
    skip = -room.ctypes.data % 64 // 4
    return room[skip : skip + rows * WIDTH].reshape(rows, WIDTH)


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
            term = builder.fmul(
                builder.shuffle_vector(lane, lane, zeros), builder.load(source, align=4)
            )
            builder.store(builder.fadd(builder.load(target, align=4), term), target, align=4)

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
