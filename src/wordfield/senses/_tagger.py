"""The rule that gives an occurrence its sense, in the corpus and in new text alike."""

import numpy as np

from .._workers import ranges
from ._contexts import CLOSENESS, Array, Space, weighted_sums
from ._induction import Prototypes

_WINDOWS_AT_ONCE = 1 << 14


class Tagger:
    """Each word of a context votes for each sense by its dot product with that sense's centre."""

    def __init__(self, space: Space, word_id: int, weights: Array, prototypes: Prototypes) -> None:
        self._space, self._word_id, self._prototypes = space, word_id, prototypes
        # The last row, for the blank, has no weight.
        self.votes = weights[:, None] * np.pad(space.products(prototypes.centres), ((0, 1), (0, 0)))

    def in_corpus(self, positions: Array) -> Array:
        """The sense at each position."""
        labels = np.zeros(len(positions), np.intp)
        if len(self._prototypes) > 1:
            for start, stop in ranges(len(positions), _WINDOWS_AT_ONCE):
                windows = self._space.windows(positions[start:stop])
                labels[start:stop] = self._prototypes.choose(self._evidence(windows))
        return labels

    def in_text(self, ids: Array) -> int:
        """The one sense of a text: by the word's occurrences, or if there are none by all of it."""
        positions = np.flatnonzero(ids == self._word_id)
        if len(positions):
            evidence = self._evidence(self._space.windows_in(ids, positions))
        else:
            evidence = self.votes[ids[ids >= 0]]
        return int(self._prototypes.choose(evidence.sum(axis=0, keepdims=True))[0])

    def _evidence(self, windows: Array) -> Array:
        return weighted_sums(windows, np.broadcast_to(CLOSENESS, windows.shape), self.votes)
