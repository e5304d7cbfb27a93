"""The rule that gives a use its sense, in the corpus and in new text alike."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from xxhash import xxh3_64_hexdigest

from ..contexts import Array, Geometry
from ..vectors import unit

UNLABELLED = -1

_SMOOTHING = 0.04  # spread evenly, for the uses whose context says nothing of their sense
_PRIOR_POWER = 0.6  # the power of a sense's share in its odds; at 1, rare senses are missed
_ROUNDS = 8  # of estimating the shares from unlabelled uses
_CORRECTION, _STEPS = 0.05, 15  # how far examples that are tagged wrongly move the centres


@dataclass(frozen=True, eq=False)
class Tagger:
    """A softmax over prototypes, of `sharpness` times a use's cosine with each plus its bias.

    `owners` gives each prototype's sense, so a merged sense has several. The prototype of a sense
    that was split has the owner -1, and hands its uses to those whose parent it is. So neither
    edit moves a use of another sense.
    """

    centres: Array
    biases: Array
    owners: Array
    parents: Array
    sharpness: float
    space: int

    @classmethod
    def fit(cls, points: Array, labels: Array, weights: Array, geometry: Geometry) -> Self:
        """A prototype for each label: the mean of its points.

        Points that are `UNLABELLED` go to the senses that win them. They say how common each is,
        and may move a sense that has few examples.
        """
        owners, free = np.unique(labels[labels != UNLABELLED]), labels == UNLABELLED
        members = np.float32((labels == owners[:, None]) * weights)
        sums, sizes, sharpness = members @ points, members.sum(axis=1), geometry.sharpness
        roots = np.full(len(owners), -1)
        tagger = cls(unit(sums), np.zeros(len(owners)), owners, roots, sharpness, geometry.space)
        for _ in range(_ROUNDS):
            chances = tagger._descend(points[free], 0)[0] * np.float32(weights[free])
            won = chances.sum(axis=1)
            taken = np.minimum(geometry.borrowed / (won + 1e-9), 1)[:, None]
            centres = unit(sums + chances @ points[free] * taken).astype("f2")
            biases = np.log((sizes + won) / (sizes + won).sum()) / sharpness
            tagger = replace(tagger, centres=centres, biases=biases)
        # Where points are clear, a few examples tell the senses apart with less help from shares.
        power = _PRIOR_POWER / 2 if free.any() and not geometry.borrowed else _PRIOR_POWER
        return replace(tagger, biases=power * tagger.biases)

    def corrected(self, points: Array, labels: Array) -> Self:
        """After some steps of logistic regression on the user's examples, held near the start."""
        start, correct = self.centres.astype("f4"), self.owners[:, None] == labels
        step = 1 / (1 + _CORRECTION * self.sharpness * len(labels) / (12 * (self.owners.max() + 1)))
        centres = start
        for _ in range(_STEPS):
            chances = replace(self, centres=centres)._descend(points)[0]
            target = chances * correct / np.maximum((chances * correct).sum(axis=0), 1e-30)
            for node in np.flatnonzero(self.parents >= 0)[::-1]:
                target[self.parents[node]] += target[node]
            ratios = (target / (chances + 1e-30))[self.parents]
            ratios[self.parents < 0] = 1
            gradient = _CORRECTION * np.float32(target - ratios * chances) @ points
            centres = centres + step * (gradient + start - centres)
        return replace(self, centres=centres.astype("f2"))

    def _descend(self, points: Array, smoothing: float = _SMOOTHING) -> tuple[Array, Array]:
        """The probability of each prototype (a row) for each point, and the one that wins it."""
        centres, biases = self.centres.astype("f4"), self.biases.astype("f4")
        logits = self.sharpness * (centres @ points.T + biases[:, None])
        chances, winners = np.empty_like(logits), np.full(len(points), -1)
        for parent in np.unique(self.parents):  # A parent comes before its parts.
            own = np.flatnonzero(self.parents == parent)
            odds = np.exp(logits[own] - logits[own].max(axis=0))
            shares = (1 - smoothing) * odds / odds.sum(axis=0) + smoothing / len(own)
            chances[own] = shares * (chances[parent] if parent >= 0 else 1)
            winners = np.where(winners == parent, own[odds.argmax(axis=0)], winners)
        return chances, winners

    def probabilities(self, points: Array, count: int) -> Array:
        """(points, `count` senses)"""
        return self._descend(points)[0].T @ np.float32(self.owners[:, None] == np.arange(count))

    def tags(self, points: Array) -> tuple[Array, Array]:
        """Each point's sense, and its probability."""
        chances, winners = self._descend(points)
        tags = self.owners[winners]
        return tags, (chances * (self.owners[:, None] == tags)).sum(axis=0)

    def renumbered(self, numbers: Array) -> Self:
        """With sense i as `numbers[i]`."""
        return replace(self, owners=np.where(self.owners < 0, -1, numbers[self.owners]))

    def divided(self, sense: int, parts: Self) -> Self:
        """With the uses of a sense handed on to another tagger."""
        own = self.owners == sense
        copies, owners = [parts] * own.sum(), np.where(own, -1, self.owners)
        return replace(
            self,
            centres=np.concatenate([self.centres, *(copy.centres for copy in copies)]),
            biases=np.concatenate([self.biases, *(copy.biases for copy in copies)]),
            owners=np.concatenate([owners, *(copy.owners for copy in copies)]),
            parents=np.append(self.parents, np.flatnonzero(own).repeat(len(parts.owners))),
        )

    @property
    def digest(self) -> str:
        return xxh3_64_hexdigest(self.centres.tobytes() + np.int32(self.owners).tobytes())
