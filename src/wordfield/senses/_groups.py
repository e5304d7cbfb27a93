"""Small groups of like contexts, and how related each two of them are.

The contexts are rows of length one. scikit-learn's k-means takes longer to import than a whole
query may.
"""

import numpy as np

from ..markov._vectors import unit
from ._contexts import Array

_MOST_GROUPS = 16
_GROUP_SIZE = 15
_SWEEPS = 10

# k-means finds groups in pure noise too, whose members have a mean cosine of about this much
# divided by the number of dimensions.
_CHANCE_LIKENESS = 3.0


def renumbered(labels: Array) -> Array:
    """The same groups, numbered from zero without gaps."""
    return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]


def membership(labels: Array) -> Array:
    """A row for each group, with a one for each of its members."""
    return (labels == np.arange(labels.max() + 1)[:, None]).astype(np.float32)


def small_groups(points: Array, proposals: Array | None = None, seed: int = 0) -> Array:
    """More groups than the word is likely to have senses, by k-means on the sphere."""
    count = min(max(len(points) // _GROUP_SIZE, 2), _MOST_GROUPS)
    proposed = [] if proposals is None else list(proposals[: count // 2])
    centres = _spread(points, proposed, count, np.random.default_rng(seed))
    for _ in range(_SWEEPS):
        labels = renumbered(np.argmax(points @ centres.T, axis=1))
        centres = unit(membership(labels) @ points)
    return labels


def _spread(points: Array, proposed: list[Array], count: int, rng: np.random.Generator) -> Array:
    """Starting centres: those proposed, then points drawn far from the centres so far."""
    centres = proposed or [points[rng.integers(len(points))]]
    nearest = np.max(points @ np.transpose(centres), axis=1)
    for draw in rng.random(count - len(centres)):
        chances = np.cumsum((1 - nearest) ** 2)
        centres.append(points[chances.searchsorted(draw * chances[-1])])
        nearest = np.maximum(nearest, points @ centres[-1])
    return np.array(centres)


def relatedness(points: Array, labels: Array) -> Array:
    """For each two groups, the mean cosine between them as a share of that within them.

    One means alike, and near zero no more in common than two random passages. Chance likeness is
    added above and below, so that groups which hardly hang together are not told apart.
    """
    members = membership(labels)
    sizes, totals = members.sum(axis=1), members @ points
    # A context's cosine with itself would make a small group look unlike everything.
    products = totals @ totals.T - np.diag(members @ np.vecdot(points, points))
    means = products / np.maximum(np.outer(sizes, sizes) - np.diag(sizes), 1)
    np.fill_diagonal(means, np.maximum(means.diagonal(), 0))
    means += _CHANCE_LIKENESS / points.shape[1]
    return np.clip(means / np.sqrt(np.outer(means.diagonal(), means.diagonal())), -1, 1)
