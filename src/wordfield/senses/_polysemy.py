"""How ambiguous a word is, as one number, and the words for which it is highest."""

from itertools import pairwise

import numpy as np
from threadpoolctl import threadpool_limits

from .._errors import require_at_least
from .._progress import Progress, Report, silent
from .._query import best
from ..corpus import Corpus
from ..vectors import Vectors, unit
from ._contexts import Array, Space
from ._groups import masses_at, relatedness, small_groups

_SAMPLE = 400
_LEAST_COUNT = 50  # to be ranked
_MOST_RANKED = 10_000
_MOST_SKIPPED = 200
_GOLDEN = np.uint32(2654435769)  # 2^32 over the golden ratio: its multiples spread evenly


def polysemy(corpus: Corpus, vectors: Vectors, word: str) -> float:
    """From 0 to 1: how unrelated the contexts of two occurrences of the word are, on average."""
    positions = corpus.positions(corpus.vocabulary.lookup(word))
    with threadpool_limits(1):
        return _score(Space.of(corpus, vectors), positions)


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
        positions, bounds = corpus._index.by_word
        for i, (start, stop) in enumerate(pairwise(bounds[first : n_words + 1])):
            scores[i] = _score(space, positions[start:stop].astype(np.int64))
            (progress or silent)(Progress("Ranking words", i + 1, len(scores)))
    return [(corpus.vocabulary.words[first + i], float(scores[i])) for i in best(scores, topn)]


def _score(space: Space, positions: Array) -> float:
    draws = positions.astype(np.uint32) * _GOLDEN / 2.0**32
    positions = positions[draws * len(positions) < _SAMPLE]
    if len(positions) < 2:
        return 0.0
    windows = space.windows(positions)
    points = unit(space.contexts(windows, space.weights(windows)))
    masses = masses_at(positions)
    groups = small_groups(points, masses)
    shares = np.bincount(groups, masses) / masses.sum()
    return float(shares @ np.clip(1 - relatedness(points, masses, groups), 0, 1) @ shares)
