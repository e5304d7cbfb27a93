"""Word vectors, and the queries on them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError, warn
from .._query import SenseRows, WordQueries, at_most_one, best, nothing_learned, nothing_left
from ..corpus import Vocabulary


def unit(rows: NDArray[Any]) -> NDArray[Any]:
    """Rows scaled to length one. A row of zeros stays so."""
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-20)


class Vectors(WordQueries):
    """A vector of length one for each word, with the query names of gensim's KeyedVectors."""

    def __init__(
        self, vocabulary: Vocabulary, vectors: NDArray[np.float32], senses: SenseRows | None = None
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

    def __getitem__(self, word: str | list[str]) -> NDArray[np.float32]:
        """A copy of a word's or a sense's vector, or for a list of them a row for each.

        Warns of a vector of zeros. Raises UnknownWordError, a KeyError that says why the word is
        missing.
        """
        words = word if isinstance(word, list) else [word]
        rows = np.array([*map(self._row, words)], np.float32).reshape(-1, self.vector_size)
        if lone := [words[at] for at in np.flatnonzero(~rows.any(axis=1))]:
            warn(nothing_learned(lone))
        return rows if isinstance(word, list) else rows[0]

    def _row(self, word: str) -> NDArray[np.float32]:
        sense = self._sense(word)
        return sense[1] if sense else self.vectors[self._lookup(word)]

    def _is_learned(self, row: int) -> bool:
        return bool(self.vectors[row].any())

    def similarity(self, w1: str, w2: str) -> float:
        """The cosine of two words or senses.

        Raises UnknownWordError, or WordfieldError for a word that never stands near another.
        """
        for word in (w1, w2):
            self.require_learned([word])
        return float(at_most_one(self[w1] @ self[w2]))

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
        """(word, cosine) pairs, nearest first, for the sum of `positive` less `negative`.

        Each is a word, a key or a vector, or a list of these and of (term, weight) pairs. The
        words named are left out. `restrict_vocab` ranks only so many of the commonest words, and
        `senses` ranks senses too: those found so far, and those of the nearest `words`, by default
        `topn`. With `topn=None` the result is an array of every word's cosine.
        Raises UnknownWordError, or WordfieldError if the terms cancel out.

            model.vectors.most_similar(["king", "woman"], "man", topn=3)
        """
        terms = self._terms(positive, negative)
        among = self._candidates(terms, topn, restrict_vocab, senses, words)
        query = np.sum([w * self._vector(term) for term, w in terms], axis=0, dtype=np.float32)
        if len(terms) > 1 and not query.any():
            raise nothing_left()
        tables = self.vectors[: among.n_words], among.sense_rows
        direction = unit(np.asarray(query))
        cosines = np.concatenate([table @ direction for table in tables if table is not None])
        if topn is None:
            return at_most_one(cosines)
        rows = best(cosines, topn, among.without)
        return among.named(rows, cosines[rows])

    def _vector(self, term: Any) -> NDArray[Any]:
        if isinstance(term, str):
            return self._row(term)
        if np.shape(term) != (self.vector_size,):
            raise WordfieldError(f"Give a word, or a vector of {self.vector_size} numbers.")
        return np.asarray(term)
