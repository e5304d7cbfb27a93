"""The counts of `count_pairs`, grown one distance at a time from an index that is made once.

The map at order L needs every order below it, and this way all eight cost about one count.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .._compile import kernel
from ._text import Text

Ints = NDArray[np.int32]

_BATCH = 512


def next_word_counts(text: Text, n_words: int) -> csr_array:
    """The counts of order 1, with no kernel: the explorer's first map waits for no compiling."""
    places, bounds = text.index
    pairs = text.by_word(places[: bounds[n_words]] + 1, bounds[: n_words + 1])
    pairs.data[:] = 1
    pairs.sum_duplicates()
    return pairs[:, :n_words].tocsr()


def add_followers(counts: csr_array, text: Text, nearest: int, farthest: int) -> csr_array:
    """`counts` plus 1 at [w, w'] whenever w' stands `nearest` to `farthest` places after w.

    The columns of a row are not sorted.
    """
    n_words = counts.shape[0]
    room = min(counts.nnz + len(text.tokens) * (farthest - nearest + 1), n_words**2) + 1
    # Pages of these two that are never written take no memory.
    values, columns = np.empty(room, np.int32), np.empty(room, np.int32)
    starts = np.zeros(n_words + 1, np.int32)
    scratch = np.zeros(n_words + 1, np.int32), np.empty(_BATCH * farthest, np.int32)
    old = counts.data, counts.indices, counts.indptr
    _add(text.tokens, text.index, nearest, farthest, old, (values, columns, starts), scratch)
    return csr_array((values[: starts[-1]], columns[: starts[-1]], starts), shape=counts.shape)


@kernel()
def _add(
    tokens: Ints,
    index: tuple[Ints, Ints],
    nearest: int,
    farthest: int,
    old: tuple[Ints, Ints, Ints],
    new: tuple[Ints, Ints, Ints],
    scratch: tuple[Ints, Ints],
) -> None:
    # Unsigned subscripts spare Numba the test for a negative one.
    unsigned = np.uint32
    (places, bounds), (row, followers) = index, scratch
    (old_values, old_columns, old_starts), (values, columns, starts) = old, new
    n_words, filled = len(starts) - 1, 0
    row[n_words] = 1  # takes the words that are not kept, and never looks new
    for word in range(n_words):
        for at in range(old_starts[word], old_starts[word + 1]):
            column = unsigned(old_columns[unsigned(at)])
            row[column], columns[unsigned(filled)] = old_values[unsigned(at)], column
            filled += 1
        for batch in range(bounds[word], bounds[word + 1], _BATCH):
            # Fetched in a loop of their own, the followers miss the cache side by side.
            fetched = 0
            for at in range(batch, min(batch + _BATCH, bounds[word + 1])):
                place = places[unsigned(at)]
                for ahead in range(place + nearest, place + farthest + 1):
                    followers[unsigned(fetched)] = min(tokens[unsigned(ahead)], n_words)
                    fetched += 1
            for at in range(fetched):
                column = unsigned(followers[at])
                columns[unsigned(filled)] = column
                filled += row[column] == 0
                row[column] += 1
        for at in range(starts[word], filled):
            column = unsigned(columns[unsigned(at)])
            values[unsigned(at)], row[column] = row[column], 0
        starts[word + 1] = filled
