"""The contexts of words: the mean spectral vector of the words around them.

A mean is linear in the text, so a word's expected place does not depend on how often it occurs.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from .._progress import Progress, Report
from .._query import best
from .._workers import Workers, one_thread
from ..corpus import Passage
from ..fields import sentence_weights
from ..vectors import unit
from ._design import FEWEST_UNITS, Design
from ._permutation import Floats, Integers, Tally

WINDOW = 5

_DIMENSIONS = 64
_OFFSETS = np.r_[-WINDOW:0, 1 : WINDOW + 1]
_NEARNESS = (WINDOW + 1 - np.abs(_OFFSETS)).astype(np.float32)
_MOST_IN_CELL = 50  # occurrences that are read
_CORRELATION = 0.2  # the intraclass correlation that weighs a cell in a mean
_COMMONEST, _STABLE = 1000, 0.9  # words; and the share of them that show style
_RIDGE = 2.0
_BATCH_CELLS, _BATCH_OCCURRENCES = 30_000, 1_000_000
_NEIGHBOURS = 5
_SEARCHED = 4000  # occurrences, for typical passages


class Means(NamedTuple):
    """Some words in each cell of a design. Each array begins with (cells, words)."""

    read: Floats  # how many occurrences
    means: Floats  # their mean context; zero where the word is absent
    scatter: Floats  # the squares about that mean

    @property
    def weights(self) -> Floats:
        """What each cell's occurrences are worth: a burst counts for five at most."""
        return self.read / (1 + _CORRELATION * (self.read - 1))

    def places(self, members: Floats) -> Floats:
        """(groups, words, dimensions): the weighted mean of the cells that each row marks."""
        totals = np.maximum(members @ self.weights, 1)
        return np.tensordot(members, self.weights[..., None] * self.means, 1) / totals[..., None]

    def tally(self, word: int) -> Tally:
        """One of the words, for the test."""
        n, mean = self.read[:, word], self.means[:, word]
        squares = self.scatter[:, word] + n * (mean * mean).sum(axis=1)
        return Tally(n, (n[:, None] * mean)[:, None], squares[:, None])


