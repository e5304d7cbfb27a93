"""The one encoder of contexts: the words around a use, as a topic and as grammar.

A *window* is a row of ids, one for each of `OFFSETS`. The id `blank` stands for a word that is
not kept, and for a place outside the document. A window's *sums* are its topic, of length one,
followed by its grammar: what the two words on each side say of the word between them.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._workers import ranges
from ..corpus import Corpus
from ..corpus._search import document_bounds
from ._vectors import unit

Array = NDArray[Any]

REACH = 30
OFFSETS = np.r_[-REACH:0, 1 : REACH + 1]
CLOSENESS = np.abs(OFFSETS).astype(np.float32) ** -0.65
NEIGHBOURS = slice(REACH - 2, REACH + 2)
PMI_FLOOR = 0.1  # a word never seen with the target still says what the topic is
NEGLIGIBLE = 0.025  # of the weightiest word of a window

_STEPS = 200  # of a byte, in a length of one
_NEIGHBOUR_WEIGHTS = np.array([0.5, 1, 1, 0.5], np.float32)
_COMMON = 3e-4  # a word of this probability counts half
_DRAWN_FROM = np.r_[-4:0, 1:5]
_MIXERS = np.random.default_rng(0).integers(2**63, size=8, dtype=np.uint64) * 2 + 1
_FLOATS_AT_ONCE = 1 << 17


def to_bytes(rows: Array) -> NDArray[np.int8]:
    """The directions of rows, in a byte a number. `from_bytes` gives them back at length one."""
    return np.rint(127 * rows / (np.abs(rows).max(axis=-1, keepdims=True) + 1e-20)).astype(np.int8)


def from_bytes(rows: Array) -> Array:
    return unit(rows.astype(np.float32))


def read_only(array: Array) -> Array:
    """Numba compiles a kernel again for an array that differs from the last in being writable."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def weighted_sums(windows: Array, factors: Array, table: Array) -> Array:
    """For each window, the sum over its places of their factor times their word's row."""
    sums = np.empty((len(windows), table.shape[1]), np.float32)
    step = max(1, _FLOATS_AT_ONCE // (windows.shape[1] * table.shape[1]))
    for start, stop in ranges(len(windows), step):
        sums[start:stop] = (factors[start:stop, None] @ table.take(windows[start:stop], axis=0))[
            :, 0
        ]
    return sums


class Contexts:
    """Encodes the uses of words in one corpus, by the tables that `_context_tables` makes.

    This form needs no compiler. `CompiledContexts` gives the same results sooner.
    """

    def __init__(self, corpus: Corpus, vectors: Array, tables: Mapping[str, Array]) -> None:
        self.corpus, self.vectors, self.tables = corpus, vectors, tables
        self.blank = len(corpus.vocabulary)
        counts = np.append(corpus.vocabulary.counts, 0)
        self.probabilities = (counts / counts.sum()).astype(np.float32)
        self.rarities = np.float32(counts > 0) * _COMMON / (_COMMON + self.probabilities)

    @property
    def topic_size(self) -> int:
        return len(self.tables["topic_mean"])

    def topics_of(self, words: Array) -> Array:
        """Word vectors, less their mean, and with the corpus's broadest contrasts turned down.

        They are bytes, so that the rows of the common words stay in the processor's cache.
        """
        leading = unit(self.vectors[np.minimum(words, self.blank - 1), : self.topic_size])
        topics = (leading - self.tables["topic_mean"]) @ self.tables["topic_axes"]
        return np.rint(topics * _STEPS).clip(-127, 127).astype(np.int8)

    @cached_property
    def neighbours(self) -> Array:
        """(words + 1, 4, size): the grammar that a common word gives from each nearest place."""
        table = from_bytes(self.tables["neighbours"]) * _NEIGHBOUR_WEIGHTS[:, None]
        return np.pad(table, [(0, 1), (0, 0), (0, 0)])

    def sample(self, positions: Array, most: int) -> Array:
        """The indices of up to `most` uses. Their words choose them, not the order of the books."""
        around = self.corpus.ids.take(positions[:, None] + _DRAWN_FROM, mode="clip")
        draws = around.astype(np.uint64) @ _MIXERS
        draws = (draws ^ draws >> np.uint64(31)) * _MIXERS[0]
        if len(draws) <= most:
            return draws.argsort(kind="stable")
        low = np.flatnonzero(draws <= np.partition(draws, most)[most])
        return low[draws[low].argsort(kind="stable")[:most]]

    def windows(self, positions: Array, lengths: Array) -> Array:
        """The windows around the uses that start at `positions` and have so many tokens."""
        bounds = document_bounds(self.corpus, positions[:, None])
        return self.cut(self.corpus.ids, positions, lengths, *bounds)

    def cut(self, ids: Array, positions: Array, lengths: Array, start: Any, stop: Any) -> Array:
        """Windows from any `ids`, each reaching no further than its `start` and `stop`."""
        places = positions[:, None] + OFFSETS
        places[:, REACH:] += lengths[:, None] - 1
        found = np.minimum(ids.take(places, mode="clip"), self.blank)
        found[(found < 0) | (places < start) | (places >= stop)] = self.blank
        return found

    def weights(self, windows: Array) -> Array:
        """What each id counts for: more if it is rare, and more if it is common in `windows`."""
        observed = np.bincount(windows.ravel(), np.tile(CLOSENESS, len(windows)), self.blank + 1)
        expected = observed[:-1].sum() * self.probabilities
        pmi = np.log(np.maximum((observed + 1) / (expected + 1), 1))
        return (self.rarities * np.sqrt(pmi + PMI_FLOOR)).astype(np.float32)

    def sums(self, windows: Array, weights: Array) -> Array:
        """Each window's topic and grammar, side by side."""
        present = np.zeros(self.blank + 1, bool)
        present[windows] = True
        rows, table = (present.cumsum() - 1)[windows], self.topics_of(np.flatnonzero(present))
        factors = weights[windows] * CLOSENESS
        factors *= factors > np.float32(NEGLIGIBLE) * factors.max(axis=1, keepdims=True)
        topics = weighted_sums(rows, factors, table.astype(np.float32))
        nearest = np.minimum(windows[:, NEIGHBOURS], len(self.neighbours) - 1)
        return np.hstack([unit(topics), self.neighbours[nearest, np.arange(4)].sum(axis=1)])
