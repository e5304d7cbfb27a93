"""The compiled two-way integral."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ... import _lanes
from ..._compile import aligned_zeros, kernel
from ..._lanes import LANES
from ..._workers import Workers, ranges
from .._shape import Floats, Shape
from . import _blocks, _formulas
from ._blocks import constants, gather, padded, two_way_integral

Ids = NDArray[np.int32]


def compiled_integrals(
    shape: Shape, table: Floats, a: Ids, b: Ids, threads: int | None = None
) -> NDArray[np.float64]:
    """sim of rows a and b of the table, which are index arrays that are broadcast."""
    a, b = np.broadcast_arrays(a, b)
    rows, out = padded(shape, table), np.empty(a.size)

    def work(piece: tuple[int, int]) -> None:
        start, stop = piece
        blocks = -(-(stop - start) // LANES)
        first, second = (np.resize(side.flat[start:stop], (blocks, LANES)) for side in (a, b))
        sims, scratch = aligned_zeros(blocks, LANES), aligned_zeros(2, rows.shape[1], LANES)
        _integrals(rows, first, second, sims, scratch, *constants(shape))
        out[start:stop] = sims.ravel()[: stop - start]

    with Workers(threads) as workers:
        workers.run(work, ranges(len(out), 1 << 15))
    return out.reshape(a.shape)


@kernel(_blocks, _formulas, _lanes)
def _integrals(
    table: Floats, a: Ids, b: Ids, out: Floats, blocks: Floats, d: Any, n: Any, k: Any
) -> None:
    for i in range(len(out)):
        gather((blocks[0], table, a[i], d, n, k))
        gather((blocks[1], table, b[i], d, n, k))
        two_way_integral((out[i], blocks[0], blocks[1], d, n, k))
