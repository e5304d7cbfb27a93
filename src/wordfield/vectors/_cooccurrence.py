"""Spectral vectors tuned for similarity: the SVD of a smoothed PPMI of words and contexts."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .._progress import Progress, Report, silent
from .._workers import Workers, one_thread, ranges
from ..corpus import Corpus
from ..markov import count_pairs, gram, multiply, truncated_svd
from ._vectors import unit

Floats = NDArray[Any]

_WINDOW = (10, 9, 8, 7, 6, 5, 4, 3, 2, 1)  # the weight of a context word at distance 1, 2, ...
_CONTEXTS = 20_000  # only this many of the most frequent words serve as context
BASIS_WORDS = 10_000  # the axes come from these, as the rows of rarer words are mostly noise
_NEXT_WORDS = 3000  # the contexts of `next_word_vectors`
_BAND_ENTRIES = 30_000_000
_CONTEXT_POWER = 0.75  # keeps rare contexts from a high PMI by chance
_SHIFT = 4  # association counts from about this many times chance
_TOLERANCE = 0.1  # of the SVD
_DAMPING = 0.25  # the power of the singular values in a vector


def default_dim(n_tokens: int) -> int:
    """More text supports more dimensions: 32 for 100,000 words, 256 from nine million."""
    return 16 * int(np.clip(round(n_tokens**0.5 / 190), 1, 16))


def _smoothed_ppmi(counts: csr_array, workers: Workers, totals: NDArray[np.int64]) -> csr_array:
    """Rows of log(1 + P(c | w) / 4 P(c)), a PPMI without the corner at zero, of length one.

    P(c) comes from `totals`, so that every band of rows has the same.
    """
    chance = np.maximum(totals, 1) ** _CONTEXT_POWER
    against_chance = (chance.sum() / (_SHIFT * chance)).astype(np.float32)
    values = np.empty(counts.nnz, np.float32)

    def some(rows: tuple[int, int]) -> None:
        edges = np.unique(counts.indptr[rows[0] : rows[1] + 1])
        firsts, sizes, span = edges[:-1] - edges[0], np.diff(edges), slice(edges[0], edges[-1])
        part = counts.data[span].astype(np.float32)
        part /= np.repeat(np.add.reduceat(part, firsts), sizes)
        part = np.log1p(part * against_chance[counts.indices[span]])
        values[span] = part / np.repeat(np.sqrt(np.add.reduceat(part * part, firsts)), sizes)

    workers.run(some, ranges(counts.shape[0], 128))
    return csr_array((values, counts.indices, counts.indptr), shape=counts.shape)


def _axes(rows: csr_array, dim: int, workers: Workers) -> tuple[Floats, Floats]:
    """Up to `dim` singular values and vectors after the first, which says how common a word is."""
    values, right = truncated_svd(rows, dim + 1, _TOLERANCE, gram=partial(gram, workers=workers))
    real = np.flatnonzero(values)[1:]
    return values[real], right[:, real]


def _basis(rows: csr_array, dim: int, workers: Workers) -> Floats:
    """The matrix that takes rows of `_smoothed_ppmi` to U Sigma^0.25."""
    values, right = _axes(rows[:BASIS_WORDS] if rows.shape[0] > BASIS_WORDS else rows, dim, workers)
    return right * values ** (_DAMPING - 1)


def spectral_vectors(
    corpus: Corpus,
    spans: NDArray[np.int64] | None = None,
    dim: int | None = None,
    workers: Workers | None = None,
    progress: Report = silent,
) -> Floats:
    """A vector of length one for each word, with the strongest dimensions first.

    Words are counted a band at a time and the counts dropped, which bounds the memory needed.
    """
    (first, *rest), n_words = _bands(corpus), len(corpus.vocabulary)
    text = corpus.ids, corpus.spans() if spans is None else spans, n_words
    with (
        nullcontext(workers) if workers else Workers() as pool,
        repeatable_algebra(pool.threads) as local,
    ):
        n_contexts = min(n_words, _CONTEXTS)
        count = partial(count_pairs, *text, _WINDOW, pool, both_ways=True, n_contexts=n_contexts)
        rows = count(rows=first, progress=progress)
        totals = rows.sum(axis=0)
        rows = _smoothed_ppmi(rows, local, totals)
        progress(Progress("Finding the axes", 0, 1 + len(rest)))
        basis = _basis(rows, dim or default_dim(corpus.n_tokens), local)
        parts = [multiply(rows, basis, local)]
        for band in rest:
            progress(Progress("Finding the axes", len(parts), 1 + len(rest)))
            del rows
            rows = _smoothed_ppmi(count(rows=band), local, totals)
            parts.append(multiply(rows, basis, local))
    progress(Progress("Finding the axes", len(parts), len(parts)))
    return unit(np.concatenate(parts))


def _nearest_places(corpus: Corpus, common: int, workers: Workers, both_ways: bool) -> csr_array:
    """The PPMI of each word with the `common` words one and two places on, counted apart."""
    text = corpus.ids, corpus.spans(), len(corpus.vocabulary)
    counts = count_pairs(*text, (1, 1), workers, both_ways=both_ways, apart=True, n_contexts=common)
    return _smoothed_ppmi(counts, workers, counts.sum(axis=0))


def next_word_vectors(corpus: Corpus, dim: int, workers: Workers) -> Floats:
    """Like `spectral_vectors`, from the next word and the one after it."""
    rows = _nearest_places(corpus, min(len(corpus.vocabulary), _NEXT_WORDS), workers, False)
    return unit(multiply(rows, _basis(rows, dim, workers), workers))


def neighbour_svd(corpus: Corpus, common: int, dim: int, workers: Workers) -> tuple[Floats, Floats]:
    """The SVD of the smoothed PPMI of words, and of the `common` words at the four nearest places.

    The results have the shapes (words, dim) and (common, 4, dim).
    """
    rows = _nearest_places(corpus, common, workers, True)
    values, right = _axes(rows[:common], dim, workers)
    right = np.pad(right, [(0, 0), (0, dim - len(values))])
    values = np.pad(values, (0, dim - len(values)), constant_values=1)
    places = (right * values**0.5).reshape(4, common, -1).swapaxes(0, 1)
    return multiply(rows, right * values**-0.5, workers), np.ascontiguousarray(places)


def _entries(corpus: Corpus) -> NDArray[np.int64]:
    """For each word, about the most distinct contexts that it can have."""
    counts = corpus.vocabulary.counts
    n_contexts, observed = min(len(counts), _CONTEXTS), len(_WINDOW) * counts
    return n_contexts * observed // (n_contexts + observed) + 1


def _bands(corpus: Corpus) -> list[tuple[int, int]]:
    """The basis words, and then the others in bands with a bounded number of entries."""
    entries = _entries(corpus)
    band = np.cumsum(entries[BASIS_WORDS:]) // _BAND_ENTRIES
    starts = BASIS_WORDS + np.unique(band, return_index=True)[1]
    return list(pairwise([0, *starts.tolist(), len(entries)]))


def most_entries(corpus: Corpus) -> int:
    """About the largest number of counts that `spectral_vectors` holds at once."""
    entries = _entries(corpus)
    return max(int(entries[start:stop].sum()) for start, stop in _bands(corpus))


@contextmanager
def repeatable_algebra(threads: int) -> Iterator[Workers]:
    """Threads of our own in place of BLAS's, whose rounding depends on how many it has."""
    with one_thread(), Workers(threads) as workers:
        yield workers
