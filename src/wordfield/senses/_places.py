"""What a word's field says about its senses: where to look for them, and where each lies."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..markov._vectors import unit
from ._contexts import Array, Space

if TYPE_CHECKING:
    from ..fields import Fields

_FLOOR = -1.0  # a word's field, far from every ridge
_FAINT = 1e-3
_OFF_PEAK = 0.3  # a sense without a peak may still have one of the word's locations


class Places:
    """The peaks of a word's field, and its own locations."""

    def __init__(self, fields: Fields, word: str) -> None:
        self._fields, self._word = fields, word
        self._peaks = fields.peaks(word)
        self._points = np.array([*(peak.location for peak in self._peaks), *fields[word].locations])

    def proposals(self, space: Space) -> Array:
        """For each peak, the direction of the words that live there."""
        index = space.corpus.vocabulary.index
        crowds = [[index[word] for word in peak.words] for peak in self._peaks if peak.words]
        return np.array([unit(space.direction(crowd)) for crowd in crowds])

    def locate(self, telling: list[list[str]]) -> Array:
        """For each sense, where the word's field is high and so, above all, are its own words'."""
        fits = np.array([self._height(words or [self._word]) for words in telling])
        own = self._height([self._word])
        scores = (own / own.max() + _OFF_PEAK) * fits * fits / fits.sum(axis=0)
        return self._points[scores.argmax(axis=1)]

    def _height(self, words: list[str]) -> Array:
        values = [self._fields[word](self._points) for word in words]
        return np.asarray(np.maximum(np.mean(values, axis=0) - _FLOOR, _FAINT))
