"""The order-L Markov model of a set of books: its counts, and their weightings."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .._errors import WordfieldError, counted, require_at_least
from .._workers import one_thread
from ..corpus import Books, Corpus
from ._entropy import rungs
from ._svd import WIDTH, signs, truncated_svd
from ._text import Text, check_order
from ._walk import walk_ids

WEIGHTINGS = ("probability", "hellinger", "ppmi")


class Markov:
    """The order-L Markov model of a corpus, or of the books and groups that `books` names.

    Order 0 has an entropy and a walk, but no matrix. Raises `WordfieldError` for an order outside
    0 to 8, an unknown book, or no book at all.

    >>> chain = wf.Markov(wf.sample(), order=2, books="Hamlet")
    >>> chain.entropy(), chain.walk(10)
    """

    def __init__(self, corpus: Corpus, order: int = 1, books: Books = None) -> None:
        check_order(order)
        self.order, self._corpus, self._chosen = order, corpus, corpus.select(books)
        if not self._chosen:
            raise WordfieldError("No book is enabled. Name at least one, or leave out `books`.")
        self.books: list[str] = [corpus.books[book] for book in self._chosen]

    def __repr__(self) -> str:
        return f"<Markov: order {self.order}, {counted(len(self.books), 'book')}>"

    @cached_property
    def words(self) -> list[str]:
        """The label of each row: the kept words that a kept word follows in these books."""
        return self.next_words[: self.counts.shape[0]]

    @cached_property
    def next_words(self) -> list[str]:
        """The label of each column: `words`, then any word that follows but is never followed."""
        return [self._corpus.vocabulary.words[word] for word in self._table[1]]

    @property
    def counts(self) -> csr_array:
        """C: how often the column's word stands 1 to `order` places after the row's."""
        return self._table[0]

    @cached_property
    def transitions(self) -> csr_array:
        """P: the counts, with each row scaled to sum to one."""
        return weighted(self.counts, "probability").copy()

    def embed(self, dim: int = 32, weighting: str = "probability") -> NDArray[np.float64]:
        """U Sigma, with a row for each of `words`. Column 0 is component 1.

        `weighting` is "probability" (P), "hellinger" (its square root) or "ppmi". Raises
        WordfieldError for any other, or at order 0.
        """
        require_at_least(1, dim=dim)
        matrix = weighted(self.counts, weighting)
        rank = min(dim, *matrix.shape)
        with one_thread():
            points = matrix @ truncated_svd(matrix, rank, 1e-11, width=max(rank, WIDTH))[1]
        return np.pad(points * signs(points), ((0, 0), (0, dim - rank)))

    def entropy(self) -> float:
        """H(order): the entropy of a word given the `order` words before it, in bits."""
        self._text.require_run(self.order)
        return rungs(self._text, self.order)[-1].entropy

    def walk(self, length: int = 50, seed: int = 0) -> list[str]:
        """Generate words, each drawn from those that follow the last `order` in the books."""
        types = self._corpus.vocabulary.types
        return [types[word] for word in walk_ids(self._text, self.order, length, seed)]

    @cached_property
    def _text(self) -> Text:
        return Text(self._corpus, self.books)

    @cached_property
    def _table(self) -> tuple[csr_array, NDArray[np.intp]]:
        """The counts without their empty rows and columns, and the word id of each column."""
        counts = order_counts(self._corpus, self._chosen, self.order)
        followed = np.diff(counts.indptr) > 0
        if not followed.any():
            raise WordfieldError(
                f"No kept word follows another in these books at order {self.order}. "
                "Enable more books, or lower min_count."
            )
        rows = np.flatnonzero(followed)
        columns = np.r_[rows, np.flatnonzero((counts.sum(axis=0) > 0) & ~followed)]
        return counts[rows][:, columns].sorted_indices(), columns


def order_counts(corpus: Corpus, books: Sequence[int], order: int) -> csr_array:
    """C, with a row and a column for each kept word."""
    from ._counts import count_pairs  # the explorer's first map does without Numba

    check_order(order, lowest=1)
    return count_pairs(corpus.ids, corpus.spans(books), len(corpus.vocabulary), [1] * order)


def check_weighting(weighting: str) -> None:
    if weighting not in WEIGHTINGS:
        raise WordfieldError(
            f"There is no weighting {weighting!r}. Choose one of: {', '.join(WEIGHTINGS)}."
        )


def weighted(counts: csr_array, weighting: str, dtype: Any = np.float64) -> csr_array:
    """P(w' | w), its square root, or max(0, log P(w' | w) / P(w')). An empty row stays empty."""
    check_weighting(weighting)
    n_rows, n_columns = counts.shape
    row_sums = counts @ np.ones(n_columns, counts.dtype)
    p = counts.data.astype(dtype)
    p /= np.repeat(row_sums.astype(dtype), np.diff(counts.indptr))
    if weighting == "hellinger":
        p = np.sqrt(p)
    elif weighting == "ppmi":
        marginal = (np.ones(n_rows, counts.dtype) @ counts) / max(row_sums.sum(), 1)
        p = np.maximum(np.log(p / marginal.astype(dtype)[counts.indices]), 0)
    return csr_array((p, counts.indices, counts.indptr), shape=counts.shape)
