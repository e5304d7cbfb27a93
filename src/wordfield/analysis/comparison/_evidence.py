"""What a reader needs to check a shift: neighbours, passages and senses on each side."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..._query import best
from ..._workers import ranges
from ...corpus import Passage
from ...vectors import unit
from .._shares import change_p, tally
from ._contexts import Contexts, Floats
from ._measure import Measures
from ._sides import enough
from ._source import Group, Source
from ._units import Integers

NEIGHBOURS, PASSAGES = 5, 3
_OCCURRENCES_READ = 2000  # on each side, in the search for passages
_ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class SenseChange:
    """One sense of a word, with its `key` and its share of the occurrences on each side."""

    label: str
    share_a: float
    share_b: float
    key: str

    def __str__(self) -> str:
        return f"{self.label}: {self.share_a:.0%} → {self.share_b:.0%}"


class Nearest:
    """Finds the words of one group whose places are closest in angle."""

    def __init__(self, places: Floats, usable: NDArray[np.bool_]) -> None:
        self.candidates = np.flatnonzero(usable)
        self._places = places
        self._directions = unit(places[self.candidates])

    def __call__(self, words: Integers, topn: int = NEIGHBOURS) -> list[list[int]]:
        found = []
        for start, stop in ranges(len(words), _ROWS_AT_ONCE):
            some = words[start:stop]
            for word, scores in zip(some, self._places[some] @ self._directions.T, strict=True):
                near = self.candidates[best(scores, topn + 1)]
                found.append(near[near != word][:topn].tolist())
        return found


def typical_passages(contexts: Contexts, word: int, group: int) -> list[Passage]:
    """Passages like this group's use of a word and unlike the others', each from another unit."""
    positions, units, around = contexts.occurrences(word, _OCCURRENCES_READ)
    here = contexts.units.group[units] == group
    own, other = (unit(around[rows].mean(axis=0)) for rows in (here, ~here))
    order = np.argsort(-unit(around[here]) @ (own - other / 2), kind="stable")
    firsts = np.sort(np.unique(units[here][order], return_index=True)[1])
    return contexts.corpus.passages(positions[here][order[firsts[:PASSAGES]]])


@dataclass(frozen=True)
class Evidence:
    """Works out the details of a word when they are asked for. A side is 0 or 1."""

    source: Source
    groups: list[Group]
    contexts: Contexts
    measures: Measures
    min_each: int

    @cached_property
    def nearest(self) -> list[Nearest]:
        """For each side, the search among its own words."""
        usable = enough(self.measures.counts, self.measures.units, self.min_each)
        return [Nearest(*side) for side in zip(self.measures.places, usable, strict=True)]

    def neighbours(self, words: Integers, side: int) -> list[list[str]]:
        """The nearest words of each word on one side."""
        spelling = self.source.corpus.vocabulary.words
        return [[spelling[near] for near in row] for row in self.nearest[side](words)]

    def passages(self, word: int, side: int) -> list[Passage]:
        """The typical passages of one side."""
        return typical_passages(self.contexts, word, side)

    def senses(self, word: str) -> tuple[list[SenseChange], float | None]:
        """The word's senses counted on each side, and the p-value of the difference."""
        senses, units = self.source.senses(word), self.contexts.units
        piece, inside = units.locate(senses.positions)
        used, counts = tally(units.owner[piece[inside]], senses.labels[inside], len(senses))
        side, strata = units.group[used], units.stratum[used]
        totals = (units.weights()[:, used] * (side == [[0], [1]])) @ counts
        shares = totals / np.maximum(totals.sum(axis=1, keepdims=True), 1)
        changes = zip(senses, *shares.tolist(), strict=True)
        p = change_p(counts, side, False, strata if strata.any() else None)
        return [SenseChange(sense.label, a, b, sense.key) for sense, a, b in changes], p
