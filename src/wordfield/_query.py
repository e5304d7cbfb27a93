"""The queries that vectors and fields share, under gensim's names."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ._errors import UnknownWordError, WordfieldError, require_at_least, some, warn

if TYPE_CHECKING:
    from .corpus import Vocabulary

KEY = re.compile(r"\S+/[a-z]")  # what is taken for a slip in a key, if it is neither key nor word


class SenseRows(Protocol):
    """How a model hands its senses to a table: a row for each, as the table has for words."""

    def find(self, text: str) -> tuple[str, NDArray[Any]] | None:
        """The key that `text` spells and that sense's row, or None if it spells no key."""

    def everything(self, words: Sequence[str]) -> tuple[Sequence[str], NDArray[Any]]:
        """The keys and rows of the ambiguous among these words and those found before.

        It is the same array until they change.
        """


class WordQueries:
    """A table with one entry for each word of a vocabulary, and for each of its `senses`."""

    most_similar: Callable[..., Any]

    def __init__(self, vocabulary: Vocabulary, senses: SenseRows | None = None) -> None:
        self.vocabulary = vocabulary
        self._senses = senses

    @property
    def index_to_key(self) -> list[str]:
        """The words, most frequent first."""
        return self.vocabulary.words

    @property
    def key_to_index(self) -> dict[str, int]:
        """Each word's row."""
        return self.vocabulary.index

    def __len__(self) -> int:
        return len(self.vocabulary)

    def __iter__(self) -> Iterator[str]:
        return iter(self.index_to_key)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and (
            self.vocabulary.find(word) is not None or self._sense(word) is not None
        )

    def _sense(self, text: object) -> tuple[str, NDArray[Any]] | None:
        """The key and the row of the sense that `text` names. A kept word wins a clash."""
        if self._senses is None or not isinstance(text, str) or "/" not in text:
            return None
        spellings = text, self.vocabulary.tokenizer.normalize(text.strip())
        is_word = any(spelling in self.key_to_index for spelling in spellings)
        return None if is_word else self._senses.find(text.strip())

    def sense_key(self, text: str) -> str | None:
        """The key of the sense that a text such as "bank/river" names, or None."""
        sense = self._sense(text)
        return sense[0] if sense else None

    def _lookup(self, word: str) -> int:
        return word_row(word, self.vocabulary)

    def _is_learned(self, row: int) -> bool:
        """False for a word that never stands near another."""
        raise NotImplementedError

    def require_learned(self, terms: Sequence[Any]) -> None:
        """Refuse a query of words about which nothing is known, and warn if it has some."""
        rows = [self._lookup(t) for t in terms if isinstance(t, str) and not self._sense(t)]
        if lone := [self.index_to_key[row] for row in rows if not self._is_learned(row)]:
            if len(lone) == len(terms):
                raise WordfieldError(nothing_learned(lone))
            warn(nothing_learned(lone))

    def _terms(self, positive: Any, negative: Any) -> list[tuple[Any, float]]:
        """The arguments of `most_similar` as (word, key or entry, weight) pairs."""
        terms = [*_weighted(positive, 1.0), *_weighted(negative, -1.0)]
        if not terms:
            raise WordfieldError("Give at least one word to compare with.")
        for _, weight in terms:
            if not isinstance(weight, Real) or not math.isfinite(weight):
                raise WordfieldError(f"A word's weight must be a finite number, not {weight!r}.")
        self.require_learned([term for term, _ in terms])
        return terms

    def _candidates(
        self,
        terms: list[tuple[Any, float]],
        topn: int | None,
        first: int | None,
        senses: bool,
        read: int | None,
    ) -> Candidates:
        """What `most_similar` ranks. It leaves out the words named, and all their senses."""
        require_at_least(0, topn=topn or 0, restrict_vocab=first or 0)
        words = self.index_to_key[:first]
        named = {
            word_of(key) if (key := self.sense_key(term)) else self.index_to_key[self._lookup(term)]
            for term, _ in terms
            if isinstance(term, str)
        }
        places = (self.key_to_index.get(word, len(words)) for word in named)
        without = [row for row in places if row < len(words)]
        if not senses:
            return Candidates(words, len(words), None, without)
        if self._senses is None or topn is None:
            raise WordfieldError("Listing senses takes a model's own table, and a number for topn.")
        nearest = self.most_similar(
            terms, topn=topn if read is None else read, restrict_vocab=first
        )
        keys, rows = self._senses.everything([word for word, _ in nearest])
        for at, word in enumerate(map(word_of, keys), len(words)):
            if word in named or (first is not None and self.key_to_index.get(word, first) >= first):
                without.append(at)
        return Candidates([*words, *keys], len(words), rows if len(keys) else None, without)


class Candidates(NamedTuple):
    names: list[str]  # the first `n_words` words, and then any keys
    n_words: int
    sense_rows: NDArray[Any] | None
    without: list[int]

    def named(self, rows: Iterable[int], scores: NDArray[Any]) -> list[tuple[str, float]]:
        pairs = zip(rows, at_most_one(scores).tolist(), strict=True)
        return [(self.names[row], score) for row, score in pairs]


def word_of(key: str) -> str:
    """The word or query that a sense belongs to."""
    return key.rpartition("/")[0]


def word_row(word: str, vocabulary: Vocabulary) -> int:
    """The row of a word that is no key. One that only looks like a key gets its own error."""
    if vocabulary.find(word) is not None or not KEY.fullmatch(word):
        return vocabulary.lookup(word)
    if word_of(word).isalnum():
        vocabulary.lookup(word_of(word))
    raise UnknownWordError(f'There is no sense "{word}". `wordfield senses` lists the keys.')


def at_most_one(scores: NDArray[Any]) -> NDArray[Any]:
    """Similarities as they are given out. Ranking comes first, so that it has no ties."""
    return np.minimum(scores, 1)


def nothing_learned(words: Sequence[str]) -> str:
    """Why these words have vectors of zeros."""
    names = some([f'"{word}"' for word in words])
    return (
        f"Nothing was learned about {names}. A word that never stands near another kept word, as "
        "in documents of one word, has a vector of zeros."
    )


def nothing_left() -> WordfieldError:
    """The error for a query such as "king - king", whose neighbours would be arbitrary."""
    return WordfieldError("The terms cancel out, so there is nothing to compare with.")


def best(scores: NDArray[Any], topn: int, without: Iterable[int] = ()) -> NDArray[np.intp]:
    """The rows of the `topn` highest scores, best first; a tie goes to the more frequent word."""
    rows = np.delete(np.arange(len(scores)), list(without))
    if 0 < topn < len(rows):
        rows = rows[scores[rows] >= np.partition(scores[rows], -topn)[-topn]]
    return rows[np.argsort(-scores[rows], kind="stable")][:topn]


def _weighted(given: Any, sign: float) -> list[tuple[Any, float]]:
    """Accept what gensim does: nothing, one term, or a list of terms and (term, weight) pairs.

    As in gensim, a pair's own weight takes the place of `sign`.
    """
    if given is None:
        return []
    single = isinstance(given, str) or not isinstance(given, Iterable)
    vector = isinstance(given, np.ndarray) and given.ndim == 1 and given.dtype.kind == "f"
    pair = isinstance(given, tuple) and len(given) == 2 and isinstance(given[1], Real)
    if single or vector or pair:
        given = [given]
    return [term if isinstance(term, tuple) else (term, sign) for term in given]
