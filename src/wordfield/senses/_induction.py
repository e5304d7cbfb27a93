"""From contexts to senses: cut them into many small groups, then join the related ones."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..markov._vectors import unit
from ._contexts import Array, Contexts
from ._relatedness import Products, membership

FEWEST = 10  # occurrences of a sense
SMALLEST_SHARE = 0.03

_MOST_GROUPS = 16
_GROUP_SIZE = 20
_SWEEPS = 10
_RELATED = 0.1
_PRIOR = 0.06  # the weight of a sense's log share against the evidence of a context

_RESAMPLES = 10
_KEPT_IN_A_RESAMPLE = 0.75
_STRETCH = 500  # tokens; occurrences this close are no independent evidence


@dataclass(frozen=True)
class Prototypes:
    """Each sense's mean context, of length one, and its share."""

    centres: Array
    shares: Array

    @classmethod
    def of(cls, contexts: Contexts, labels: Array) -> Self:
        members = membership(_renumbered(labels))
        return cls(unit(members @ unit(contexts.sums)), members.mean(axis=1))

    def __len__(self) -> int:
        return len(self.shares)

    def choose(self, evidence: Array) -> Array:
        """The sense of each context, from its dot products with the centres."""
        return np.argmax(evidence + _PRIOR * np.log(self.shares), axis=1)

    def tag(self, contexts: Contexts) -> Array:
        return self.choose(contexts.sums @ self.centres.T)


@dataclass(frozen=True)
class Induction:
    """Finds senses, given the corpus's word probabilities and the directions proposed."""

    probabilities: Array
    proposals: Array

    def senses(self, contexts: Contexts, seed: int = 0) -> Prototypes:
        labels = self._joined(contexts, self.groups(contexts, seed))
        for _ in range(2):
            labels = Prototypes.of(contexts, labels).tag(contexts)
        return Prototypes.of(contexts, self._joined(contexts, labels))

    def groups(self, contexts: Contexts, seed: int = 0) -> Array:
        """More groups than the word is likely to have senses, by k-means on the sphere.

        scikit-learn's would take longer to import than a whole query may.
        """
        points = unit(contexts.sums)
        count = int(np.clip(len(points) // _GROUP_SIZE, 2, _MOST_GROUPS))
        centres = _spread(points, self.proposals, count, np.random.default_rng(seed))
        for _ in range(_SWEEPS):
            labels = _renumbered(np.argmax(points @ centres.T, axis=1))
            centres = unit(membership(labels) @ points)
        return labels

    def _joined(self, contexts: Contexts, labels: Array) -> Array:
        """Join the two most related groups until none are related, and none too small to stand."""
        labels = _renumbered(labels)
        products = Products.of(contexts, labels, self.probabilities)
        fewest = max(FEWEST, SMALLEST_SHARE * len(labels))
        sense_of = np.arange(len(products.sizes))
        while sense_of.any():
            senses = products.joined(sense_of)
            related = senses.relatedness()
            np.fill_diagonal(related, -np.inf)
            if related.max() >= _RELATED:
                joining = related.max(axis=1).argmax()
            elif senses.sizes.min() < fewest:
                joining = senses.sizes.argmin()
            else:
                break
            partner = related[joining].argmax()
            sense_of = _renumbered(np.where(sense_of == joining, partner, sense_of))
        return sense_of[labels]

    def stability(self, contexts: Contexts, labels: Array) -> Array:
        """How well each sense comes back from part of the text: its mean best Jaccard overlap."""
        stretches = _renumbered(contexts.positions // _STRETCH)
        n_stretches = stretches.max() + 1
        members, overlaps = membership(labels), []
        for seed in range(1, _RESAMPLES + 1):
            ranks = np.random.default_rng(seed).permutation(n_stretches)
            part = contexts[ranks[stretches] < _KEPT_IN_A_RESAMPLE * n_stretches]
            others = membership(self.senses(part, seed).tag(contexts))
            shared = members @ others.T
            either = members.sum(axis=1)[:, None] + others.sum(axis=1) - shared
            overlaps.append(np.max(shared / np.maximum(either, 1), axis=1))
        return np.mean(overlaps, axis=0)


def _spread(points: Array, proposals: Array, count: int, rng: np.random.Generator) -> Array:
    """Starting centres: the proposals, then points drawn far from the centres so far."""
    centres = list(proposals[: count // 2]) or [points[rng.integers(len(points))]]
    nearest = np.max(points @ np.transpose(centres), axis=1).astype(float)
    while len(centres) < count:
        chances = (1 - nearest) ** 2 + 1e-12
        centres.append(points[rng.choice(len(points), p=chances / chances.sum())])
        nearest = np.maximum(nearest, points @ centres[-1])
    return np.array(centres)


def _renumbered(labels: Array) -> Array:
    """The same groups, numbered from zero without gaps."""
    return np.unique(labels, return_inverse=True)[1]
