"""The groups of words that training learns from."""

import numpy as np
from numpy.typing import NDArray

from .._workers import Workers, ranges
from ..corpus import Corpus
from ._shape import Floats

Ids = NDArray[np.int32]

GROUP = 8  # words in a group

_MOST_TOKENS = 30_000_000  # a longer text is sampled, in stretches
_STRETCH = 100_000
_DRAWS = 1 << 20
_POOL = 12_000  # neighbours are sought among this many of the most frequent words
_ID_BITS, _GRAIN = 14, 1 << 16


class Drawing:
    """Draws words in proportion to some weights."""

    def __init__(self, weights: Floats) -> None:
        edges = np.cumsum(weights) / weights.sum()
        self._table = edges[:-1].searchsorted((np.arange(_DRAWS) + 0.5) / _DRAWS).astype(np.int32)

    def __call__(self, rng: np.random.Generator, *size: int) -> Ids:
        return self._table[rng.integers(_DRAWS, size=size)]


class Runs:
    """Runs of words from the text, with frequent words thinned out as in word2vec.

    Where a run meets the end of its document, the rest is `blank`, the id after the last word.
    """

    def __init__(self, corpus: Corpus, rng: np.random.Generator) -> None:
        counts = corpus.vocabulary.counts
        self.blank = len(counts)
        # Thinning at 1e-5 would leave too little of a small text.
        threshold = max(1e-5 * counts.sum(), min(170, counts[len(counts) // 4]))
        chance = np.append(np.sqrt(threshold / np.maximum(counts, 1)), 0).astype(np.float32)
        stretches = ranges(corpus.n_tokens, _STRETCH)
        chosen = np.sort(rng.permutation(len(stretches))[: _MOST_TOKENS // _STRETCH])
        ends, parts = corpus.spans()[:, 1], []
        for start, stop in (stretches[i] for i in chosen):
            ids = np.minimum(corpus.ids[start:stop], self.blank)
            kept = np.flatnonzero(rng.random(len(ids), np.float32) < chance[ids])
            cuts = np.append(ends[slice(*ends.searchsorted([start, stop]))], stop) - start
            parts.append(np.insert(ids[kept], kept.searchsorted(cuts), self.blank))
        self._stream = np.concatenate([*parts, np.full(GROUP, self.blank)]).astype(np.int32)

    def __call__(self, rng: np.random.Generator, n: int) -> Ids:
        runs = self._stream[rng.integers(len(self._stream) - GROUP, size=(n, 1)) + np.arange(GROUP)]
        runs[np.logical_or.accumulate(runs == self.blank, axis=1)] = self.blank
        return runs


class Neighbourhoods:
    """A word and some of the words nearest to it in the spectral vectors, the nearer oftener."""

    def __init__(self, vectors: Floats, counts: NDArray[np.int64], workers: Workers) -> None:
        pool = vectors[:_POOL]
        size = int(np.clip(len(pool) // 40, min(len(pool), GROUP), 300))

        def nearest(piece: tuple[int, int]) -> NDArray[np.int16]:
            # A distance with its word's id in the low bits sorts far faster than by argsort.
            keys = ((vectors[slice(*piece)] * -_GRAIN) @ pool.T).astype(np.int32)
            keys <<= _ID_BITS
            keys |= np.arange(len(pool), dtype=np.int32)
            keys.partition(size - 1)
            return (np.sort(keys[:, :size]) & (1 << _ID_BITS) - 1).astype(np.int16)

        self._nearest = np.concatenate(list(workers.map(nearest, ranges(len(vectors), 256))))
        self._draw = Drawing(np.minimum(counts, 2000) ** 0.25)

    def __call__(self, rng: np.random.Generator, n: int) -> Ids:
        words = self._draw(rng, n, 1)
        ranks = (rng.random((n, GROUP - 1)) ** 2 * self._nearest.shape[1]).astype(np.intp)
        return np.concatenate([words, self._nearest[words, ranks]], axis=1)
