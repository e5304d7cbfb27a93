"""Counts of word pairs. They are whole numbers that add up across any split of the text."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .._compile import kernel
from .._progress import Progress, Report, silent
from .._workers import Workers, ranges

_SHARD_TOKENS = 2_000_000  # with weights that sum to under 500, a shard's counts fit 32 bits
_BUFFER = 1024


class _Shard(NamedTuple):
    """A stretch of text. Pairs begin in `ids[first:last]`; the rest is there as their context."""

    ids: NDArray[np.int32]
    first: int
    last: int
    bounds: NDArray[np.int64]  # where documents begin and end in ids


def count_pairs(
    ids: NDArray[np.int32],
    spans: NDArray[np.int64],
    n_words: int,
    weights: Sequence[int] | NDArray[np.integer],
    workers: Workers | None = None,
    *,
    both_ways: bool = False,
    rows: tuple[int, int] | None = None,
    n_contexts: int | None = None,
    progress: Report = silent,
) -> csr_array:
    """C[w, w'] = the sum over d of weights[d - 1] times how often w' stands d words after w.

    No pair leaves its span. Ids from `n_words` up keep their place in the text and are not
    counted. `both_ways` adds the words before w. `rows` keeps only a (start, stop) of the rows,
    and `n_contexts` only the first columns.
    """
    low, high = rows or (0, n_words)
    shape = (high - low, n_words if n_contexts is None else n_contexts)
    by_distance = np.asarray(weights, dtype=np.int64)
    count = partial(_count_shard, low=low, shape=shape, weights=by_distance, both_ways=both_ways)
    n_shards = len(ranges(int(np.diff(spans).sum()), _SHARD_TOKENS))
    # Sums of like size are added first, so no entry is copied more than log2(n_shards) times.
    sums: list[csr_array] = []
    with nullcontext(workers) if workers else Workers() as pool:
        for done, part in enumerate(pool.map(count, _shards(ids, spans, len(by_distance))), 1):
            while sums and sums[-1].nnz < 1.5 * part.nnz:
                part = _sum(sums.pop(), part)
            sums.append(part)
            progress(Progress("Counting", done, n_shards))
    total = sums.pop() if sums else csr_array(shape, dtype=np.int32)
    while sums:
        total = _sum(sums.pop(), total)
    return total


def _sum(a: csr_array, b: csr_array) -> csr_array:
    """Counts take four bytes each for as long as they fit."""
    if int(a.data.max(initial=0)) + int(b.data.max(initial=0)) > np.iinfo(np.int32).max:
        a = a.astype(np.int64)
    return a + b


def _shards(ids: NDArray[np.int32], spans: NDArray[np.int64], reach: int) -> Iterator[_Shard]:
    """Cut the spans, laid end to end, into shards that overlap by `reach` tokens."""
    edges = np.concatenate([[0], np.cumsum(spans[:, 1] - spans[:, 0])])
    for start, stop in ranges(int(edges[-1]), _SHARD_TOKENS):
        low, high = max(start - reach, 0), min(stop + reach, edges[-1])
        first, last = np.searchsorted(edges, low, "right") - 1, np.searchsorted(edges, high)
        bounds = np.clip(edges[first : last + 1], low, high)
        shifts = spans[first:last, 0] - edges[first:last]
        pieces = zip(bounds[:-1] + shifts, bounds[1:] + shifts, strict=True)
        text = np.concatenate([ids[a:b] for a, b in pieces], dtype=np.int32)
        yield _Shard(text, int(start - low), int(stop - low), bounds - low)


def _count_shard(
    shard: _Shard, low: int, shape: tuple[int, int], weights: NDArray[np.int64], both_ways: bool
) -> csr_array:
    room = min((shard.last - shard.first) * len(weights) * (1 + both_ways), shape[0] * shape[1])
    # Pages of these two that are never written take no memory.
    values, columns = np.empty(room, np.int32), np.empty(room, np.int32)
    rows = np.zeros(shape[0] + 1, np.int32)
    _count(*shard, low, weights, both_ways, shape[1], values, columns, rows)
    return csr_array((values[: rows[-1]], columns[: rows[-1]], rows), shape=shape)


@kernel()
def _count(
    ids: NDArray[np.int32],
    first: int,
    last: int,
    bounds: NDArray[np.int64],
    low: int,
    weights: NDArray[np.int64],
    both_ways: bool,
    n_contexts: int,
    values: NDArray[np.int32],
    columns: NDArray[np.int32],
    rows: NDArray[np.int32],
) -> None:
    """Visit one word's occurrences at a time, so that its row is summed in the cache."""
    n_words, reach = len(rows) - 1, len(weights)
    ends = np.zeros(n_words + 1, np.int64)
    for at in range(first, last):
        if 0 <= ids[at] - low < n_words:
            ends[ids[at] - low + 1] += 1
    for word in range(n_words):
        ends[word + 1] += ends[word]
    # For each occurrence, grouped by word: where it is, and how far it sees back and ahead.
    places = np.empty(ends[n_words], np.int64)
    for document in range(len(bounds) - 1):
        start, stop = bounds[document], bounds[document + 1]
        for at in range(max(start, first), min(stop, last)):
            word = ids[at] - low
            if 0 <= word < n_words:
                back = min(reach, at - start) if both_ways else 0
                places[ends[word]] = at << 16 | back << 8 | min(reach, stop - at - 1)
                ends[word] += 1

    row = np.zeros(n_contexts + 1, np.int32)  # the last cell takes what is not counted
    touched = np.zeros(n_contexts // 64 + 1, np.uint64)
    others, amounts = (
        np.empty(_BUFFER + 2 * reach, np.uint32),
        np.empty(_BUFFER + 2 * reach, np.int32),
    )
    filled = slot = 0
    for word in range(n_words):
        while slot < ends[word]:
            # Fetching many contexts before adding any lets the cache misses overlap.
            n = 0
            while slot < ends[word] and n < _BUFFER:
                at, back, ahead = places[slot] >> 16, places[slot] >> 8 & 255, places[slot] & 255
                for sign, far in ((-1, back), (1, ahead)):
                    for step in range(far):
                        others[np.uint64(n)] = min(
                            ids[np.uint64(at + sign * (step + 1))], n_contexts
                        )
                        amounts[np.uint64(n)] = weights[step]
                        n += 1
                slot += 1
            for i in range(n):
                other = np.uint64(others[i])
                row[other] += amounts[i]
                touched[other >> np.uint64(6)] |= np.uint64(1) << (other & np.uint64(63))
        # Reading the bits from the lowest up gives the columns in order, with no sort.
        for block in range(len(touched)):
            bits = touched[block]
            touched[block] = 0
            while bits:
                column = 64 * block + np.int64(trailing_zeros(bits))  # type: ignore[call-arg]
                bits &= bits - np.uint64(1)
                if column < n_contexts and row[column]:
                    values[filled], columns[filled] = row[column], column
                    filled += 1
                row[column] = 0
        rows[word + 1] = filled
