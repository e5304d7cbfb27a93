"""The index of positions: where each word stands in a run of token ids."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._workers import ranges

Positions = NDArray[Any]

_CHUNK = 1 << 17  # tokens whose comparisons stay in the cache


class PositionIndex:
    def __init__(self, ids: NDArray[np.int32], n_types: int) -> None:
        self._ids, self._n_types = ids, n_types

    @cached_property
    def by_word(self) -> tuple[Positions, Positions]:
        """All positions sorted by word, and where each word begins among them.

        Turning a sparse matrix from rows to columns is just that sort, in linear time.
        """
        from scipy.sparse import csr_array

        size = len(self._ids)
        positions = np.arange(size, dtype=np.int32 if size < 2**31 else np.int64)
        row = positions, self._ids, np.array([0, size], positions.dtype)
        columns = csr_array(row, shape=(1, self._n_types)).tocsc()
        return columns.data, columns.indptr

    def sort(self) -> tuple[Positions, Positions]:
        """Call it before asking for many words in turn, which then need no scan each."""
        return self.by_word

    def of(self, word: int) -> Positions:
        """One word's positions. A scan is far quicker than the sort, unless that is done."""
        if "by_word" in vars(self):
            return self.of_many([word])[0]
        chunks = ranges(len(self._ids), _CHUNK)
        return np.concatenate([np.flatnonzero(self._ids[a:b] == word) + a for a, b in chunks])

    def among(self, words: Positions) -> Positions:
        """Where any of these words stands, in order."""
        if len(words) == 1:
            return self.of(int(words[0]))
        wanted = np.zeros(self._n_types, bool)
        wanted[words] = True
        chunks = ranges(len(self._ids), _CHUNK)
        return np.concatenate([np.flatnonzero(wanted[self._ids[a:b]]) + a for a, b in chunks])

    def of_many(self, words: Sequence[int] | Positions) -> tuple[Positions, Positions]:
        """The positions of the words, and for each position which of them stands there."""
        positions, bounds = self.by_word
        each = [positions[bounds[word] : bounds[word + 1]] for word in words]
        which = np.arange(len(each)).repeat([len(part) for part in each])
        return np.concatenate([positions[:0], *each], dtype=np.int64), which
