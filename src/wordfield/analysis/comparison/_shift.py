"""One row of a comparison."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ...corpus import Passage
from ._evidence import Evidence, SenseChange


@dataclass(frozen=True)
class Shift:
    """How far one word moved between two groups, and the evidence.

    `shift` is 0 for a move that chance explains and about 1 for unrelated contexts. `q` is the
    lowest false-discovery rate at which the word is `significant`. Neighbours, passages and
    senses are worked out on first use.
    """

    word: str
    shift: float
    significant: bool
    p: float
    q: float
    count_a: int
    count_b: int
    _id: int = field(repr=False)
    _evidence: Evidence = field(repr=False, compare=False)

    @cached_property
    def neighbours_a(self) -> list[str]:
        """The nearest words in the first group."""
        return self._evidence.neighbours(np.array([self._id]), 0)[0]

    @cached_property
    def neighbours_b(self) -> list[str]:
        """The nearest words in the second group."""
        return self._evidence.neighbours(np.array([self._id]), 1)[0]

    @cached_property
    def passages_a(self) -> list[Passage]:
        """Passages that show how the first group uses the word."""
        return self._evidence.passages(self._id, 0)

    @cached_property
    def passages_b(self) -> list[Passage]:
        """Passages that show how the second group uses the word."""
        return self._evidence.passages(self._id, 1)

    @cached_property
    def _senses(self) -> tuple[list[SenseChange], float | None]:
        return self._evidence.senses(self.word)

    @property
    def senses(self) -> list[SenseChange]:
        """The word's senses, each with its share in either group."""
        return self._senses[0]

    @property
    def sense_p(self) -> float | None:
        """The p-value of `sense_change`, by the test of `trend`; None for a word of one sense."""
        return self._senses[1]

    @property
    def sense_change(self) -> float:
        """The share of occurrences that must change sense to make the groups alike."""
        return sum(abs(sense.share_a - sense.share_b) for sense in self.senses) / 2

    def record(self) -> dict[str, Any]:
        """The word and its numbers."""
        names = ("word", "shift", "significant", "p", "q", "count_a", "count_b")
        return {name: getattr(self, name) for name in names}

    def details(self) -> dict[str, Any]:
        """The record with neighbours, senses and passages, ready for JSON."""
        return self.record() | {
            "neighbours_a": self.neighbours_a,
            "neighbours_b": self.neighbours_b,
            "sense_change": self.sense_change,
            "sense_p": self.sense_p,
            "senses": [asdict(sense) for sense in self.senses],
            "passages_a": [_quoted(passage) for passage in self.passages_a],
            "passages_b": [_quoted(passage) for passage in self.passages_b],
        }


def _quoted(passage: Passage) -> dict[str, Any]:
    return asdict(passage) | {"text": passage.text}
