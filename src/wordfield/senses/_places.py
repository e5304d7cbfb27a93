"""What a word's field says about its senses: where to look for them, and where each lies."""

import numpy as np

from ..fields import Fields
from ..vectors import unit
from ._contexts import Array, Space

_FLOOR = -1.0  # a word's field, far from its peaks
_FAINT = 1e-3
_OFF_PEAK = 0.3  # a sense without a peak lies where its keywords do


class Places:
    """The peaks of a word's field."""

    def __init__(self, fields: Fields, word: str) -> None:
        self._fields, self._word = fields, word
        self._peaks = fields.peaks(word)

    def proposals(self, space: Space) -> Array:
        """For each peak, the direction of the words that live there."""
        index = space.corpus.vocabulary.index
        crowds = [[index[word] for word in peak.words] for peak in self._peaks if peak.words]
        return np.array([unit(space.direction(crowd)) for crowd in crowds])

    def locate(self, keywords: list[list[str]]) -> Array:
        """For each sense, where the word's field is high and so, above all, are its own words'."""
        crowds = [words or [self._word] for words in keywords]
        leaders = [self._word, *(words[0] for words in crowds)]
        summits = [peak.location for peak in self._peaks]
        points = np.vstack([*summits, *(self._fields[word].locations for word in leaders)])
        fits = np.array([self._height(words, points) for words in crowds])
        own = self._height([self._word], points)
        scores = (own / own.max() + _OFF_PEAK) * fits * fits / fits.sum(axis=0)
        return points[scores.argmax(axis=1)]

    def _height(self, words: list[str], points: Array) -> Array:
        values = [self._fields[word](points) for word in words]
        return np.asarray(np.maximum(np.mean(values, axis=0) - _FLOOR, _FAINT))
