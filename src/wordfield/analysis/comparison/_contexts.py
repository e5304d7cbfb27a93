"""The company that words keep: the mean spectral vector of the words around them.

A mean is linear in the text. Any split of the units is therefore a weighted sum of the same
cells, with no new SVD, and a word's expected place does not depend on how often it occurs.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ...corpus import Corpus
from ...fields import sentence_weights
from ...vectors import unit
from ._units import Integers, Units

Floats = NDArray[Any]  # single precision, which NumPy's types lose track of in arithmetic

DIMENSIONS = 64
WINDOW = 5

_OFFSETS = np.r_[-WINDOW:0, 1 : WINDOW + 1]
_NEARNESS = (WINDOW + 1 - np.abs(_OFFSETS)).astype(np.float32)
_MOST_IN_CELL = 100  # occurrences; by then the cell has 96% of the weight that it can reach
_BATCH_WORDS, _BATCH_OCCURRENCES = 128, 1_000_000


@dataclass(frozen=True)
class Cells:
    """Some words, unit by unit."""

    counts: Integers  # (n_units, n_words)
    means: Floats  # (n_units, n_words, dim) the mean context; zero where the word is absent


class Contexts:
    """Reads the contexts of words from the units of a corpus."""

    def __init__(self, corpus: Corpus, vectors: Floats, units: Units) -> None:
        self.corpus, self.units = corpus, units
        counts = corpus.vocabulary.counts
        weights = sentence_weights(counts)
        leading = unit(np.asarray(vectors[:, :DIMENSIONS]))
        centred = leading - np.average(leading, axis=0, weights=counts * weights)
        table = centred * (weights / np.average(weights, weights=counts))[:, None]
        # The last row stands for whatever is no context.
        self._table = np.pad(table, [(0, 1), (0, 0)]).astype(np.float32)

    def cells(self, words: Integers) -> Cells:
        """Count the words in each unit, and average their contexts there."""
        parts = [self._cells(some) for some in self.batches(words)]
        return Cells(np.hstack([c.counts for c in parts]), np.hstack([c.means for c in parts]))

    def _cells(self, words: Integers) -> Cells:
        positions, column = self.corpus._index.of_many(words)
        piece, inside = self.units.locate(positions)
        cell = self.units.owner[piece[inside]] * len(words) + column[inside]
        shape = (len(self.units), len(words))
        counts = np.bincount(cell, minlength=shape[0] * shape[1])

        taken = np.minimum(counts, _MOST_IN_CELL)
        chosen = inside[np.argsort(cell, kind="stable")[_evenly(taken, counts)]]
        sums = self._sums(positions[chosen], piece[chosen], taken)
        means = sums / np.maximum(taken, 1).astype(np.float32)[:, None]
        return Cells(counts.reshape(shape), means.reshape(*shape, -1))

    def occurrences(self, word: int, most: int) -> tuple[Integers, Integers, Floats]:
        """The position, unit and context of a word's occurrences: up to `most` in each group."""
        positions = self.corpus.positions(word)
        piece, inside = self.units.locate(positions)
        group = self.units.group[self.units.owner[piece[inside]]]
        counts = np.bincount(group)
        chosen = inside[np.argsort(group, kind="stable")[_evenly(np.minimum(counts, most), counts)]]
        contexts = self._sums(positions[chosen], piece[chosen], np.ones_like(chosen))
        return positions[chosen], self.units.owner[piece[chosen]], contexts

    def batches(self, words: Integers) -> list[Integers]:
        """Split the words so that the cells of each part take little memory."""
        cost = np.maximum(self.corpus.vocabulary.counts[words], _BATCH_OCCURRENCES // _BATCH_WORDS)
        cuts = np.flatnonzero(np.diff(np.cumsum(cost) // _BATCH_OCCURRENCES)) + 1
        return [words[a:b] for a, b in pairwise([0, *cuts, len(words)]) if b > a]

    def _sums(self, positions: Integers, piece: Integers, run_lengths: Integers) -> Floats:
        """The summed contexts of each consecutive run of the positions."""
        ids, nothing = self.corpus.ids, len(self._table) - 1
        start, stop = self.units.pieces[piece].T[:, :, None]
        # A place beyond the piece reads as the word itself, which is never its own context.
        places = positions[:, None] + _OFFSETS
        places = np.where((start <= places) & (places < stop), places, positions[:, None])
        around = np.minimum(ids[places], nothing)
        around[around == ids[positions, None]] = nothing
        rows = np.concatenate([[0], np.cumsum(run_lengths)]) * len(_OFFSETS)
        entries = (np.tile(_NEARNESS, len(positions)), around.ravel(), rows)
        return csr_array(entries, shape=(len(run_lengths), nothing + 1)) @ self._table


def _evenly(taken: Integers, lengths: Integers) -> Integers:
    """Indices of `taken[i]` evenly spaced items from each of consecutive runs of `lengths[i]`."""
    run = np.repeat(np.arange(len(taken)), taken)
    rank = np.arange(len(run)) - (np.cumsum(taken) - taken)[run]
    return (np.cumsum(lengths) - lengths)[run] + rank * lengths[run] // taken[run]
