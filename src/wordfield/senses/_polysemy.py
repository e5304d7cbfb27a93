"""How ambiguous a word is, as one number, and the words for which it is highest."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from threadpoolctl import threadpool_limits

from .._errors import require_at_least
from .._progress import Progress, Report, silent
from .._query import best
from .._workers import ranges
from ..markov._vectors import unit
from ._contexts import Array, Space
from ._groups import masses_at, relatedness, small_groups

if TYPE_CHECKING:
    from ..corpus import Corpus
    from ..markov._vectors import Vectors

_SAMPLE = 400
_LEAST_COUNT = 50  # to be ranked
_MOST_RANKED = 10_000
_MOST_SKIPPED = 200
_GOLDEN = np.uint32(2654435769)  # 2^32 over the golden ratio: its multiples spread evenly
_CHUNK = 1 << 20


def polysemy(corpus: Corpus, vectors: Vectors, word: str) -> float:
    """From 0 to 1: how unrelated the contexts of two occurrences of the word are, on average."""
    positions = corpus.positions(corpus.vocabulary.lookup(word))
    with threadpool_limits(1):
        return _score(Space.of(corpus, vectors), positions[_drawn(positions, len(positions))])


def most_ambiguous(
    corpus: Corpus, vectors: Vectors, topn: int = 20, progress: Report | None = None
) -> list[tuple[str, float]]:
    """The words of highest `polysemy`, each with its score."""
    require_at_least(0, topn=topn)
    n_words = min(int(np.sum(corpus.vocabulary.counts >= _LEAST_COUNT)), _MOST_RANKED)
    # "The" and "of" occur under every topic, which is not ambiguity.
    first = min(len(corpus.vocabulary) // 50, _MOST_SKIPPED)
    if n_words <= first or not topn:
        return []
    scores = np.empty(n_words - first)
    with threadpool_limits(1):
        space = Space.of(corpus, vectors)
        for i, positions in enumerate(_samples(corpus, n_words)[first:]):
            scores[i] = _score(space, positions)
            (progress or silent)(Progress("Ranking words", i + 1, len(scores)))
    return [(corpus.vocabulary.words[first + i], float(scores[i])) for i in best(scores, topn)]


def _score(space: Space, positions: Array) -> float:
    if len(positions) < 2:
        return 0.0
    windows = space.windows(positions)
    points = unit(space.contexts(windows, space.weights(windows)))
    masses = masses_at(positions)
    groups = small_groups(points, masses)
    shares = np.bincount(groups, masses) / masses.sum()
    return float(shares @ np.clip(1 - relatedness(points, masses, groups), 0, 1) @ shares)


def _drawn(positions: Array, counts: Array | int) -> Array:
    """Which occurrences stand for a word that has so many.

    The position alone decides, so one pass over the corpus draws for all words at once.
    """
    return positions.astype(np.uint32) * _GOLDEN / 2.0**32 * counts < _SAMPLE


def _samples(corpus: Corpus, n_words: int) -> list[Array]:
    """The positions drawn for each of the commonest words."""
    parts = []
    for start, stop in ranges(corpus.n_tokens, _CHUNK):
        positions = np.flatnonzero(corpus.ids[start:stop] < n_words) + start
        parts.append(positions[_drawn(positions, corpus.vocabulary.counts[corpus.ids[positions]])])
    positions = np.concatenate(parts)
    ids = corpus.ids[positions]
    ends = np.cumsum(np.bincount(ids, minlength=n_words))
    return np.split(positions[np.argsort(ids, kind="stable")], ends[:-1])
