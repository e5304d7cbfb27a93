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
_ANCHORS, _JOINS = 3000, 40  # and how many of them a word joins, on average
_REACH, _RANK_POWER = 0.05, 2  # a word joins the anchor at rank reach * anchors * uniform ** power
_PARTS = 1000
_WIDE, _RANGE_POWER = 400, 0.7  # a word is drawn by this power of its range, up to that range
_ID_BITS, _RESOLUTION = 14, 1 << 16


def word_ranges(corpus: Corpus) -> NDArray[np.int64]:
    """Each word's *range*: in how many of a thousand equal parts of the text it stands.

    Fields are fitted best where that is wide. A count would favour the names of one passage.
    """
    found = np.zeros(len(corpus.vocabulary) + 1, np.int64)
    for part in np.array_split(corpus.ids, _PARTS):
        found[np.minimum(part, len(found) - 1)] += 1  # once, however often it is there
    return found[:-1]


class Drawing:
    """Draws words in proportion to some weights."""

    def __init__(self, weights: Floats) -> None:
        edges = np.cumsum(weights) / weights.sum()
        self._table = edges[:-1].searchsorted((np.arange(_DRAWS) + 0.5) / _DRAWS).astype(np.int32)

    def __call__(self, rng: np.random.Generator, *size: int) -> Ids:
        return self._table[rng.integers(_DRAWS, size=size)]


class TextRuns:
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
    """Groups of words that lie near one *anchor* in the teacher's vectors.

    Anchors are words taken at random. Each word joins some of its nearest, the nearer oftener.
    So a rare word meets rare neighbours too, with no search among all pairs of words.
    `spread` has the words' ranges.
    """

    def __init__(
        self, teacher: Floats, spread: NDArray[np.int64], rng: np.random.Generator, workers: Workers
    ) -> None:
        n, weights = len(teacher), spread.clip(1, _WIDE) ** _RANGE_POWER
        shares = weights / weights.sum()
        anchors = teacher[rng.choice(n, min(n, _ANCHORS), replace=False, p=shares)]
        size = max(round(_REACH * len(anchors)), min(n, GROUP))

        def nearest(piece: tuple[int, int]) -> NDArray[np.int16]:
            # A distance with its anchor's number in the low bits sorts far faster than by argsort.
            keys = ((teacher[slice(*piece)] * -_RESOLUTION) @ anchors.T).astype(np.int32)
            keys <<= _ID_BITS
            keys |= np.arange(len(anchors), dtype=np.int32)
            keys.partition(size - 1)
            return (np.sort(keys[:, :size]) & (1 << _ID_BITS) - 1).astype(np.int16)

        near = np.concatenate(list(workers.map(nearest, ranges(n, 256))))
        words = np.arange(n, dtype=np.int32).repeat(np.ceil(_JOINS * n * shares).astype(int))
        joined = near[
            words, (size * rng.random(len(words), np.float32) ** _RANK_POWER).astype(np.intp)
        ]
        order = np.argsort(joined, kind="stable")
        self._members, self._anchors = words[order], joined[order]
        self._sizes = np.bincount(joined)
        self._starts = np.cumsum(self._sizes) - self._sizes

    def __call__(self, rng: np.random.Generator, n: int) -> Ids:
        anchors = self._anchors[rng.integers(len(self._anchors), size=(n, 1))]
        places = rng.integers(1 << 32, size=(n, GROUP)) * self._sizes[anchors] >> 32
        return self._members.take(self._starts[anchors] + places)
