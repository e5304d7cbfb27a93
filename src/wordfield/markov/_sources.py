"""Which books a word belongs to: its hue on the map, and its claim to a label."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array


def sources(
    counts: csr_array, words: NDArray[np.intp], groups: NDArray[np.intp], sizes: NDArray[np.int64]
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """For each of `words`, the group with its highest rate, and (1 - the runner-up's over that)^2.

    `counts` is (books, words), and the books have these `groups` and `sizes`. Rates, unlike
    counts, do not favour the larger group.
    """
    if not len(words):
        return np.zeros(0, np.intp), np.zeros(0)
    per_token = 1 / np.maximum(np.bincount(groups, sizes)[groups], 1)
    rates = (csr_array((per_token, (groups, np.arange(len(groups))))) @ counts).tocsc()[:, words]
    firsts = rates.indptr[:-1]
    top = np.maximum.reduceat(rates.data, firsts)
    highest = np.flatnonzero(rates.data == top.repeat(np.diff(rates.indptr)))
    winners = highest[highest.searchsorted(firsts)]
    rates.data[winners] = 0
    runner_up = np.maximum.reduceat(rates.data, firsts)
    return rates.indices[winners].astype(np.intp), (1 - runner_up / top) ** 2


def label_ranks(
    counts: csr_array, words: NDArray[np.intp], totals: NDArray[np.int64]
) -> NDArray[np.intp]:
    """0 for the one of `words` with the highest tf-idf over these books, 1 for the next, ..."""
    books_with = np.bincount(counts.indices, minlength=counts.shape[1])[words]
    tf_idf = totals * np.log((counts.shape[0] + 1) / books_with)
    ranks = np.empty(len(words), np.intp)
    ranks[np.argsort(-tf_idf, kind="stable")] = np.arange(len(words))
    return ranks
