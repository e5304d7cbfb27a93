"""The two-way integral for many pairs of words, by whichever route is quickest."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._workers import ranges
from ._planar import two_way_integrals
from ._shape import Floats, Shape

_EXACT_PAIRS = 1024  # up to this many are worked out in double precision

# NumPy does this many pairs in about the time that Numba takes to load. So a process that
# asks a question or two never waits for Numba, and one that asks many gets the kernel.
_pairs_left_to_numpy = 300_000


def expect_many() -> None:
    """Use the kernel from now on. A server would otherwise stall for it in mid-use."""
    global _pairs_left_to_numpy
    _pairs_left_to_numpy = 0


def integrals(
    shape: Shape, table: Floats, first: Any, second: Any, *, exact: bool = False
) -> NDArray[np.float64]:
    """sim of rows `first` and `second` of the table. The two index arrays are broadcast.

    The result is good to about 1e-5, or to double precision if it is small or must be `exact`.
    """
    global _pairs_left_to_numpy
    a, b = np.broadcast_arrays(np.asarray(first, np.int32), np.asarray(second, np.int32))
    exact = exact or a.size <= _EXACT_PAIRS
    if not exact:
        _pairs_left_to_numpy -= a.size
        if _pairs_left_to_numpy < 0:
            from ._integral_kernel import compiled_integrals

            return compiled_integrals(shape, table, a, b)
    out = np.empty(a.size)
    for start, stop in ranges(a.size, 2048):
        rows = [
            table[side.flat[start:stop]].astype(float if exact else np.float32) for side in (a, b)
        ]
        out[start:stop] = two_way_integrals(shape, *rows)
    return out.reshape(a.shape)
