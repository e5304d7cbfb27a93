"""The rule that gives an occurrence its sense, in the corpus and in new text alike."""

import numpy as np

from .._workers import ranges
from ._contexts import Array, Surroundings, weighted_sums
from ._induction import Prototypes

_WINDOWS_AT_ONCE = 1 << 14


class Tagger:
    """Each word of a context votes for each sense by its cosine with that sense's centre."""

    def __init__(
        self, around: Surroundings, weights: Array, vectors: Array, prototypes: Prototypes
    ) -> None:
        self._around = around
        self._weights = weights
        self._prototypes = prototypes
        self._votes = vectors @ prototypes.centres.T

    def in_corpus(self, positions: Array) -> Array:
        """The sense at each position."""
        labels = np.zeros(len(positions), np.intp)
        if len(self._prototypes) > 1:
            for start, stop in ranges(len(positions), _WINDOWS_AT_ONCE):
                labels[start:stop] = self._prototypes.choose(self.evidence(positions[start:stop]))
        return labels

    def evidence(self, positions: Array) -> Array:
        """The votes for each sense at each position."""
        return weighted_sums(self._around.in_corpus(positions), self._weights, self._votes)

    def in_text(self, ids: Array) -> int:
        """The one sense of a text: by the word's occurrences, or if there are none by all of it."""
        positions = np.flatnonzero(ids == self._around.word_id)
        if len(positions):
            windows = self._around.in_text(ids, positions)
            evidence = weighted_sums(windows, self._weights, self._votes).sum(axis=0)
        else:
            known = ids[ids >= 0]
            evidence = self._weights[known] @ self._votes[known]
        return int(self._prototypes.choose(evidence[None])[0])
