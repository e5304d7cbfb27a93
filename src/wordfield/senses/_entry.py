"""One word's senses as plain data: what the inventory stores, and what an edit changes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from ..vectors._contexts import Array
from ._encoder import Encoder, in_pieces
from ._tagger import Tagger

ENOUGH = 30  # uses of a word, to look for more than one sense
MOST_SENSES = 100
ASIDE = 255  # the tag of a use that is set aside
SURE = 255  # a confidence of one


def letter_of(number: int) -> str:
    """a to z, and then aa, ab and so on."""
    return (letter_of(number // 26 - 1) if number >= 26 else "") + chr(ord("a") + number % 26)


def number_of(letter: str) -> int:
    return 26 * (number_of(letter[:-1]) + 1) + ord(letter[-1]) - ord("a") if letter else -1


class Identity(NamedTuple):
    """What stays with a sense through edits. `stability` is NaN for one that the user made."""

    number: int  # of its letter
    stability: float = float("nan")
    name: str | None = None
    examples: tuple[str, ...] = ()


class Search(NamedTuple):
    """How the search for senses went: `splits` of its `starts` found more than one."""

    starts: int = 0
    splits: int = 0
    margin: float = 0.0  # by which the nearest start missed a split
    polysemy: float = 0.0


class Description(NamedTuple):
    """For each sense: word ids, padded with -1; a phrase or -1; and a vector among the words'."""

    keywords: Array
    substitutes: Array
    phrases: Array
    vectors: Array


@dataclass(frozen=True)
class Unfitted:
    """A part of the user's edits that this corpus has no place for. It stays in the edits file."""

    word: str
    sense: str
    text: str
    reason: str

    def __str__(self) -> str:
        return f"{self.sense or self.word}: {self.reason}" + (self.text and f": {self.text}")


@dataclass(frozen=True, eq=False)
class Entry:
    """`tags`, `confidence` and `by_user` have an item for each hit in the unfiltered corpus.

    What is None is worked out when it is needed. `left_over` has the user's tags that do not
    fit, and `unfitted` any other remark. `absent` has, by a sense's number, the hash and confidence
    of uses that it had in texts that this corpus lacks.
    """

    senses: tuple[Identity, ...]
    tags: Array
    confidence: Array
    by_user: Array
    next_number: int
    search: Search
    tagger: Tagger | None = None
    description: Description | None = None
    rows: Array | None = None
    encoder: str | None = None
    fingerprint: str | None = None  # the encoder's
    origin: str = "found"  # or "edited", or "taught"
    left_over: tuple[dict[str, Any], ...] = ()
    unfitted: tuple[Unfitted, ...] = ()
    absent: Mapping[int, tuple[tuple[int, int], ...]] = field(default_factory=dict)

    @classmethod
    def whole(cls, uses: int, stability: float, search: Search) -> Self:
        """One sense for all uses."""
        tags, confidence = np.zeros(uses, np.uint8), np.full(uses, SURE, np.uint8)
        return cls((Identity(0, stability),), tags, confidence, np.zeros(uses, bool), 1, search)

    def counts(self) -> Array:
        return np.bincount(self.tags, minlength=ASIDE)[: len(self.senses)]

    def fixed(self, sense: int) -> list[int]:
        """The set phrases of a sense, if it has no other uses."""
        return self.tagger.fixed(sense) if self.tagger else []

    def renumbered(self, order: Array) -> Self:
        """With just these senses, in this order. The others must have no uses."""
        numbers = np.full(ASIDE + 1, -1)
        numbers[order], numbers[ASIDE] = np.arange(len(order)), ASIDE
        return replace(
            self,
            senses=tuple(self.senses[i] for i in order),
            tags=numbers.astype(np.uint8)[self.tags],
            tagger=self.tagger and self.tagger.renumbered(numbers),
            description=None,
            rows=None,
        )

    def ordered(self) -> Self:
        """With the commonest sense first."""
        return self.renumbered(np.argsort(-self.counts(), kind="stable"))


def as_bytes(probabilities: Array) -> Array:
    """Confidence as it is stored."""
    return np.rint(SURE * probabilities).astype(np.uint8)


def tag_all(encoder: Encoder, tagger: Tagger, uses: int) -> tuple[Array, Array]:
    """The tag and the confidence of every use."""
    tags, confidence, at = np.empty(uses, np.uint8), np.empty(uses, np.uint8), 0
    rest = np.delete(np.arange(uses), encoder.sample)
    rows = np.concatenate([encoder.sample, rest])
    for part in ([encoder.encode(encoder.sample)], in_pieces(encoder, rest)):
        for probabilities in map(tagger.probabilities, part):
            here, at = rows[at : at + len(probabilities)], at + len(probabilities)
            tags[here] = probabilities.argmax(axis=1)
            confidence[here] = as_bytes(probabilities.max(axis=1))
    return tags, confidence
