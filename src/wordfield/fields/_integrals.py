"""The two-way integral for many pairs of words, by whichever route is quickest."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._workers import ranges
from ._planar import two_way_integrals
from ._shape import Floats, Shape

_EXACT_PAIRS = 1024  # up to this many are worked out in double precision
_WORTH_LOADING = 1 << 18  # NumPy does this many pairs in about the time that Numba takes to load


def integrals(
    shape: Shape,
    table: Floats,
    first: Any,
    second: Any,
    *,
    exact: bool = False,
    compiled: bool = False,
) -> NDArray[np.float64]:
    """sim of rows `first` and `second` of the table. The two index arrays are broadcast.

    The result is good to about 1e-5, or to double precision if it is small or must be `exact`.
    Many pairs go to the kernel; `compiled` sends it fewer too.
    """
    a, b = np.broadcast_arrays(np.asarray(first, np.int32), np.asarray(second, np.int32))
    exact = exact or a.size <= _EXACT_PAIRS
    if not exact and (compiled or a.size >= _WORTH_LOADING):
        from .kernels._integral import compiled_integrals

        return -shape.rest * compiled_integrals(shape, table, a, b)
    out = np.empty(a.size)
    for start, stop in ranges(a.size, 2048):
        rows = [
            table[side.flat[start:stop]].astype(float if exact else np.float32) for side in (a, b)
        ]
        out[start:stop] = two_way_integrals(shape, *rows)
    return -shape.rest * out.reshape(a.shape)
