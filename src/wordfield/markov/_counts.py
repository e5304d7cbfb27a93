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

# Adding up shards costs as much as counting them, so they are as large as memory allows.
_TOKENS_AT_ONCE, _SMALLEST_SHARD = 24_000_000, 500_000
_MOST = np.iinfo(np.int32).max
_BATCH = 32


class _TextShard(NamedTuple):
    """A stretch of text. Pairs begin in `ids[first:last]`; the rest is there as their context."""

    ids: Ints
    first: int
    last: int
    bounds: NDArray[np.int64]  # where documents begin and end in ids


class _Window(NamedTuple):
    back: int
    ahead: int
    weights: NDArray[np.int64]  # of each place, with the word's own
    firsts: NDArray[np.int64]  # the first column of each place
    n_contexts: int


def count_pairs(
    ids: Ints,
    spans: NDArray[np.int64],
    n_words: int,
    weights: Sequence[int] | NDArray[np.integer],
    workers: Workers | None = None,
    *,
    both_ways: bool = False,
    apart: bool = False,
    rows: tuple[int, int] | None = None,
    n_contexts: int | None = None,
    progress: Report = silent,
) -> csr_array:
    """C[w, w'] = the sum over d of weights[d - 1] times how often w' stands d words after w.

    No pair leaves its span. Ids from `n_words` up keep their place in the text and are not
    counted. `both_ways` adds the words before w. `rows` keeps only a (start, stop) of the rows,
    and `n_contexts` only the first columns. With `apart`, each place in the window has columns of
    its own, from left to right.
    """
    low, high = rows or (0, n_words)
    n_contexts = n_words if n_contexts is None else n_contexts
    ahead, back = len(weights), len(weights) * both_ways
    around = np.array([*weights[:back][::-1], 0, *weights], np.int64)
    firsts = n_contexts * apart * np.r_[:back, 0, back : back + ahead]
    window = _Window(back, ahead, around, firsts, n_contexts)
    shape = high - low, int(firsts[-1]) + n_contexts
    count = partial(_count_shard, window=window, low=low, shape=shape)
    # Sums of like size are added first, so no entry is copied more than log2(shards) times.
    sums: list[csr_array] = []
    with nullcontext(workers) if workers else Workers() as pool:
        n_tokens = int(np.diff(spans).sum())
        size = max(-(-min(n_tokens, _TOKENS_AT_ONCE) // pool.slots), _SMALLEST_SHARD)
        pieces = ranges(n_tokens, min(size, _MOST // max(int(window.weights.sum()), 1)))
        for done, part in enumerate(pool.map(count, _shards(ids, spans, pieces, ahead)), 1):
            while sums and sums[-1].nnz < 1.5 * part.nnz:
                part = _sum(sums.pop(), part)
            sums.append(part)
            progress(Progress("Counting", done, len(pieces)))
    total = sums.pop() if sums else csr_array(shape, dtype=np.int32)
    while sums:
        total = _sum(sums.pop(), total)
    return total


def _sum(a: csr_array, b: csr_array) -> csr_array:
    """Counts take four bytes each for as long as they fit."""
    fits = int(a.data.max(initial=0)) + int(b.data.max(initial=0)) <= _MOST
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


def _shards(
    ids: Ints, spans: NDArray[np.int64], pieces: list[tuple[int, int]], reach: int
) -> Iterator[_TextShard]:
    """Cut the spans, laid end to end, into shards that overlap by `reach` tokens."""
    edges = np.concatenate([[0], np.cumsum(spans[:, 1] - spans[:, 0])])
    for start, stop in pieces:
        low, high = max(start - reach, 0), min(stop + reach, edges[-1])
        first, last = np.searchsorted(edges, low, "right") - 1, np.searchsorted(edges, high)
        bounds = np.clip(edges[first : last + 1], low, high)
        shifts = spans[first:last, 0] - edges[first:last]
        parts = zip(bounds[:-1] + shifts, bounds[1:] + shifts, strict=True)
        text = np.concatenate([ids[a:b] for a, b in parts], dtype=np.int32)
        yield _TextShard(text, int(start - low), int(stop - low), bounds - low)


def _count_shard(shard: _TextShard, window: _Window, low: int, shape: tuple[int, int]) -> csr_array:
    room = min((shard.last - shard.first) * (window.back + window.ahead), shape[0] * shape[1])
    # Pages of these two that are never written take no memory.
    values, columns = np.empty(room, np.int32), np.empty(room, np.int32)
    rows = np.zeros(shape[0] + 1, np.int32)
    places, starts = _occurrences(shard, window, low, shape[0])
    _count(shard.ids, places, starts, window, values, columns, rows)
    return csr_array((values[: rows[-1]], columns[: rows[-1]], rows), shape=shape)


@kernel()
def _occurrences(shard: _TextShard, window: _Window, low: int, n_words: int) -> tuple[Any, Any]:
    """Each occurrence's position, and how far it sees back and ahead, as one number.

    They are sorted by word. The second array has where each word's begin.
    """
    ids, first, last, bounds = shard
    starts = np.zeros(n_words + 2, np.int64)
    for at in range(first, last):
        if 0 <= ids[at] - low < n_words:
            starts[ids[at] - low + 2] += 1
    starts = np.cumsum(starts)
    places = np.empty(starts[-1], np.int64)
    for document in range(len(bounds) - 1):
        start, stop = bounds[document], bounds[document + 1]
        for at in range(max(start, first), min(stop, last)):
            word = ids[at] - low
            if 0 <= word < n_words:
                back, ahead = min(window.back, at - start), min(window.ahead, stop - at - 1)
                places[starts[word + 1]] = at << 16 | back << 8 | ahead
                starts[word + 1] += 1
    return places, starts


@kernel()
def _count(
    ids: Ints, places: Any, starts: Any, window: _Window, values: Ints, columns: Ints, rows: Ints
) -> None:
    """Visit one word's occurrences at a time, so that its row is summed in the cache."""
    centre, _, weights, firsts, n_contexts = window
    width, filled = firsts[-1] + n_contexts, 0
    row = np.zeros(width + 1, np.int32)  # the last cell takes what is not counted
    touched = np.zeros(width // 64 + 1, np.uint64)
    for word in range(len(rows) - 1):
        for batch in range(starts[word], starts[word + 1], _BATCH):
            some = places[batch : min(batch + _BATCH, starts[word + 1])]
            for place in some:  # Read in a loop of their own, they miss the cache side by side.
                at, back, ahead = place >> 16, place >> 8 & 255, place & 255
                row[width] |= ids[np.uint64(at - back)] | ids[np.uint64(at + ahead)]
            for place in some:
                at, back, ahead = place >> 16, place >> 8 & 255, place & 255
                for step in range(-back, ahead + 1):
                    other, slot = ids[np.uint64(at + step)], np.uint64(centre + step)
                    column = np.uint64(firsts[slot] + other if other < n_contexts else width)
                    row[column] += weights[slot]
                    touched[column >> np.uint64(6)] |= np.uint64(1) << (column & np.uint64(63))
        # Reading the bits from the lowest up gives the columns in order, with no sort.
        for block in range(len(touched)):
            bits = touched[block]
            touched[block] = 0
            while bits:
                column = np.uint64(64 * block) + trailing_zeros(bits)  # type: ignore[call-arg]
                bits &= bits - np.uint64(1)
                if column < np.uint64(width) and row[column]:
                    values[np.uint64(filled)], columns[np.uint64(filled)] = row[column], column
                    filled += 1
                row[column] = 0
        rows[word + 1] = filled
