"""One word's senses as plain data: what a model stores, and what an edit changes."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from ..contexts import Array, Encoder
from ._tagger import Tagger

ENOUGH = 30  # uses of a word, to look for more than one sense
MOST_SENSES = 100
PENDING, ASIDE = 254, 255  # the tags of a use that has not been read, and of one set aside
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
    substitutes: tuple[str, ...] | None = None


class Description(NamedTuple):
    """Of a sense. It is `fixed` if its phrase has nearly all its uses."""

    keywords: tuple[str, ...]
    phrase: str | None
    fixed: bool
    vector: Array  # among the words' vectors
    field: Array | None = None
    name: str | None = None  # the word as a proper name, if the sense is one


@dataclass(frozen=True, eq=False)
class Entry:
    """`tags`, `confidence` and `by_user` have an item for each hit in the unfiltered corpus.

    What is None or PENDING is worked out when it is needed. `left_over` has the user's tags that
    do not fit. `absent` has, by a sense's number, the hash and confidence of uses that it had in
    texts that this corpus lacks.
    """

    senses: tuple[Identity, ...]
    tags: Array
    confidence: Array
    by_user: Array
    next_number: int
    encoder: str
    fingerprint: str | None = None  # the encoder's
    tagger: Tagger | None = None
    descriptions: tuple[Description, ...] | None = None
    origin: str = "found"  # or "edited", or "taught"
    left_over: tuple[dict[str, Any], ...] = ()
    absent: dict[int, tuple[tuple[int, int], ...]] = field(default_factory=dict)

    @classmethod
    def untagged(cls, senses: tuple[Identity, ...], uses: int, encoder: str) -> Self:
        tags, confidence = np.full(uses, PENDING, np.uint8), np.zeros(uses, np.uint8)
        return cls(senses, tags, confidence, np.zeros(uses, bool), len(senses), encoder)

    def counts(self) -> Array:
        """Of the uses that have a tag so far."""
        return np.bincount(self.tags, minlength=PENDING)[: len(self.senses)]

    def tagged(self, rows: Array, tags: Array | int, confidence: Array | int) -> Self:
        """With these tags at those of the `rows` that are pending."""
        entry = replace(self, tags=self.tags.copy(), confidence=self.confidence.copy())
        pending = self.tags[rows] == PENDING
        entry.tags[rows] = np.where(pending, tags, self.tags[rows])
        entry.confidence[rows] = np.where(pending, confidence, self.confidence[rows])
        return entry

    def with_tagger(self, tagger: Tagger, encoder: Encoder | None = None) -> Self:
        """With all but the user's tags left for this tagger to make."""
        tags = np.where(self.by_user, self.tags, np.uint8(PENDING))
        entry = replace(self, tags=tags, tagger=tagger).undescribed()
        if encoder:
            return replace(entry, encoder=encoder.name, fingerprint=encoder.fingerprint)
        return entry

    def undescribed(self) -> Self:
        senses = tuple(sense._replace(substitutes=None) for sense in self.senses)
        return replace(self, senses=senses, descriptions=None)

    def renumbered(self, numbers: Array, senses: tuple[Identity, ...]) -> Self:
        """With these senses, of which the present sense i becomes `numbers[i]`."""
        table = np.arange(ASIDE + 1)
        table[: len(numbers)] = numbers
        tags, tagger = table.astype("u1")[self.tags], self.tagger and self.tagger.renumbered(table)
        return replace(self, senses=senses, tags=tags, tagger=tagger, descriptions=None)


def as_bytes(probabilities: Array) -> Array:
    """Confidence as it is stored."""
    return np.rint(SURE * np.minimum(probabilities, 1)).astype(np.uint8)
