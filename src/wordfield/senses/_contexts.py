"""The words around each occurrence of a word, and what each of them counts for."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._workers import ranges

if TYPE_CHECKING:
    from ..corpus import Corpus

Array = NDArray[Any]

REACH = 30
OFFSETS = np.r_[-REACH:0, 1 : REACH + 1]
CLOSENESS = np.abs(OFFSETS).astype(np.float32) ** -0.75

_COMMON = 1e-3  # a word of this probability counts half
_PMI_FLOOR = 0.1  # a word never seen with the target still says what the topic is
_FLOATS_AT_ONCE = 1 << 19


def evenly(items: Array, most: int) -> Array:
    """At most `most` of the items, spread from first to last."""
    count = min(most, len(items))
    return items[np.arange(count) * len(items) // count]


class Surroundings:
    """Cuts the windows around one word out of a corpus.

    A window is a row of ids, one for each of `OFFSETS`. The id `blank` stands for whatever says
    nothing: a word that is not kept, the word itself, a place outside the document.
    """

    def __init__(self, corpus: Corpus, word_id: int) -> None:
        self._ids = corpus.ids
        self._spans = corpus.spans()
        self.word_id = word_id
        self.blank = len(corpus.vocabulary)
        self.probabilities = corpus.vocabulary.counts / corpus.n_tokens

    def in_corpus(self, positions: Array) -> Array:
        """The windows around these positions."""
        spans = self._spans[self._spans[:, 0].searchsorted(positions, "right") - 1]
        return self._cut(self._ids, positions, spans[:, :1], spans[:, 1:])

    def in_text(self, ids: Array, positions: Array) -> Array:
        """The windows around positions in a text of at least one token."""
        return self._cut(ids, positions, 0, len(ids))

    def _cut(self, ids: Array, positions: Array, start: Array | int, stop: Array | int) -> Array:
        places = positions[:, None] + OFFSETS
        found = ids.take(places, mode="clip")
        silent = (found < 0) | (found >= self.blank) | (found == self.word_id)
        return np.where(silent | (places < start) | (places >= stop), self.blank, found)

    def tally(self, windows: Array) -> tuple[Array, Array]:
        """How much of each word is in the windows, nearer counting more, and how much is due."""
        closeness = np.broadcast_to(CLOSENESS, windows.shape)
        seen = np.bincount(windows.ravel(), closeness.ravel(), self.blank + 1)[:-1]
        return seen, seen.sum() * self.probabilities / self.probabilities.sum()

    def weights(self, windows: Array) -> Array:
        """What each id counts for: more if it is rare, and more if it keeps the word company."""
        seen, due = self.tally(windows)
        pmi = np.log(np.maximum((seen + 1) / (due + 1), 1))
        weights = _COMMON / (_COMMON + self.probabilities) * np.sqrt(pmi + _PMI_FLOOR)
        weights[self.word_id] = 0
        return np.append(weights, 0).astype(np.float32)


def weighted_sums(windows: Array, weights: Array, table: Array) -> Array:
    """For each window, the sum over its words of closeness * weight * the word's row of `table`."""
    sums = np.empty((len(windows), table.shape[1]), np.float32)
    step = max(1, _FLOATS_AT_ONCE // (len(OFFSETS) * table.shape[1]))
    for start, stop in ranges(len(windows), step):
        part = windows[start:stop]
        factors = weights[part] * CLOSENESS
        sums[start:stop] = (factors[:, None] @ table.take(part, axis=0, mode="clip"))[:, 0]
    return sums


@dataclass(frozen=True)
class Contexts:
    """A sample of a word's occurrences, with a row of each array for each."""

    positions: Array
    windows: Array
    sums: Array  # the weighted sum of the window's vectors
    excess: Array  # that sum, less what the same weight of random words would give

    @classmethod
    def of(cls, around: Surroundings, positions: Array, vectors: Array) -> tuple[Contexts, Array]:
        """The contexts at these positions, and the weights that they were summed with."""
        windows = around.in_corpus(positions)
        weights = around.weights(windows)
        sums = weighted_sums(windows, weights, vectors)
        chances = (around.probabilities * weights[:-1]).astype(np.float32)
        background = chances @ vectors / max(chances.sum(), 1e-20)
        excess = sums - np.outer(weights[windows] @ CLOSENESS, background)
        return cls(positions, windows, sums, excess), weights

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, rows: Array) -> Contexts:
        return Contexts(
            self.positions[rows], self.windows[rows], self.sums[rows], self.excess[rows]
        )
