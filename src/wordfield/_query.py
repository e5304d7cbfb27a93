"""The queries that vectors and fields share, under gensim's names."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from numbers import Real
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ._errors import UnknownWordError, WordfieldError, require_at_least, some, warn
from .corpus import Vocabulary

KEY = re.compile(r"\S+/[a-z]")  # what is taken for a slip in a key, if it is neither key nor word

Array = NDArray[Any]
Sum = Sequence[tuple[Any, float]]  # each term is a word, a key, a field or a vector


class SenseRows(Protocol):
    """How a model hands its senses to a table: a row for each, as the table has for words."""

    def find(self, text: str) -> tuple[str, Array] | None:
        """The key that `text` spells and that sense's row, or None if it spells no key."""

    def everything(self, words: Sequence[str]) -> tuple[Sequence[str], Array]:
        """The keys and rows of the ambiguous among these words and those found before.

        It is the same array until they change.
        """


class WordQueries:
    """A table with one entry for each word of a vocabulary, and for each of its `senses`."""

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

    def _sense(self, text: object) -> tuple[str, Array] | None:
        """The key and the row of the sense that `text` names."""
        if self._senses is None or not isinstance(text, str) or "/" not in text:
            return None
        return self._senses.find(text)

    def sense_key(self, text: str) -> str | None:
        """The key of the sense that a text such as "bank/river" names, or None."""
        sense = self._sense(text)
        return sense[0] if sense else None

    def require_learned(self, terms: Sequence[Any]) -> None:
        """Refuse a query of words about which nothing is known, and warn if it has some."""
        words = [term for term in terms if isinstance(term, str) and not self._sense(term)]
        rows = [word_row(word, self.vocabulary) for word in words]
        if lone := [self.index_to_key[row] for row in rows if not self._is_learned(row)]:
            if len(lone) == len(terms):
                raise WordfieldError(nothing_learned(lone))
            warn(nothing_learned(lone))

    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        *,
        restrict_vocab: int | None = None,
        senses: bool = False,
        words: int | None = None,
    ) -> Any:
        """(word, similarity) pairs, nearest first, for the sum of `positive` less `negative`.

        Each is a word, a key, or a field or vector, or a list of these and of (term, weight) pairs.
        The words named are left out, with their senses. `restrict_vocab` ranks only so many of the
        commonest words, and `senses` ranks senses too: those found so far, and those of the nearest
        `words`, by default `topn`. With `topn=None` the result is an array of every word's score.
        Raises UnknownWordError, or WordfieldError if the terms cancel out.

            model.vectors.most_similar(["king", "woman"], "man", topn=3)
            model.fields.most_similar("river", senses=True)
        """
        terms = [*_weighted(positive, 1.0), *_weighted(negative, -1.0)]
        if not terms:
            raise WordfieldError("Give at least one word to compare with.")
        self.require_learned([term for term, _ in terms])
        require_at_least(0, topn=topn or 0, restrict_vocab=restrict_vocab or 0)
        named = {self._word(term) for term, _ in terms if isinstance(term, str)}
        names, sense_rows = self.index_to_key[:restrict_vocab], None
        n_words = len(names)
        without = [row for word in named if (row := self.key_to_index.get(word, n_words)) < n_words]
        if senses:
            if self._senses is None or topn is None:
                raise WordfieldError(
                    "Listing senses takes a model's own table, and a number for topn."
                )
            n_read = topn if words is None else words
            nearest = self.most_similar(terms, topn=n_read, restrict_vocab=restrict_vocab)
            keys, rows = self._senses.everything([word for word, _ in nearest])
            names, sense_rows = [*names, *keys], rows if keys else None
            for at, word in enumerate(map(word_of, keys), n_words):
                rare = self.key_to_index.get(word, n_words) >= n_words
                if word in named or (rare and restrict_vocab is not None):
                    without.append(at)
        scores = self._similarities(terms, n_words, sense_rows, topn + len(without) if topn else 0)
        if topn is None:
            return np.minimum(scores, 1)
        # Ranking comes before the bound of one, so that the bound makes no ties.
        return [(names[row], min(float(scores[row]), 1.0)) for row in best(scores, topn, without)]

    def _word(self, term: str) -> str:
        """The word that a term spells, or whose sense it is."""
        key = self.sense_key(term)
        return word_of(key) if key else self.index_to_key[word_row(term, self.vocabulary)]

    def _is_learned(self, row: int) -> bool:
        """False for a word that never stands near another."""
        raise NotImplementedError

    def _similarities(self, terms: Sum, n_words: int, senses: Array | None, top: int) -> Array:
        """Of the terms' sum to the first words and to these senses; exact for the `top` highest."""
        raise NotImplementedError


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


def best(scores: Array, topn: int, without: Iterable[int] = ()) -> NDArray[np.intp]:
    """The rows of the `topn` highest scores, best first; a tie goes to the more frequent word."""
    rows = np.delete(np.arange(len(scores)), list(without))
    if 0 < topn < len(rows):
        rows = rows[scores[rows] >= np.partition(scores[rows], -topn)[-topn]]
    return rows[np.argsort(-scores[rows], kind="stable")][:topn]


def _weighted(given: Any, sign: float) -> Sum:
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
    terms = [term if isinstance(term, tuple) else (term, sign) for term in given]
    for _, weight in terms:
        if not isinstance(weight, Real) or not math.isfinite(weight):
            raise WordfieldError(f"A word's weight must be a finite number, not {weight!r}.")
    return terms
