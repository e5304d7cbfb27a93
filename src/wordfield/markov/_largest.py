"""The few largest entries of each row of a table, found in one pass over it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .._compile import kernel

TopEntries = tuple[NDArray[np.intp], NDArray[np.float64]]  # columns, -1 for none, and their values

_RUN = 64


def largest(rows: csr_array | NDArray[np.float32], topn: int) -> TopEntries:
    """Largest first, and of equal values the first column. Minus infinity is no entry."""
    if isinstance(rows, np.ndarray):
        values, columns = rows.ravel(), np.zeros(0, np.int32)
        starts = np.arange(len(rows) + 1) * rows.shape[1]
    else:
        values, columns = rows.data.astype(np.float32), rows.indices.astype(np.int32)
        starts = rows.indptr.astype(np.intp)
    shape = len(starts) - 1, topn
    best, tops = np.full(shape, -1), np.full(shape, -np.inf, np.float32)
    if topn:
        _keep_largest(values, columns, starts, best, tops)
    return best, np.where(best < 0, 0.0, tops.astype(float))


@kernel()
def _keep_largest(
    values: NDArray[np.float32],
    columns: NDArray[np.int32],
    starts: NDArray[np.intp],
    best: NDArray[Any],
    tops: NDArray[np.float32],
) -> None:
    last = best.shape[1] - 1
    for row in range(len(starts) - 1):
        for run in range(starts[row], starts[row + 1], _RUN):
            stop, least, contenders = min(run + _RUN, starts[row + 1]), tops[row, last], 0
            # This loop has no branch, so it runs in vector registers, and it rules out most runs.
            piece = values[run:stop]
            for at in range(len(piece)):
                contenders += piece[at] >= least
            for at in range(run, stop if contenders else run):
                if values[at] < tops[row, last] or values[at] == -np.inf:
                    continue
                column, slot = columns[at] if len(columns) else at - starts[row], last + 1
                while slot and (
                    values[at] > tops[row, slot - 1]
                    or (values[at] == tops[row, slot - 1] and column < best[row, slot - 1])
                ):
                    slot -= 1
                    if slot < last:
                        tops[row, slot + 1], best[row, slot + 1] = tops[row, slot], best[row, slot]
                if slot <= last:
                    tops[row, slot], best[row, slot] = values[at], column
