"""What a word's field says about its senses: where to look for them, and where each lies."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from ..markov._vectors import unit
from ._contexts import Array

if TYPE_CHECKING:
    from ..fields import Fields
    from ..markov._vectors import Vectors


@dataclass(frozen=True)
class Places:
    """The peaks of a field, each with the mean vector of the words that live there."""

    locations: Array
    directions: Array

    @classmethod
    def of(cls, word: str, vectors: Vectors, fields: Fields | None) -> Self:
        peaks = [] if fields is None else [p for p in fields.peaks(fields[word]) if p.words]
        directions = np.zeros((len(peaks), vectors.vectors.shape[1]), np.float32)
        for direction, peak in zip(directions, peaks, strict=True):
            direction[:] = unit(vectors[list(peak.words)].sum(axis=0))
        return cls(np.array([peak.location for peak in peaks]), directions)

    def nearest(self, centre: Array) -> Array | None:
        """The location whose words are most like a sense's mean context."""
        return self.locations[np.argmax(self.directions @ centre)] if len(self.locations) else None
