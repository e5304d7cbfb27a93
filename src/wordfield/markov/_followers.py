"""The counts of `count_pairs`, grown from other counts with an index that is made once.

The map at order L needs every order below it, and this way all eight cost about one count.
Switching a book off costs a count of that book alone.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .._compile import kernel
from ._text import Text

Ints = NDArray[np.int32]

_BATCH = 512


def add_followers(
    counts: csr_array,
    text: Text,
    distances: range,
    documents: NDArray[np.bool_],
    amount: int = 1,
) -> csr_array:
    """`counts` plus `amount` at [w, w'] whenever w' follows w at one of the `distances`.

    Only the `documents` that the mask selects are counted. The columns of a row are not sorted.
    """
    n_words, nearest, farthest = counts.shape[0], distances[0], distances[-1]
    room = min(counts.nnz + int(text.lengths[documents].sum()) * len(distances), n_words**2) + 1
    # Pages of these two that are never written take no memory.
    values, columns = np.empty(room, np.int32), np.empty(room, np.int32)
    starts = np.zeros(n_words + 1, np.int32)
    scratch = (
        np.zeros(n_words + 1, np.int32),
        np.empty(_BATCH + 1, np.int32),
        np.empty(_BATCH * farthest, np.int32),
    )
    index = *text.index, text.documents_in_index
    old, new = (counts.data, counts.indices, counts.indptr), (values, columns, starts)
    _add(text.tokens, index, documents, nearest, farthest, amount, old, new, scratch)
    return csr_array((values[: starts[-1]], columns[: starts[-1]], starts), shape=counts.shape)


@kernel()
def _add(
    tokens: Ints,
    index: tuple[Ints, Ints, Ints],
    counted: NDArray[np.bool_],
    nearest: int,
    farthest: int,
    amount: int,
    old: tuple[Ints, Ints, Ints],
    new: tuple[Ints, Ints, Ints],
    scratch: tuple[Ints, Ints, Ints],
) -> None:
    # Unsigned subscripts spare Numba the test for a negative one.
    unsigned = np.uint32
    (places, bounds, documents), (row, chosen, followers) = index, scratch
    (old_values, old_columns, old_starts), (values, columns, starts) = old, new
    n_words, filled = len(starts) - 1, 0
    for word in range(n_words):
        row[n_words] = 1 << 30  # takes the words that are not kept, and never looks new
        for at in range(old_starts[word], old_starts[word + 1]):
            column = unsigned(old_columns[unsigned(at)])
            row[column], columns[unsigned(filled)] = old_values[unsigned(at)], column
            filled += 1
        for batch in range(bounds[word], bounds[word + 1], _BATCH):
            taken = fetched = 0
            for at in range(batch, min(batch + _BATCH, bounds[word + 1])):
                chosen[unsigned(taken)] = places[unsigned(at)]
                taken += counted[unsigned(documents[unsigned(at)])]
            # Fetched in a loop of their own, the followers miss the cache side by side.
            for at in range(taken):
                for ahead in range(chosen[at] + nearest, chosen[at] + farthest + 1):
                    followers[unsigned(fetched)] = min(tokens[unsigned(ahead)], n_words)
                    fetched += 1
            for at in range(fetched):
                column = unsigned(followers[at])
                columns[unsigned(filled)] = column
                filled += row[column] == 0
                row[column] += amount
        touched, filled = filled, starts[word]
        for at in range(starts[word], touched):
            column = unsigned(columns[unsigned(at)])
            values[unsigned(filled)], columns[unsigned(filled)] = row[column], column
            filled += row[column] != 0
            row[column] = 0
        starts[word + 1] = filled
