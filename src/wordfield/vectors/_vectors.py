"""Word vectors, and the queries on them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._errors import WordfieldError, warn
from .._query import Array, SenseRows, Sum, WordQueries, nothing_learned, nothing_left, word_row
from ..corpus import Vocabulary

_ROUNDING = 1e-6  # a sum so small beside its terms is only what rounding left of them


def unit(rows: Array) -> Array:
    """Rows scaled to length one. A row of zeros stays so."""
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-20)


class Vectors(WordQueries):
    """A vector of length one for each word, with the query names of gensim's KeyedVectors."""

    def __init__(
        self, vocabulary: Vocabulary, vectors: Array, senses: SenseRows | None = None
    ) -> None:
        super().__init__(vocabulary, senses)
        self.vectors = vectors
        self.subset: Callable[[], Any] | None = None  # of a filtered model: see `Model.subset`

    def __repr__(self) -> str:
        return f"<Vectors: {len(self):,} words, {self.vector_size} dimensions>"

    @property
    def vector_size(self) -> int:
        """The number of dimensions."""
        return self.vectors.shape[1]

    def __getitem__(self, word: str | list[str]) -> Array:
        """A copy of a word's or a sense's vector, or for a list of them a row for each.

        Warns of a vector of zeros. Raises UnknownWordError, a KeyError that says why the word is
        missing.
        """
        words = word if isinstance(word, list) else [word]
        rows = np.array([*map(self._row, words)], np.float32).reshape(-1, self.vector_size)
        if lone := [words[at] for at in np.flatnonzero(~rows.any(axis=1))]:
            warn(nothing_learned(lone))
        return rows if isinstance(word, list) else rows[0]

    def _row(self, word: str) -> Array:
        sense = self._sense(word)
        return sense[1] if sense else self.vectors[word_row(word, self.vocabulary)]

    def _is_learned(self, row: int) -> bool:
        return bool(self.vectors[row].any())

    def similarity(self, w1: str, w2: str) -> float:
        """The cosine of two words or senses.

        Raises UnknownWordError, or WordfieldError for a word that never stands near another.
        """
        for word in (w1, w2):
            self.require_learned([word])
        return min(float(self[w1] @ self[w2]), 1.0)

    def _similarities(self, terms: Sum, n_words: int, senses: Array | None, top: int) -> Array:
        parts = np.array([weight * self._vector(term) for term, weight in terms], np.float32)
        query = parts.sum(axis=0)
        if np.abs(query).sum() <= _ROUNDING * np.abs(parts).sum():
            raise nothing_left()
        tables = self.vectors[:n_words], senses
        return np.concatenate([table @ unit(query) for table in tables if table is not None])

    def _vector(self, term: Any) -> Array:
        if isinstance(term, str):
            return self._row(term)
        if np.shape(term) != (self.vector_size,):
            raise WordfieldError(f"Give a word, or a vector of {self.vector_size} numbers.")
        return np.asarray(term)
