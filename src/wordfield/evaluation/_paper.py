"""The protocols that the FIRE authors released.

Each rescales a similarity by how the two items compare with everything else in the set, so a
pair's score depends on the set that it stands in. No user can ask for that of a single pair.
"""

from collections.abc import Sequence

import numpy as np
from sklearn.cluster import DBSCAN

from .._query import Array, best
from .._workers import ranges
from ._subjects import Subject, mixtures

_FREQUENT_WORDS = 50_000
_NEIGHBOURHOOD = 1_000
_DBSCAN_RADIUS = 0.4
_ROWS_AT_ONCE = 512


def standardised(subject: Subject, first: Sequence[Array], second: Sequence[Array]) -> Array:
    """For word pairs and WiC: d as a standard score among the set's items."""
    d, mean, deviation, _ = _gaps(subject, first, second)
    return _ratio(d[0] - mean.mean(axis=0), deviation)


def rescaled(subject: Subject, first: Sequence[Array], second: Sequence[Array]) -> Array:
    """For STS: exp(d), with d in units of its mean size among the set's sentences."""
    d, _, _, size = _gaps(subject, first, second)
    return np.exp(_ratio(d[0], size))


def sense_count(subject: Subject, row: int) -> int:
    """The number of dense clusters in a word's neighbourhood."""
    frequent = best(subject.lexicon.counts, _FREQUENT_WORDS)
    places = subject.neighbourhood(row, frequent, _NEIGHBOURHOOD)
    return int(DBSCAN(eps=_DBSCAN_RADIUS).fit_predict(places).max()) + 1


def _ratio(values: Array, scales: Array) -> Array:
    """Divide by the geometric mean of the two items' scales."""
    scale = np.sqrt(scales.prod(axis=0))
    return np.divide(values, scale, out=np.zeros_like(scale), where=scale > 0)


def _gaps(subject: Subject, first: Sequence[Array], second: Sequence[Array]) -> Array:
    """(4, 2, pairs): each item's d with its partner, and d's mean, deviation and size over all j.

    d(i, j) = sim(i, j) - (sim(i, i) + sim(j, j)) / 2. Items are encoded words or sentences, and
    sim is bilinear, so words are compared only once.
    """
    items = mixtures(subject.lexicon, [*first, *second])
    used = np.unique(items.indices)
    items, words = items[:, used], subject.raw_similarities(used)
    n = len(first)
    blocks = [slice(*block) for block in ranges(2 * n, _ROWS_AT_ONCE)]
    own = np.concatenate([items[at].multiply(items[at] @ words).sum(axis=1) for at in blocks])
    partner = np.roll(np.arange(2 * n), n)
    summary = np.empty((4, 2 * n))
    for at in blocks:
        sim = (items @ (items[at] @ words).T).T.astype(float)
        d = sim - (own[at, None] + own) / 2
        paired = d[np.arange(len(d)), partner[at]]
        summary[:, at] = paired, d.mean(axis=1), d.std(axis=1), np.abs(d).mean(axis=1)
    return summary.reshape(4, 2, n)
