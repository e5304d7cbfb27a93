"""The words around each occurrence of a word, summed into one vector."""

from __future__ import annotations

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from .._workers import ranges
from ..corpus import Corpus
from ..vectors import Vectors

Array = NDArray[Any]

REACH = 30
OFFSETS = np.r_[-REACH:0, 1 : REACH + 1]
CLOSENESS = np.abs(OFFSETS).astype(np.float32) ** -0.6

_COMMON = 5e-4  # a word of this probability counts half
_PMI_FLOOR = 0.1  # a word never seen with the target still says what the topic is
_BACKGROUND_WINDOWS = 3000
_DAMPING = 0.35  # the power of its variance that an axis is divided by; 0.5 would whiten it
_FORM_COSINE, _LONGEST_ENDING = 0.6, 2
_FLOATS_AT_ONCE = 1 << 17


def evenly(items: Array, most: int) -> Array:
    """At most `most` of the items, spread from first to last."""
    count = min(most, len(items))
    return items[np.arange(count) * len(items) // count]


def weighted_sums(windows: Array, factors: Array, table: Array) -> Array:
    """For each window, the sum over its words of their factor times their row of `table`."""
    sums = np.empty((len(windows), table.shape[1]), np.float32)
    step = max(1, _FLOATS_AT_ONCE // (windows.shape[1] * table.shape[1]))
    for start, stop in ranges(len(windows), step):
        rows = table.take(windows[start:stop], axis=0, mode="clip")
        sums[start:stop] = (factors[start:stop, None] @ rows)[:, 0]
    return sums


class Space:
    """The word vectors, less their mean, and with the corpus's broadest contrasts turned down.

    Any two passages differ most in style: in the sample, by being Shakespeare or the Bible. Left
    at full strength, those few axes would cut every word in two.

    A window is a row of ids, one for each of `OFFSETS`. The id `blank` stands for whatever says
    nothing: a word that is not kept, the word itself, a place outside the document.
    """

    def __init__(self, corpus: Corpus, vectors: Array) -> None:
        self.corpus, self._vectors = corpus, vectors
        self._spans = corpus.spans()
        self.blank = len(corpus.vocabulary)
        group_of = {book: i for i, books in enumerate(corpus.groups.values()) for book in books}
        self._group_of_book = np.array([group_of[book] for book in corpus.books])
        counts = corpus.vocabulary.counts
        self.probabilities = (counts / counts.sum()).astype(np.float32)
        self.rarities = _COMMON / (_COMMON + self.probabilities)
        chances = self.probabilities * self.rarities
        self._mean = chances @ vectors / chances.sum()

        places = np.linspace(0, corpus.n_tokens - 1, _BACKGROUND_WINDOWS).astype(np.int64)
        windows = self.windows(places)
        sums = self._centred_sums(windows, np.append(self.rarities, np.float32(0))[windows])
        variances, axes = np.linalg.eigh(sums.T @ sums)
        # The floor keeps a vocabulary too small to fill the axes from losing its real ones.
        usual = max(np.median(variances), 1e-3 * variances[-1], 1e-20)
        self._axes = axes * np.maximum(variances / usual, 1) ** -_DAMPING

    @classmethod
    def of(cls, corpus: Corpus, vectors: Vectors) -> Space:
        """The space of a model, worked out once."""
        space = _spaces.get(vectors)
        if space is None or space.corpus is not corpus:
            space = _spaces[vectors] = cls(corpus, vectors.vectors)
        return space

    def sources(self, positions: Array) -> Array:
        """The number of the group of books that each position is in."""
        return self._group_of_book[self.corpus.book_starts.searchsorted(positions, "right") - 1]

    def windows(self, positions: Array) -> Array:
        """The windows around these positions in the corpus."""
        spans = self._spans[self._spans[:, 0].searchsorted(positions, "right") - 1]
        return self._cut(self.corpus.ids, positions, spans[:, :1], spans[:, 1:])

    def windows_in(self, ids: Array, positions: Array) -> Array:
        """The windows around positions in a new text."""
        return self._cut(ids, positions, 0, len(ids))

    def _cut(self, ids: Array, positions: Array, start: Array | int, stop: Array | int) -> Array:
        places = positions[:, None] + OFFSETS
        found = ids.take(places, mode="clip")
        silent = (found < 0) | (found >= self.blank) | (found == ids[positions, None])
        return np.where(silent | (places < start) | (places >= stop), self.blank, found)

    def tally(self, windows: Array) -> tuple[Array, Array]:
        """How much of each word is in the windows (nearer counts more), and is expected."""
        closeness = np.broadcast_to(CLOSENESS, windows.shape)
        observed = np.bincount(windows.ravel(), closeness.ravel(), self.blank + 1)[:-1]
        observed = observed.astype(np.float32)
        return observed, observed.sum() * self.probabilities

    def weights(self, windows: Array) -> Array:
        """What each id counts for: more if it is rare, and more if it keeps the word company."""
        observed, expected = self.tally(windows)
        pmi = np.log(np.maximum((observed + 1) / (expected + 1), 1))
        return np.append(self.rarities * np.sqrt(pmi + _PMI_FLOOR), np.float32(0))

    def contexts(self, windows: Array, weights: Array) -> Array:
        """For each window, the sum over its words of closeness * weight * vector."""
        return self._centred_sums(windows, weights[windows] * CLOSENESS) @ self._axes

    def _centred_sums(self, windows: Array, factors: Array) -> Array:
        sums = weighted_sums(windows, factors, self._vectors)
        return sums - np.outer(factors.sum(axis=1), self._mean)

    def longer_form(self, word_id: int) -> int | None:
        """The commonest word that is this one with a short ending and is used alike: its plural."""
        words = self.corpus.vocabulary.words
        alike = np.flatnonzero(self._vectors @ self._vectors[word_id] >= _FORM_COSINE).tolist()
        forms = (i for i in alike if 0 < len(words[i]) - len(words[word_id]) <= _LONGEST_ENDING)
        return next((i for i in forms if words[i].startswith(words[word_id])), None)

    def direction(self, word_ids: list[int]) -> Array:
        """The mean vector of some words."""
        return np.asarray((self._vectors[word_ids].mean(axis=0) - self._mean) @ self._axes)

    def products(self, directions: Array) -> Array:
        """The dot product of every word with each direction: (words, directions)."""
        pulled = self._axes @ directions.T
        return np.asarray(self._vectors @ pulled - self._mean @ pulled)


_spaces: WeakKeyDictionary[Vectors, Space] = WeakKeyDictionary()
