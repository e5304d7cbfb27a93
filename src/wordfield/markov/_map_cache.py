"""The map for any books, order and weighting, aligned so that only real shifts move."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import orthogonal_procrustes
from scipy.sparse import csr_array

from .._workers import ranges
from ..corpus import Corpus
from ._followers import add_followers, next_word_counts
from ._gram import Block
from ._lanczos import right_vectors
from ._sources import group_shares, label_ranks
from ._spectrum import serial_algebra, signs
from ._text import Books, Text, check_order
from ._weighting import check_weighting, weighted

Ids = Sequence[int] | NDArray[np.integer]
Table = tuple[NDArray[np.intp], NDArray[np.float64]]  # word ids, -1 for none, and their values
Ends = tuple[list[str], list[str]]
_Enabled = tuple[int, ...]

_ROWS_REMEMBERED = 1_000_000  # over all states: about 300 MB
_TOKENS_REMEMBERED = 20_000_000  # over all matrices of counts: about 200 MB
_WORDS_AN_END = 4
_WEAKEST_LOADING = 0.15  # of the strongest on its axis


@dataclass(frozen=True, eq=False)
class MapView:
    """The words that are on the map in one state, most frequent in the corpus first."""

    word_ids: NDArray[np.intp]
    xy: Block  # components 2 and 3, after alignment
    counts: NDArray[np.int64]  # in the enabled books
    group_shares: NDArray[np.float64]  # (words, groups); rows sum to one
    label_rank: NDArray[np.intp]  # 0 is the first word to label
    axes: tuple[Ends, Ends]  # for x and y, the next words that pull to the low and the high end

    @property
    def source(self) -> NDArray[np.intp]:
        """The group that uses each word at the highest rate."""
        return self.group_shares.argmax(axis=1)

    @property
    def lean(self) -> NDArray[np.float64]:
        """How much of its source's hue a word gets: 1 if it is alone, 0 if another draws level."""
        runner_up, top = np.sort(np.pad(self.group_shares, ((0, 0), (1, 0))))[:, -2:].T
        return (1 - runner_up / top) ** 2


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
        self._all: _Enabled = tuple(range(len(corpus.books)))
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
        """The likeliest next words and their probabilities; none if the word is absent."""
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
        ids, values = _empty_table(len(word_ids), topn)
        for row, word in enumerate(word_ids):
            entries = slice(counts.indptr[word], counts.indptr[word + 1])
            columns, observed = counts.indices[entries], counts.data[entries]
            best = _largest(observed, columns, topn)
            ids[row, : len(best)], values[row, : len(best)] = (
                columns[best],
                observed[best] / observed.sum(),
            )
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
        rows = np.flatnonzero(np.isin(word_ids, placed))
        for start, stop in ranges(len(rows), 128):
            asked = placed.searchsorted(np.asarray(word_ids)[rows[start:stop]])
            with serial_algebra():
                cosines = units[asked] @ units.T
            for row, own, cosine in zip(rows[start:stop], asked, cosines, strict=True):
                best = _largest(cosine, placed, topn + 1)
                best = best[best != own][:topn]
                ids[row, : len(best)], values[row, : len(best)] = placed[best], cosine[best]
        return ids, np.minimum(values, 1)

    def _key(self, books: Books, order: int, weighting: str) -> tuple[_Enabled, int, str]:
        check_order(order, lowest=1)
        check_weighting(weighting)
        return tuple(self._corpus.select(books)), order, weighting

    def _named(self, table: Table) -> list[tuple[str, float]]:
        pairs = zip(table[0][0].tolist(), table[1][0].tolist(), strict=True)
        return [(self._corpus.vocabulary.words[word], value) for word, value in pairs if word >= 0]

    @cached_property
    def _whole_text(self) -> Text:
        return Text(self._corpus, self._corpus.spans())

    def _count(self, books: _Enabled, order: int) -> csr_array:
        n_words = len(self._corpus.vocabulary)
        if books != self._all:
            nothing = csr_array((n_words, n_words), dtype=np.int32)
            return add_followers(nothing, Text(self._corpus, self._corpus.spans(books)), 1, order)
        if order == 1:
            return next_word_counts(self._whole_text, n_words)
        return add_followers(self._counts(books, order - 1), self._whole_text, order, order)

    def _anchor(self, books: _Enabled, order: int, weighting: str) -> _State | None:
        """The state that this one is aligned onto, and whose SVD starts this one's."""
        if books != self._all:
            return self._states(self._all, order, weighting)
        return self._states(books, order - 1, weighting) if order > 1 else None

    def _solve(self, books: _Enabled, order: int, weighting: str) -> _State:
        anchor = self._anchor(books, order, weighting)
        matrix = weighted(self._counts(books, order), weighting, np.float32)
        with serial_algebra():
            basis = right_vectors(matrix, anchor.basis if anchor else None)
            points = (matrix @ basis)[:, 1:]  # A V = U Sigma
            if anchor:
                # A word that either state lacks is a row of zeros there, and so takes no part.
                rotation, _ = orthogonal_procrustes(points, anchor.points)
            else:
                rotation = np.diag(signs(points))
            present = np.flatnonzero(np.diff(matrix.indptr))
            return _State(present, basis, points @ rotation, basis[:, 1:] @ rotation[:, :2])

    def _describe(self, books: _Enabled, order: int, weighting: str) -> MapView:
        state = self._states(books, order, weighting)
        counts = self._corpus.book_counts()[list(books)][:, state.present]
        return MapView(
            word_ids=state.present,
            xy=state.points[state.present, :2],
            counts=counts.sum(axis=0),
            group_shares=group_shares(self._corpus, list(books), counts),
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


def _largest(values: NDArray[Any], word_ids: NDArray[Any], topn: int) -> NDArray[np.intp]:
    """Where the `topn` largest values are, largest first. The more frequent word wins a tie."""
    least = np.partition(values, -topn)[-topn] if len(values) > topn else -np.inf
    contenders = np.flatnonzero(values >= least)
    return contenders[np.lexsort((word_ids[contenders], -values[contenders]))][:topn]
