"""The map for any books, order and weighting, aligned so that only real shifts move."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import orthogonal_procrustes
from scipy.sparse import csr_array

from .._workers import ranges
from ..corpus import Corpus
from ._lanczos import Block, decompose
from ._sources import label_ranks, sources
from ._spectrum import serial_algebra, signs
from ._text import Books, Text, check_order
from ._weighting import check_weighting, weighted

Ids = Sequence[int] | NDArray[np.integer]
Table = tuple[NDArray[np.intp], NDArray[np.float64]]  # word ids, -1 for none, and their values
Ends = tuple[list[str], list[str]]
_Enabled = tuple[int, ...]

_ROWS_REMEMBERED = 1_000_000  # over all states: about 300 MB
_TOKENS_REMEMBERED = 20_000_000  # over all matrices of counts: about 200 MB
_RUN = 16
_WORDS_AN_END = 4
_WEAKEST_LOADING = 0.15  # of the strongest on its axis


@dataclass(frozen=True, eq=False)
class MapView:
    """The words that are on the map in one state, most frequent in the corpus first."""

    word_ids: NDArray[np.intp]
    xy: Block  # components 2 and 3, after alignment
    counts: NDArray[np.int64]  # in the enabled books
    groups: NDArray[np.intp]  # those that have an enabled book
    source: NDArray[np.intp]  # the group that uses each word at the highest rate
    lean: NDArray[np.float64]  # how much of its hue a word gets: 0 if another group draws level
    label_rank: NDArray[np.intp]  # 0 is the first word to label
    axes: tuple[Ends, Ends]  # for x and y, the next words that pull to the low and the high end


class _State(NamedTuple):
    present: NDArray[np.intp]  # the words that have a row
    basis: Block  # V, as the SVD gave it
    points: Block  # U Sigma without component 1, aligned; zero for the other words
    loadings: Block  # xy = (the weighted matrix) @ loadings


class MapCache:
    """Every map of one corpus. Threads may share it.

    Some books are aligned onto all books at the same order, and all books onto the order below.
    A picture thus depends on its state alone, and not on the states that were asked for before.
    """

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._all: _Enabled = tuple(corpus.select(None))
        self._text = Text(corpus, corpus.spans())
        remembered = max(32, _ROWS_REMEMBERED // len(corpus.vocabulary))
        self._counts = lru_cache(max(4, min(16, _TOKENS_REMEMBERED // corpus.n_tokens)))(
            self._count
        )
        self._states = lru_cache(remembered)(self._solve)
        self._views = lru_cache(remembered)(self._describe)

    def view(self, books: Books = None, order: int = 1, weighting: str = "probability") -> MapView:
        """The map of one state. With no book enabled it has no words."""
        return self._views(*self._key(books, order, weighting))

    def next_words(
        self, word_id: int, books: Books, order: int, topn: int = 10
    ) -> list[tuple[str, float]]:
        """The likeliest next words, and each one's share of all that follow; none if the word is absent."""
        return self._named(self.next_word_table([word_id], books, order, topn))

    def neighbours(
        self, word_id: int, books: Books, order: int, weighting: str, topn: int = 10
    ) -> list[tuple[str, float]]:
        """The nearest words, by cosine in all components but the first; none if it is absent."""
        return self._named(self.neighbour_table([word_id], books, order, weighting, topn))

    def next_word_table(self, word_ids: Ids, books: Books, order: int, topn: int) -> Table:
        """`next_words` for many words, as two arrays of (words, topn)."""
        enabled, order, _ = self._key(books, order, "probability")
        counts = self._counts(enabled, order)
        # Words too rare for the map have no column, and still take their share.
        uses = self._corpus.book_counts()[list(enabled)].sum(axis=0)
        totals = order * uses - self._text.cut_short(order, self._documents(enabled))[: len(uses)]
        ids, values = _empty_table(len(word_ids), topn)
        for row, word in enumerate(word_ids):
            entries = slice(counts.indptr[word], counts.indptr[word + 1])
            columns, observed = counts.indices[entries], counts.data[entries]
            best = _largest(observed, columns, topn)
            ids[row, : len(best)] = columns[best]
            values[row, : len(best)] = observed[best] / totals[word]
        return ids, values

    def neighbour_table(
        self, word_ids: Ids, books: Books, order: int, weighting: str, topn: int
    ) -> Table:
        """`neighbours` for many words, as two arrays of (words, topn)."""
        points = self._states(*self._key(books, order, weighting)).points
        lengths = np.linalg.norm(points, axis=1, keepdims=True)
        placed = np.flatnonzero(lengths)
        units = points[placed] / lengths[placed]
        ids, values = _empty_table(len(word_ids), topn)
        rows, listed = np.flatnonzero(np.isin(word_ids, placed)), min(topn, len(placed) - 1)
        with serial_algebra:
            for start, stop in ranges(len(rows) if listed > 0 else 0, 256):
                asked = placed.searchsorted(np.asarray(word_ids)[rows[start:stop]])
                nearest, cosines = _nearest(units, asked, listed)
                ids[rows[start:stop], :listed] = placed[nearest]
                values[rows[start:stop], :listed] = cosines
        return ids, np.minimum(values, 1)

    def _key(self, books: Books, order: int, weighting: str) -> tuple[_Enabled, int, str]:
        check_order(order, lowest=1)
        check_weighting(weighting)
        return tuple(self._corpus.select(books)), order, weighting

    def _named(self, table: Table) -> list[tuple[str, float]]:
        pairs = zip(table[0][0].tolist(), table[1][0].tolist(), strict=True)
        return [(self._corpus.vocabulary.words[word], value) for word, value in pairs if word >= 0]

    def _documents(self, books: _Enabled) -> NDArray[np.bool_]:
        return np.isin(self._corpus._document_books, books)

    def _count(self, books: _Enabled, order: int) -> csr_array:
        text, n_words = self._text, len(self._corpus.vocabulary)
        if books == self._all and order == 1:
            return text.next_word_counts(n_words)
        from ._followers import add_followers

        on, distances = self._documents(books), range(1, order + 1)
        if books == self._all:
            return add_followers(self._counts(books, order - 1), text, distances[-1:], on)
        if 2 * text.lengths[on].sum() > text.lengths.sum():
            return add_followers(self._counts(self._all, order), text, distances, ~on, -1)
        return add_followers(csr_array((n_words, n_words), dtype=np.int32), text, distances, on)

    def _anchor(self, books: _Enabled, order: int, weighting: str) -> _State | None:
        """The state that this one is aligned onto, and whose SVD starts this one's."""
        if books != self._all:
            return self._states(self._all, order, weighting)
        return self._states(books, order - 1, weighting) if order > 1 else None

    def _solve(self, books: _Enabled, order: int, weighting: str) -> _State:
        anchor = self._anchor(books, order, weighting)
        matrix = weighted(self._counts(books, order), weighting, np.float32)
        with serial_algebra:
            u_sigma, basis = decompose(matrix, anchor.basis if anchor else None)
            points = u_sigma[:, 1:]
            if anchor:
                # A word that either state lacks is a row of zeros there, and so takes no part.
                rotation, _ = orthogonal_procrustes(points, anchor.points)
            else:
                rotation = np.diag(signs(points))
            present = np.flatnonzero(np.diff(matrix.indptr))
            return _State(present, basis, points @ rotation, basis[:, 1:] @ rotation[:, :2])

    def _describe(self, books: _Enabled, order: int, weighting: str) -> MapView:
        state = self._states(books, order, weighting)
        chosen = list(books)
        counts = self._corpus.book_counts()[chosen][:, state.present]
        groups = self._corpus._book_groups[chosen]
        source, lean = sources(counts, groups, self._corpus._book_sizes[chosen])
        return MapView(
            word_ids=state.present,
            xy=state.points[state.present, :2],
            counts=counts.sum(axis=0),
            groups=np.unique(groups),
            source=source,
            lean=lean,
            label_rank=label_ranks(counts),
            axes=(self._ends(state.loadings[:, 0]), self._ends(state.loadings[:, 1])),
        )

    def _ends(self, loadings: Block) -> Ends:
        weakest = _WEAKEST_LOADING * np.abs(loadings).max()

        def pulling(pull: Block) -> list[str]:
            strongest = _largest(pull, np.arange(len(pull)), _WORDS_AN_END)
            return [self._corpus.vocabulary.words[w] for w in strongest if pull[w] > weakest]

        return pulling(-loadings), pulling(loadings)


