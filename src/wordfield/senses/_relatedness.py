"""Whether two groups of a word's occurrences are one sense or two.

A plain word turns up under many topics, so differing topics are not enough. Two groups are
different senses when their topics have nothing in common and neither have the word's immediate
neighbours: *oxygen* is *dissolved* and has *atoms* in biology as well as in chemistry.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..markov._vectors import unit
from ._contexts import OFFSETS, Array, Contexts

_NEAR = np.abs(OFFSETS) <= 2
_SMOOTHING = 1e-5  # keeps one very rare collocate from deciding
# Cosines of counts are far smaller than cosines of vectors.
_COLLOCATE_WEIGHT = 4.0


def membership(labels: Array) -> Array:
    """A row for each group, with a one for each of its members."""
    return (labels == np.arange(labels.max() + 1)[:, None]).astype(np.float32)


@dataclass(frozen=True)
class Products:
    """For each two groups, the sum of dot products over all pairs of distinct occurrences.

    An occurrence's product with itself is mostly noise, and would make small groups look
    unrelated to everything. Without it, the sums still add up when groups are joined.
    """

    sizes: Array
    topics: Array
    collocates: Array

    @classmethod
    def of(cls, contexts: Contexts, labels: Array, probabilities: Array) -> Self:
        """`labels` gives each occurrence's group, numbered from zero."""
        return cls(
            np.bincount(labels),
            _topic_products(unit(contexts.excess), labels),
            _collocate_products(contexts.windows[:, _NEAR], labels, probabilities),
        )

    def joined(self, labels: Array) -> Self:
        """The products after groups with the same label have become one."""
        join = membership(labels)
        topics, collocates = join @ self.topics @ join.T, join @ self.collocates @ join.T
        return type(self)(join @ self.sizes, topics, collocates)

    def relatedness(self) -> Array:
        """Near zero, or below, for groups that have no more in common than random passages."""
        return self._cosines(self.topics) + _COLLOCATE_WEIGHT * self._cosines(self.collocates)

    def _cosines(self, products: Array) -> Array:
        pairs = np.outer(self.sizes, self.sizes) - np.diag(self.sizes)
        means = products / np.maximum(pairs, 1)
        lengths = np.sqrt(np.maximum(means.diagonal(), 1e-6))
        return np.clip(means / np.outer(lengths, lengths), -1, 1)


def _topic_products(directions: Array, labels: Array) -> Array:
    members = membership(labels)
    totals = members @ directions
    return totals @ totals.T - np.diag(members @ np.sum(directions**2, axis=1))


def _collocate_products(near: Array, labels: Array, probabilities: Array) -> Array:
    """The chi-square product, sum of (a - q)(b - q) / q, over each word on each side."""
    n_words, n_groups = len(probabilities), labels.max() + 1
    rows, columns = np.nonzero(near < n_words)
    after = OFFSETS[_NEAR][columns] > 0
    kinds, kind = np.unique(2 * near[rows, columns] + after, return_inverse=True)
    counts = np.bincount(labels[rows] * len(kinds) + kind, minlength=n_groups * len(kinds))
    counts = counts.reshape(n_groups, len(kinds))

    chances = probabilities / (2 * probabilities.sum())
    q = chances[kinds // 2]
    weighted = counts / (q + _SMOOTHING)
    tokens, with_q = counts.sum(axis=1), weighted @ q
    q_with_q = 2 * np.sum(chances**2 / (chances + _SMOOTHING))
    crossed = np.outer(with_q, tokens)
    products = weighted @ counts.T - crossed - crossed.T + q_with_q * np.outer(tokens, tokens)
    return products - np.diag(weighted.sum(axis=1) - 2 * with_q + q_with_q * tokens)
