"""Counts of word pairs. They are whole numbers that add up across any split of the text."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .._compile import kernel
from .._progress import Progress, Report, silent
from .._workers import Workers, ranges

Ints = NDArray[np.int32]

_SHARD_TOKENS = 4_000_000  # with weights that sum to under 500, a shard's counts fit 32 bits
_BATCH = 32


class _TextShard(NamedTuple):
    """A stretch of text. Pairs begin in `ids[first:last]`; the rest is there as their context."""

    ids: Ints
    first: int
    last: int
    bounds: NDArray[np.int64]  # where documents begin and end in ids


def count_pairs(
    ids: Ints,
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
    fits = int(a.data.max(initial=0)) + int(b.data.max(initial=0)) <= np.iinfo(np.int32).max
    room = a.nnz + b.nnz  # Pages that are never written take no memory.
    values, columns = np.empty(room, np.int32 if fits else np.int64), np.empty(room, np.int32)
    rows = np.zeros(len(a.indptr), np.int32)
    _merge((a.data, a.indices, a.indptr), (b.data, b.indices, b.indptr), values, columns, rows)
    return csr_array((values[: rows[-1]], columns[: rows[-1]], rows), shape=a.shape)


@kernel()
def _merge(a: Any, b: Any, values: NDArray[Any], columns: Ints, rows: Ints) -> None:
    """SciPy's sum branches on which column comes next, which no processor can foresee."""
    i = j = filled = np.uint64(0)
    for row in range(1, len(rows)):
        while i < np.uint64(a[2][row]) and j < np.uint64(b[2][row]):
            from_a, from_b = np.int64(a[1][i] <= b[1][j]), np.int64(b[1][j] <= a[1][i])
            columns[filled] = min(a[1][i], b[1][j])
            values[filled] = from_a * a[0][i] + from_b * b[0][j]
            i, j, filled = i + np.uint64(from_a), j + np.uint64(from_b), filled + np.uint64(1)
        while i < np.uint64(a[2][row]):
            columns[filled], values[filled] = a[1][i], a[0][i]
            i, filled = i + np.uint64(1), filled + np.uint64(1)
        while j < np.uint64(b[2][row]):
            columns[filled], values[filled] = b[1][j], b[0][j]
            j, filled = j + np.uint64(1), filled + np.uint64(1)
        rows[row] = filled


def _shards(ids: Ints, spans: NDArray[np.int64], reach: int) -> Iterator[_TextShard]:
    """Cut the spans, laid end to end, into shards that overlap by `reach` tokens."""
    edges = np.concatenate([[0], np.cumsum(spans[:, 1] - spans[:, 0])])
    for start, stop in ranges(int(edges[-1]), _SHARD_TOKENS):
        low, high = max(start - reach, 0), min(stop + reach, edges[-1])
        first, last = np.searchsorted(edges, low, "right") - 1, np.searchsorted(edges, high)
        bounds = np.clip(edges[first : last + 1], low, high)
        shifts = spans[first:last, 0] - edges[first:last]
        pieces = zip(bounds[:-1] + shifts, bounds[1:] + shifts, strict=True)
        text = np.concatenate([ids[a:b] for a, b in pieces], dtype=np.int32)
        yield _TextShard(text, int(start - low), int(stop - low), bounds - low)


def _count_shard(
    shard: _TextShard, low: int, shape: tuple[int, int], weights: NDArray[np.int64], both_ways: bool
) -> csr_array:
    room = min((shard.last - shard.first) * len(weights) * (1 + both_ways), shape[0] * shape[1])
    # Pages of these two that are never written take no memory.
    values, columns = np.empty(room, np.int32), np.empty(room, np.int32)
    rows = np.zeros(shape[0] + 1, np.int32)
    _count(
        *shard, low, np.r_[weights[::-1], 0, weights], both_ways, shape[1], values, columns, rows
    )
    return csr_array((values[: rows[-1]], columns[: rows[-1]], rows), shape=shape)


@kernel()
def _count(
    ids: Ints,
    first: int,
    last: int,
    bounds: NDArray[np.int64],
    low: int,
    around: NDArray[np.int64],
    both_ways: bool,
    n_contexts: int,
    values: Ints,
    columns: Ints,
    rows: Ints,
) -> None:
    """Visit one word's occurrences at a time, so that its row is summed in the cache."""
    n_words, reach = len(rows) - 1, len(around) // 2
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
    filled = 0
    for word in range(n_words):
        for batch in range(ends[word - 1] if word else 0, ends[word], _BATCH):
            some = places[batch : min(batch + _BATCH, ends[word])]
            for place in some:  # Read in a loop of their own, they miss the cache side by side.
                at, back, ahead = place >> 16, place >> 8 & 255, place & 255
                row[n_contexts] |= ids[np.uint64(at - back)] | ids[np.uint64(at + ahead)]
            for place in some:
                at, back, ahead = place >> 16, place >> 8 & 255, place & 255
                for step in range(-back, ahead + 1):
                    other = np.uint64(min(ids[np.uint64(at + step)], n_contexts))
                    row[other] += around[np.uint64(reach + step)]
                    touched[other >> np.uint64(6)] |= np.uint64(1) << (other & np.uint64(63))
        # Reading the bits from the lowest up gives the columns in order, with no sort.
        for block in range(len(touched)):
            bits = touched[block]
            touched[block] = 0
            while bits:
                column = np.uint64(64 * block) + trailing_zeros(bits)  # type: ignore[call-arg]
                bits &= bits - np.uint64(1)
                if column < np.uint64(n_contexts) and row[column]:
                    values[np.uint64(filled)], columns[np.uint64(filled)] = row[column], column
                    filled += 1
                row[column] = 0
        rows[word + 1] = filled
