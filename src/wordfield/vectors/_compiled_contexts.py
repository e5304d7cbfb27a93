"""`Contexts` in compiled form, for work on many words."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from .._compile import kernel
from .._workers import ranges
from ..corpus import Corpus
from ._contexts import CLOSENESS, NEGLIGIBLE, PMI_FLOOR, REACH, Array, Contexts, read_only


class CompiledContexts(Contexts):
    def __init__(self, corpus: Corpus, vectors: Array, tables: Mapping[str, Array]) -> None:
        super().__init__(corpus, vectors, tables)
        self._text = read_only(corpus.ids), read_only(corpus._document_starts)

    @cached_property
    def _topics(self) -> Array:
        pieces = ranges(self.blank + 1, 4096)
        return np.concatenate([self.topics_of(np.arange(*piece)) for piece in pieces])

    def windows(self, positions: Array, lengths: Array) -> Array:
        windows = np.full((len(positions), 2 * REACH), self.blank, np.int32)
        _windows(*self._text, positions.astype(np.int64), lengths.astype(np.int64), windows)
        return windows

    def weights(self, windows: Array) -> Array:
        weights, observed = self.rarities * PMI_FLOOR**0.5, np.zeros_like(self.rarities)
        _weights(windows, self.probabilities, self.rarities, observed, weights)
        return weights

    def sums(self, windows: Array, weights: Array) -> Array:
        sums = np.zeros((len(windows), self.topic_size + self.neighbours.shape[2]), np.float32)
        _sums(windows, weights, self._topics, self.neighbours, sums)
        return sums


@kernel("_contexts")
def _windows(ids: Array, edges: Array, positions: Array, lengths: Array, windows: Array) -> None:
    """`windows` comes filled with the blank."""
    for i in range(len(positions)):
        first, end = positions[i], positions[i] + lengths[i]
        low, high = 0, len(edges) - 1
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if edges[middle] <= first else (low, middle)
        window = windows[i]
        for k in range(max(edges[low] - first + REACH, 0), REACH):
            window[k] = min(ids[np.uint64(first - REACH + k)], window[k])
        for k in range(min(edges[high] - end, REACH)):
            window[REACH + k] = min(ids[np.uint64(end + k)], window[REACH + k])


@kernel("_contexts", error_model="numpy")
def _weights(
    windows: Array, probabilities: Array, rarities: Array, observed: Array, weights: Array
) -> None:
    """`weights` comes filled with those of words that are no commoner than expected."""
    total = 0.0
    for i in range(len(windows)):
        for k in range(2 * REACH):
            word = np.uint32(windows[i, k])
            observed[word] += CLOSENESS[k]
            total += CLOSENESS[k] * (word < len(weights) - 1)
    for i in range(len(windows)):
        for k in range(2 * REACH):
            word = np.uint32(windows[i, k])
            if observed[word] > total * probabilities[word]:
                pmi = np.log(np.float32((observed[word] + 1) / (total * probabilities[word] + 1)))
                weights[word] = rarities[word] * np.sqrt(pmi + np.float32(PMI_FLOOR))
                observed[word] = 0


@kernel("_contexts", fastmath=True, error_model="numpy")
def _sums(windows: Array, weights: Array, topics: Array, neighbours: Array, sums: Array) -> None:
    size, topic = topics.shape[1], np.empty(topics.shape[1], np.float32)
    words, factors = np.zeros(2 * REACH + 4, np.uint32), np.zeros(2 * REACH + 4, np.float32)
    for i in range(len(windows)):
        window, most, count = windows[i], np.float32(0), np.uint32(0)
        for k in range(2 * REACH):
            factors[k] = weights[np.uint32(window[k])] * CLOSENESS[k]
            most = max(most, factors[k])
        for k in range(2 * REACH):
            words[count], factors[count] = window[k], factors[k]
            count += np.uint32(factors[k] > np.float32(NEGLIGIBLE) * most)
        for k in range(4):
            factors[count + k] = 0
        for d in range(size):
            topic[d] = 0
        # Several rows at once, so that their cache misses overlap.
        for k in range(0, count, 4):
            a, b, c, e = words[k], words[k + 1], words[k + 2], words[k + 3]
            p, q, r, s = factors[k], factors[k + 1], factors[k + 2], factors[k + 3]
            for d in range(size):
                one = p * np.float32(topics[a, d]) + q * np.float32(topics[b, d])
                topic[d] += one + r * np.float32(topics[c, d]) + s * np.float32(topics[e, d])
        square = np.float32(1e-30)
        for d in range(size):
            square += topic[d] * topic[d]
        for d in range(size):
            sums[i, d] = topic[d] / np.sqrt(square)
        grammar = sums[i, size:]
        for k in range(4):
            row = neighbours[min(window[REACH - 2 + k], len(neighbours) - 1), k]
            for d in range(len(row)):
                grammar[d] += row[d]
