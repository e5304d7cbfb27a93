"""The map for any books, order and weighting, aligned so that only real shifts move."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from threading import RLock
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .._query import best
from .._workers import one_thread, ranges
from ..corpus import Books, Corpus
from ._sources import label_ranks, sources
from ._svd import WIDTH, Block, signs, truncated_svd
from ._text import Text, check_order
from ._weighting import WEIGHTINGS, check_weighting, weighted

Ids = Sequence[int] | NDArray[np.integer]
TopEntries = tuple[NDArray[np.intp], NDArray[np.float64]]  # word ids, -1 for none, and their values
Ends = tuple[list[str], list[str]]
_Enabled = tuple[int, ...]

_ROWS_REMEMBERED = 1_000_000  # over all states: about 300 MB
_TOKENS_REMEMBERED = 20_000_000  # over all matrices of counts: about 200 MB
_TOLERANCE = 0.02  # of the SVD: enough for a picture
_ROWS_AT_ONCE = 96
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


def decompose(matrix: csr_array, guess: Block | None = None) -> tuple[Block, Block]:
    """U S and V. With no `guess` at V it uses no kernel, so a first map waits for no compiling."""
    if guess is None:
        right = truncated_svd(matrix, WIDTH, _TOLERANCE)[1]
        return matrix @ right, right
    from ._products import gram, multiply

    right = truncated_svd(matrix, WIDTH, _TOLERANCE, guess=guess, gram=gram)[1]
    return multiply(matrix, right), right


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
        self._solved = lru_cache(remembered)(self._solve)
        self._solving = {weighting: RLock() for weighting in WEIGHTINGS}
        self._views = lru_cache(remembered)(self._describe)

    def view(self, books: Books = None, order: int = 1, weighting: str = "probability") -> MapView:
        """The map of one state. With no book enabled it has no words."""
        return self._views(*self._key(books, order, weighting))

    def next_words(
        self, word_id: int, books: Books, order: int, topn: int = 10
    ) -> list[tuple[str, float]]:
        """The likeliest next words, each with its share of all that follow; none if absent."""
        return self._named(self.next_word_table([word_id], books, order, topn))

    def neighbours(
        self, word_id: int, books: Books, order: int, weighting: str, topn: int = 10
    ) -> list[tuple[str, float]]:
        """The nearest words, by cosine in all components but the first; none if it is absent."""
        return self._named(self.neighbour_table([word_id], books, order, weighting, topn))

    def next_word_table(self, word_ids: Ids, books: Books, order: int, topn: int) -> TopEntries:
        """`next_words` for many words, as two arrays of (words, topn)."""
        from ._largest import largest

        enabled, order, _ = self._key(books, order, "probability")
        counts = self._counts(enabled, order)
        # Words too rare for the map have no column, and still take their share.
        uses = self._corpus.book_counts()[list(enabled)].sum(axis=0)
        totals = order * uses - self._text.cut_short(order, self._documents(enabled))[: len(uses)]
        ids, observed = largest(counts[np.asarray(word_ids)], topn)
        return ids, observed / np.maximum(totals[np.asarray(word_ids)], 1)[:, None]

    def neighbour_table(
        self, word_ids: Ids, books: Books, order: int, weighting: str, topn: int
    ) -> TopEntries:
        """`neighbours` for many words, as two arrays of (words, topn)."""
        from ._largest import largest

        points = self._states(*self._key(books, order, weighting)).points
        lengths = np.linalg.norm(points, axis=1, keepdims=True)
        placed = np.flatnonzero(lengths)
        units = points[placed] / lengths[placed]
        ids, values = np.full((len(word_ids), topn), -1), np.zeros((len(word_ids), topn))
        rows = np.flatnonzero(np.isin(word_ids, placed))
        asked = placed.searchsorted(np.asarray(word_ids)[rows])
        room = np.empty((min(len(rows), _ROWS_AT_ONCE), len(units)), np.float32)
        with one_thread():
            for start, stop in ranges(len(rows), _ROWS_AT_ONCE):
                cosines = np.matmul(units[asked[start:stop]], units.T, out=room[: stop - start])
                cosines[np.arange(stop - start), asked[start:stop]] = -np.inf
                nearest, values[rows[start:stop]] = largest(cosines, topn)
                ids[rows[start:stop]] = np.where(nearest < 0, -1, placed[nearest])
        return ids, np.minimum(values, 1)

    def _key(self, books: Books, order: int, weighting: str) -> tuple[_Enabled, int, str]:
        check_order(order, lowest=1)
        check_weighting(weighting)
        return tuple(self._corpus.select(books)), order, weighting

    def _named(self, table: TopEntries) -> list[tuple[str, float]]:
        pairs = zip(table[0][0].tolist(), table[1][0].tolist(), strict=True)
        return [(self._corpus.vocabulary.words[word], value) for word, value in pairs if word >= 0]

    def _documents(self, books: _Enabled) -> NDArray[np.bool_]:
        return np.isin(self._corpus.document_books, books)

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

    def _states(self, books: _Enabled, order: int, weighting: str) -> _State:
        """Whoever asks for a state that is being worked out waits, and does not repeat it."""
        with self._solving[weighting]:
            return self._solved(books, order, weighting)

    def _anchor(self, books: _Enabled, order: int, weighting: str) -> _State | None:
        """The state that this one is aligned onto, and whose SVD starts this one's."""
        if books != self._all:
            return self._states(self._all, order, weighting)
        return self._states(books, order - 1, weighting) if order > 1 else None

    def _solve(self, books: _Enabled, order: int, weighting: str) -> _State:
        anchor = self._anchor(books, order, weighting)
        matrix = weighted(self._counts(books, order), weighting, np.float32)
        with one_thread():
            u_sigma, basis = decompose(matrix, anchor.basis if anchor else None)
            points = u_sigma[:, 1:]
            if anchor:
                # A word that either state lacks is a row of zeros there, and so takes no part.
                left, _, right = np.linalg.svd(points.T @ anchor.points)
                rotation = left @ right  # orthogonal Procrustes
            else:
                rotation = np.diag(signs(points))
            present = np.flatnonzero(np.diff(matrix.indptr))
            return _State(present, basis, points @ rotation, basis[:, 1:] @ rotation[:, :2])

    def _describe(self, books: _Enabled, order: int, weighting: str) -> MapView:
        state = self._states(books, order, weighting)
        chosen = list(books)
        counts, present = self._corpus.book_counts()[chosen], state.present
        groups, totals = self._corpus.book_groups[chosen], counts.sum(axis=0)[present]
        source, lean = sources(counts, present, groups, self._corpus.book_sizes[chosen])
        return MapView(
            word_ids=present,
            xy=state.points[present, :2],
            counts=totals,
            groups=np.unique(groups),
            source=source,
            lean=lean,
            label_rank=label_ranks(counts, present, totals),
            axes=(self._ends(state.loadings[:, 0]), self._ends(state.loadings[:, 1])),
        )

    def _ends(self, loadings: Block) -> Ends:
        weakest = _WEAKEST_LOADING * np.abs(loadings).max()

        def pulling(pull: Block) -> list[str]:
            strongest = best(pull, _WORDS_AN_END)
            return [self._corpus.vocabulary.words[w] for w in strongest if pull[w] > weakest]

        return pulling(-loadings), pulling(loadings)
