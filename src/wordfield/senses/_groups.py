"""Small groups of like contexts, and how related each two of them are.

Each context is a row of `points`, of length one, and counts for its entry in `masses`.
scikit-learn's k-means takes longer to import than a whole query may.
"""

import numpy as np

from ..vectors import unit
from ._contexts import Array

_MOST_GROUPS = 16
_GROUP_SIZE = 15
_SWEEPS = 10
_BURST = 300  # tokens each way

# k-means finds groups in pure noise too, whose members have a mean cosine of about this much
# divided by the number of dimensions.
_CHANCE_LIKENESS = 3.0


def renumbered(labels: Array) -> Array:
    """The same groups, numbered from zero without gaps."""
    return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]


def membership(labels: Array) -> Array:
    """A row for each group, with a one for each of its members."""
    return (labels == np.arange(labels.max() + 1)[:, None]).astype(np.float32)


def masses_at(positions: Array) -> Array:
    """Occurrences in one burst, such as a title that a passage repeats, count as one."""
    ordered = np.sort(positions)
    near = ordered.searchsorted(positions + _BURST) - ordered.searchsorted(positions - _BURST)
    return 1 / near.astype(np.float32)


def small_groups(
    points: Array, masses: Array, proposals: Array | None = None, seed: int = 0
) -> Array:
    """More groups than the word is likely to have senses, by k-means on the sphere."""
    count = min(max(len(points) // _GROUP_SIZE, 2), _MOST_GROUPS)
    proposed = [] if proposals is None else list(proposals[: count // 2])
    centres = _spread(points, masses, proposed, count, seed)
    for _ in range(_SWEEPS):
        labels = renumbered(np.argmax(points @ centres.T, axis=1))
        centres = unit(membership(labels) * masses @ points)
    return labels


def _spread(points: Array, masses: Array, proposed: list[Array], count: int, seed: int) -> Array:
    """Starting centres: those proposed, then points drawn far from the centres so far."""
    rng = np.random.default_rng(seed)
    centres = proposed or [points[rng.integers(len(points))]]
    nearest = np.max(points @ np.transpose(centres), axis=1)
    for draw in rng.random(count - len(centres)):
        chances = np.cumsum(masses * (1 - nearest) ** 2, dtype=float)
        centres.append(points[chances.searchsorted(draw * chances[-1])])
        nearest = np.maximum(nearest, points @ centres[-1])
    return np.array(centres)


def relatedness(points: Array, masses: Array, labels: Array) -> Array:
    """For each two groups, the mean cosine between them as a share of that within them.

    One means alike, and near zero no more in common than two random passages. Chance likeness is
    added above and below, so that groups which hardly hang together are not told apart.
    """
    members = membership(labels) * masses
    sizes, totals = members.sum(axis=1), members @ points
    # A context's cosine with itself would make a small group look unlike everything.
    products = totals @ totals.T - np.diag(members**2 @ np.vecdot(points, points))
    means = products / np.maximum(np.outer(sizes, sizes) - np.diag(members @ masses), 1e-4)
    np.fill_diagonal(means, np.maximum(means.diagonal(), 0))
    means += _CHANCE_LIKENESS / points.shape[1]
    return np.clip(means / np.sqrt(np.outer(means.diagonal(), means.diagonal())), -1, 1)
