"""From contexts to senses: cut them into small groups, then join the related ones."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..vectors import unit
from ._contexts import Array
from ._groups import masses_at, membership, relatedness, renumbered, small_groups

ENOUGH = 30  # occurrences of a word, to look for more than one sense

_FEWEST = 8  # occurrences of a sense
_SMALLEST_SHARE = 0.02
# Two senses are one if relatedness + doubt / sqrt(the smaller share) reaches the limit. It takes
# more to show that a word has a second sense than that an ambiguous word has another.
_SECOND_SENSE = {"limit": 0.39, "doubt": 0.07}
_FURTHER_SENSES = {"limit": 0.35, "doubt": 0.04}
_STYLE = 0.08  # the relatedness that one sense loses by being in different groups of books
_PRIOR = 0.015  # the weight of a sense's log share against the evidence of a context

_RESAMPLES = 10
_KEPT_IN_A_RESAMPLE = 0.75
_STRETCH = 100  # tokens; occurrences this close share their words, and are drawn together


@dataclass(frozen=True)
class Prototypes:
    """Each sense's mean context, of length one, and its share."""

    centres: Array
    shares: Array

    @classmethod
    def of(cls, points: Array, labels: Array) -> Self:
        members = membership(labels)
        return cls(unit(members @ points), members.mean(axis=1))

    def __len__(self) -> int:
        return len(self.shares)

    def choose(self, evidence: Array) -> Array:
        """The sense of each context, from its dot products with the centres."""
        return np.argmax(evidence + _PRIOR * np.log(self.shares), axis=1)

    def tag(self, contexts: Array) -> Array:
        return self.choose(contexts @ self.centres.T)


def induce(
    contexts: Array, positions: Array, sources: Array, proposals: Array | None, seed: int = 0
) -> Prototypes:
    """The senses of these contexts. The search starts from the directions in `proposals`."""
    points, masses = unit(contexts), masses_at(positions)
    groups = small_groups(points, masses, proposals, seed)
    related = relatedness(points, masses, groups) + _STYLE * _apart(groups, sources)
    shares, counts = np.bincount(groups, masses) / masses.sum(), np.bincount(groups)
    sense_of = joined(related, shares, counts, **_SECOND_SENSE)
    if sense_of.any():
        sense_of = joined(related, shares, counts, **_FURTHER_SENSES)
    return Prototypes.of(points * masses[:, None], sense_of[groups])


def _apart(groups: Array, sources: Array) -> Array:
    """For each two groups, from 0 if they come from the same sources to 1 if they share none."""
    mixes = membership(groups) @ membership(renumbered(sources)).T
    roots = np.sqrt(mixes / mixes.sum(axis=1, keepdims=True))
    return np.asarray(1 - roots @ roots.T)


def joined(related: Array, shares: Array, counts: Array, limit: float, doubt: float) -> Array:
    """The sense of each group, by average linkage. A sense too small to stand joins its nearest."""
    sense_of = np.arange(len(shares))
    while True:
        parts = membership(sense_of) * shares
        totals = parts.sum(axis=1)
        parts /= totals[:, None]
        links = parts @ related @ parts.T + doubt / np.sqrt(np.minimum.outer(totals, totals))
        np.fill_diagonal(links, -np.inf)
        if links.max() < limit:
            break
        one, other = np.unravel_index(links.argmax(), links.shape)
        sense_of = renumbered(np.where(sense_of == one, other, sense_of))
    sizes = np.bincount(sense_of, counts)
    stands = sizes >= min(max(_FEWEST, _SMALLEST_SHARE * sizes.sum()), sizes.max())
    np.fill_diagonal(links, np.inf)
    return renumbered(np.where(stands, links, -np.inf).argmax(axis=1)[sense_of])


def stability(
    contexts: Array, positions: Array, sources: Array, labels: Array, proposals: Array | None
) -> Array:
    """How well each sense comes back from part of the text: its mean best Jaccard overlap."""
    stretches = np.unique(positions // _STRETCH, return_inverse=True)[1]
    n_stretches = stretches.max() + 1
    members, overlaps = membership(labels), []
    for seed in range(1, _RESAMPLES + 1):
        ranks = np.random.default_rng(seed).permutation(n_stretches)
        kept = ranks[stretches] < _KEPT_IN_A_RESAMPLE * n_stretches
        others = membership(
            induce(contexts[kept], positions[kept], sources[kept], proposals, seed).tag(contexts)
        )
        shared = members @ others.T
        either = members.sum(axis=1)[:, None] + others.sum(axis=1) - shared
        overlaps.append(np.max(shared / np.maximum(either, 1), axis=1))
    return np.asarray(np.mean(overlaps, axis=0))