def _empty_table(rows: int, topn: int) -> Table:
    return np.full((rows, topn), -1), np.zeros((rows, topn))


def _nearest(units: Block, asked: NDArray[np.intp], topn: int) -> tuple[NDArray[np.intp], Block]:
    """For each asked row of `units`, the `topn` other rows of largest cosine, and the cosines.

    Those lie in the `topn` runs of rows that have the largest maxima, so only these are sorted.
    """
    each = np.arange(len(asked))[:, None]
    cosines = np.full((-(-len(units) // _RUN) * _RUN, len(asked)), -np.inf, np.float32)
    np.matmul(units, units[asked].T, out=cosines[: len(units)])
    cosines[asked[:, None], each] = -np.inf
    maxima = cosines.reshape(-1, _RUN, len(asked)).max(axis=1).T
    runs = np.argpartition(-maxima, min(topn, maxima.shape[1]) - 1)[:, :topn]
    rows = (np.sort(runs)[:, :, None] * _RUN + np.arange(_RUN)).reshape(len(asked), -1)
    best = rows[each, np.argsort(-cosines[rows, each], kind="stable")[:, :topn]]
    return best, cosines[best, each]


def _largest(values: NDArray[Any], word_ids: NDArray[Any], topn: int) -> NDArray[np.intp]:
    """Where the `topn` largest values are, largest first. The more frequent word wins a tie."""
    least = np.partition(values, -topn)[-topn] if len(values) > topn else -np.inf
    contenders = np.flatnonzero(values >= least)
    return contenders[np.lexsort((word_ids[contenders], -values[contenders]))][:topn]
