"""The rule that gives a use its sense, in the corpus and in new text alike."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ..vectors import unit
from ..vectors._contexts import Array

NO_PHRASE = -1
_UNEXPLAINED = 0.04  # the share of uses whose context says nothing of their sense
_PHRASE_ODDS = 200.0  # of a set phrase's sense, where the phrase stands


class Encoded(NamedTuple):
    """Some uses: a point of length one for each, and the phrase that it makes on each side."""

    points: Array
    phrases: Array

    def take(self, rows: Array) -> "Encoded":
        return Encoded(self.points[rows], self.phrases[rows])


def mean_points(points: Array, labels: Array, count: int, masses: Array | float = 1.0) -> Array:
    """The direction of each label's points."""
    return unit(np.float32(labels == np.arange(count)[:, None]) * np.float32(masses) @ points)


@dataclass(frozen=True, eq=False)
class Tagger:
    """A softmax over prototypes, of `sharpness` times a use's cosine with each plus its bias.

    `owners` gives each prototype's sense: a merged sense has several. A prototype with a phrase
    takes the uses that stand in that phrase, and no others.
    """

    centres: Array
    biases: Array
    owners: Array
    phrases: Array
    sharpness: float

    @classmethod
    def of(
        cls, centres: Array, biases: Array, sharpness: float, phrases: Array | None = None
    ) -> Self:
        """One prototype a sense, rounded as a file will hold it."""
        phrases = np.full(len(centres), NO_PHRASE) if phrases is None else phrases
        rounded = centres.astype(np.float16), biases.astype(np.float32)
        return cls(*rounded, np.arange(len(centres)), phrases, float(np.float32(sharpness)))

    def probabilities(self, uses: Encoded) -> Array:
        """(uses, senses)"""
        # A row for each prototype: NumPy is slow along short rows.
        free = (self.phrases == NO_PHRASE)[:, None]
        cosines = self.centres.astype(np.float32) @ uses.points.T
        logits = self.sharpness * (cosines + self.biases[:, None].astype(np.float32))
        odds = (1 - _UNEXPLAINED) * _softmax(logits, free)
        odds += np.float32(_UNEXPLAINED / max(free.sum(), 1)) * free
        if not free.all():
            matches = uses.phrases.T[self.phrases % 2] == self.phrases[:, None]
            odds += _PHRASE_ODDS * _softmax(logits, matches & ~free)
        totals = np.float32(self.owners == np.arange(self.owners.max() + 1)[:, None]) @ odds
        totals += np.float32(1e-30)
        return (totals / totals.sum(axis=0)).T

    def renumbered(self, numbers: Array) -> Self:
        """With sense i as `numbers[i]`, or left out where that is negative."""
        owners = numbers[self.owners]
        kept = np.flatnonzero(owners >= 0)[np.argsort(owners[owners >= 0], kind="stable")]
        parts = {name: getattr(self, name)[kept] for name in ("centres", "biases", "phrases")}
        return replace(self, **parts, owners=owners[kept])

    def fixed(self, sense: int) -> list[int]:
        """The set phrases of a sense, if it has no other uses."""
        phrases = self.phrases[self.owners == sense].tolist()
        return [] if NO_PHRASE in phrases else phrases


def _softmax(logits: Array, among: Array) -> Array:
    logits = np.where(among, logits, np.float32(-1e30))
    odds = np.exp(logits - logits.max(axis=0)) * among
    return odds / np.maximum(odds.sum(axis=0), 1e-30)