class Contexts:
    """Reads the contexts of words from the cells of a design, less the style of each cell.

    Style is what all words share: a linear map from a word's usual context to how the cell departs
    from it, fitted to the frequent words. It is blind to the groups, so shuffles need no new fit.
    """

    @one_thread()
    def __init__(self, vectors: Floats, design: Design) -> None:
        self.design, self.corpus, counts = design, design.corpus, design.corpus.vocabulary.counts
        weights = sentence_weights(counts)
        leading = unit(np.asarray(vectors[:, :_DIMENSIONS]))
        centred = leading - np.average(leading, axis=0, weights=counts * weights)
        # The last row stands for whatever is no context.
        self._table = np.pad(centred * weights[:, None], [(0, 1), (0, 0)]).astype(np.float32)
        self.counts = design.word_counts()

        size, totals = leading.shape[1] + 1, self.counts.sum(axis=0)
        gram = np.tile(_RIDGE * np.eye(size, dtype=np.float32), (len(design.tokens), 1, 1))
        cross = np.zeros_like(gram[:, :, 1:])
        for words in self.batches(np.argsort(-totals, kind="stable")[:_COMMONEST]):
            found = self._raw(words)
            usual, weights = self._usual(found), found.weights
            away = found.means - usual[:, 1:]
            scatter = (weights**2 * (away**2).sum(axis=2)).sum(axis=0) / (weights.sum(axis=0) + 1)
            weighted = (weights * (scatter <= np.quantile(scatter, _STABLE)))[:, None] * usual.T
            gram += weighted @ usual
            cross += weighted @ away
        self._style, total = np.linalg.solve(gram, cross), gram.sum(axis=0)
        self.centre = total[0, 1:] / total[0, 0]  # the mean place of the frequent words
        self.spread = np.trace(total[1:, 1:]) / total[0, 0] - self.centre @ self.centre  # about it

    def _usual(self, found: Means) -> Floats:
        """(words, 1 + dimensions): a one, and the word's place in all the text."""
        place = found.places(np.ones((1, len(found.read)), np.float32))[0]
        return np.pad(place, [(0, 0), (1, 0)], constant_values=1)

    def batches(self, words: Integers) -> list[Integers]:
        """Split the words so that the `means` of each part take little memory."""
        least = _BATCH_OCCURRENCES * len(self.design.tokens) // _BATCH_CELLS
        cost = np.maximum(self.corpus.vocabulary.counts[words], least)
        cuts = np.flatnonzero(np.diff(np.cumsum(cost) // _BATCH_OCCURRENCES)) + 1
        return [words[a:b] for a, b in pairwise([0, *cuts, len(words)]) if b > a]

    def means(self, words: Integers) -> Means:
        """Count the words in each cell, and average their contexts there."""
        found = self._raw(words)
        style = (found.read > 0)[..., None] * (self._usual(found) @ self._style)
        return found._replace(means=found.means - style)

    def _raw(self, words: Integers) -> Means:
        positions, column = self.corpus.positions_of(words)
        cell, shape = self.design.cell_of(positions), (len(self.design.tokens), len(words))
        positions, cell = positions[cell >= 0], (cell * len(words) + column)[cell >= 0]
        counts = np.bincount(cell, minlength=shape[0] * shape[1])
        read = np.minimum(counts, _MOST_IN_CELL)
        ends, run = np.append(0, read.cumsum()), np.arange(len(read)).repeat(read)
        step = (np.arange(len(run)) - ends[run]) * counts[run] // read[run]
        evenly = cell.argsort(kind="stable")[(counts.cumsum() - counts)[run] + step]
        entries = 1 / read[run].astype(np.float32), np.arange(len(run)), ends
        mean, around = csr_array(entries, (len(read), len(run))), self._around(positions[evenly])
        means = mean @ around
        scatter = read * (mean @ (around * around).sum(axis=1) - (means * means).sum(axis=1))
        read = read.reshape(shape).astype(np.float32)
        return Means(read, means.reshape(*shape, -1), scatter.reshape(shape))

    def _around(self, positions: Integers) -> Floats:
        """The context of each occurrence, of length one. Nearer and rarer words weigh more."""
        ids, nothing = self.corpus.ids, len(self._table) - 1
        start, stop = self.design.spans[self.design.piece_of(positions)].T[:, :, None]
        # A place beyond the piece reads as the word itself, which is never its own context.
        places = positions[:, None] + _OFFSETS
        places = np.where((start <= places) & (places < stop), places, positions[:, None])
        around = np.minimum(ids[places], nothing)
        around[around == ids[positions, None]] = nothing
        rows = np.arange(len(positions) + 1) * len(_OFFSETS)
        entries = np.tile(_NEARNESS, len(positions)), around.ravel(), rows
        return unit(csr_array(entries, (len(positions), nothing + 1)) @ self._table)

    def typical(self, word: int, group: int, topn: int) -> list[Passage]:
        """Passages like this group's use of a word and unlike the others', each of another unit."""
        positions = self.design.sample(self.corpus.positions(word), _SEARCHED)
        around, here = self._around(positions), self.design.group_of(positions) == group
        own, other = (unit(around[rows].sum(axis=0)) for rows in (here, ~here))
        ranked = positions[here][np.argsort(-around[here] @ (own - other / 2), kind="stable")]
        firsts = np.unique(self.design.cell_of(ranked), return_index=True)[1]
        return self.corpus.passages(ranked[np.sort(firsts)[:topn]])


class Places(Contexts):
    """Where the words stand in each group. A word that is frequent and widespread is `usable`."""

    def __init__(self, vectors: Floats, design: Design, min_each: int, threads: int | None) -> None:
        super().__init__(vectors, design)
        self._threads = threads
        self._members = (design.cells.group == np.arange(len(design.names))[:, None]).astype(int)
        # Each array begins with (groups, words).
        self.uses, self.units = self._members @ self.counts, self._members @ (self.counts > 0)
        self.usable = (self.uses >= min_each) & (self.units >= FEWEST_UNITS)
        self.places = np.zeros((*self.uses.shape, len(self.centre)), np.float32)

    def locate(self, report: Report, also: Callable[[Integers, Means], None] | None = None) -> None:
        """Fill the `places`, of length one, and show each batch of words to `also`."""

        def work(words: Integers) -> None:
            found = self.means(words)
            places = found.places(self._members.astype(np.float32))
            self.places[:, words] = unit(places - self.centre)
            if also:
                also(words, found)

        batches = self.batches(np.flatnonzero(self.usable.any(axis=0)))
        with Workers(self._threads) as workers, one_thread():
            for done, _ in enumerate(workers.map(work, batches), 1):
                report(Progress("Comparing", done, len(batches)))

    def nearest(self, word: int, group: int) -> list[int]:
        """The words of one group whose places are closest in angle."""
        cosines = np.where(self.usable[group], self.places[group] @ self.places[group, word], -2)
        return [near for near in best(cosines, _NEIGHBOURS, [word]).tolist() if cosines[near] > -2]


def principal_axes(*clouds: Floats) -> Floats:
    """The two axes (dim, 2) that keep most of the clouds, each cloud counting equally."""
    scaled = np.vstack([cloud / max(float(np.linalg.norm(cloud)), 1e-9) for cloud in clouds])
    scaled = np.pad(scaled, [(0, 2), (0, 2)])  # so that there are always two axes
    axes = np.linalg.svd(scaled, full_matrices=False)[2][:2, :-2]
    return (axes * np.sign(axes[[0, 1], np.abs(axes).argmax(axis=1)])[:, None]).T
