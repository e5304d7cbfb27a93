"""Which books a word belongs to: its hue on the map, and its claim to a label."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..corpus import Corpus


def group_shares(corpus: Corpus, books: list[int], counts: csr_array) -> NDArray[np.float64]:
    """(words, groups): a word's rate in each group's enabled books, scaled to sum to one.

    `counts` is (books, words). Rates, unlike counts, do not favour the larger group.
    """
    group_of = {book: g for g, members in enumerate(corpus.groups.values()) for book in members}
    groups = np.array([group_of[corpus.books[book]] for book in books], np.intp)
    sizes = np.bincount(groups, np.diff(corpus.book_starts)[books])
    shape = (len(books), len(corpus.groups))
    per_word = csr_array((1 / np.maximum(sizes[groups], 1), (range(len(books)), groups)), shape)
    rates = (counts.T @ per_word).toarray()
    return rates / rates.sum(axis=1, keepdims=True)


def label_ranks(counts: csr_array) -> NDArray[np.intp]:
    """0 for the word with the highest tf-idf over these books, 1 for the next, and so on."""
    n_books, n_words = counts.shape
    books_with = np.bincount(counts.indices, minlength=n_words)
    tf_idf = counts.sum(axis=0) * np.log((n_books + 1) / books_with)
    return np.argsort(np.argsort(-tf_idf, kind="stable"))
