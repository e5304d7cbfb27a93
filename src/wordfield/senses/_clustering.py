"""From a word's points to a tree of clusters, which is cut into senses."""

from dataclasses import dataclass

import numpy as np

from ..contexts import Array

_LEAVES, _LEAF_SIZE = 24, 5
_SMALLEST_SHARE = 0.03  # of a cluster that may be a sense
_SHRINKAGE = 3  # uses; a distance is shrunk by n / (n + this), for a cluster of n
# Two clusters must lie further apart where the word's broadest contrast is broader.
_RELATIVE = 0.1


@dataclass(frozen=True)
class Tree:
    """`levels[k]` has each point's cluster when there are k + 1, numbered from 0.

    `heights[k]` is the distance of the two that were joined to give it.
    """

    levels: list[Array]
    heights: list[float]

    def cut(self, threshold: float) -> Array:
        """The clusters that are left when the nearest two are too far apart to be one sense."""
        threshold += _RELATIVE * max(self.heights, default=0)
        apart = [k + 1 for k, height in enumerate(self.heights) if height >= threshold]
        return self.levels[max(apart, default=0)]


def cluster(points: Array, least: int = 2) -> Tree:
    """Ward's method makes small clusters, at `least` so many. The nearest are joined in turn."""
    from scipy.cluster.hierarchy import fcluster, ward
    from scipy.spatial.distance import squareform

    if len(points) < 2:
        return Tree([np.zeros(len(points), np.intp)], [])
    lengths = np.vecdot(points, points)
    squares = np.maximum(lengths[:, None] + lengths - 2 * points @ points.T, 0).round(5)
    count = max(min(len(points) // _LEAF_SIZE, _LEAVES), least)
    leaves = fcluster(ward(squareform(np.sqrt(squares), checks=False)), count, "maxclust")
    levels, heights = [np.unique(leaves, return_inverse=True)[1]], []
    while levels[-1].any():
        sizes = np.bincount(labels := levels[-1])
        smaller = np.minimum.outer(sizes, sizes)
        apart = distances(points, labels) * smaller / (smaller + _SHRINKAGE)
        np.fill_diagonal(apart, np.inf)
        small = sizes.min() < max(_SMALLEST_SHARE * len(points), _SHRINKAGE)
        one = sizes.argmin() if small else apart.min(axis=1).argmin()
        other = apart[one].argmin()
        heights.append(0.0 if small else float(apart[one, other]))
        levels.append(np.unique(np.where(labels == one, other, labels), return_inverse=True)[1])
    return Tree(levels[::-1], heights[::-1])


def distances(points: Array, labels: Array) -> Array:
    """1 - m(A, B) / sqrt(m(A, A) m(B, B)), with m the mean cosine between distinct points.

    That is one less the cosine of two clusters' true means, whatever the noise around them.
    """
    members = np.float32(labels == np.arange(labels.max() + 1)[:, None])
    sums, sizes = members @ points, members.sum(axis=1)
    cosines, own = sums @ sums.T, members @ np.vecdot(points, points)
    within = np.where(sizes > 1, (cosines.diagonal() - own) / np.maximum(sizes**2 - sizes, 1), 1)
    scales = sizes * np.sqrt(np.maximum(within, 1e-3))
    return 1 - cosines / np.outer(scales, scales)


def jaccard(labels: Array, others: Array) -> Array:
    """The Jaccard index of each cluster of one labelling with each of another."""
    shared = np.zeros((labels.max() + 1, others.max() + 1))
    np.add.at(shared, (labels, others), 1)
    return shared / np.maximum(shared.sum(axis=1)[:, None] + shared.sum(axis=0) - shared, 1)


def stabilities(points: Array, labels: Array, threshold: float) -> Array:
    """Each cluster's best overlap with those of another 85% of the points: the mean of four."""
    rng, found = np.random.default_rng(0), np.zeros(labels.max() + 1)
    for _ in range(4):
        kept = rng.permutation(len(points))[: round(0.85 * len(points))]
        best = jaccard(labels[kept], cluster(points[kept]).cut(threshold)).max(axis=1)
        found[: len(best)] += best / 4
    return found


def sense_spread(points: Array, threshold: float) -> float:
    """From 0 to 1: the root of the mean distance between the senses of two uses.

    A word of one sense counts as its two best candidates, which lie close.
    """
    tree = cluster(points)
    labels = tree.cut(threshold)
    labels = labels if labels.any() else tree.levels[:2][-1]
    shares, apart = np.bincount(labels) / len(labels), distances(points, labels).clip(0, 1)
    np.fill_diagonal(apart, 0)
    return float(np.sqrt(shares @ apart @ shares))
